"""The number whose change is wanted."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Count

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES, SCORES, Measure
from bcct_app.grading.grader import Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.outcomes.findings import Findings
from bcct_app.patients.models import Assessment

SCORE = "score"


@dataclass(frozen=True)
class Endpoint:
    source: Measure | ModelVersion

    @property
    def model(self) -> ModelVersion | None:
        return self.source if isinstance(self.source, ModelVersion) else None

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Measure) else SCORE

    @property
    def label(self) -> str:
        if not isinstance(self.source, Measure):
            return "Score"
        label, unit = self.source.label, self.source.unit
        return f"{label} ({unit})" if unit else label

    @property
    def needs(self) -> list[str]:
        return list(self.model.rule.weights) if self.model else [self.name]

    def value(
        self, findings: Findings, visit: int, from_panel: Collection[str] = SCORES
    ) -> float | None:
        """Of the mean of the assessments that have all it needs, with these of a panel's scores."""
        inputs = findings.inputs(visit, from_panel) or [findings.panel(visit, from_panel)]
        if model := self.model:
            scoring = Scoring.of(model.rule, inputs)
            return scoring.score if scoring else None
        values = [each[self.name] for each in inputs if self.name in each]
        return fmean(values) if values else None


def recorded_measures(actor: Actor) -> list[str]:
    """Those that anyone has, and the scores that a panel may have given."""
    live = Assessment.objects.visible_to(actor).live()
    counts = live.aggregate(**{f"with_{name}": Count(name) for name in MEASURES})
    return [name for name in MEASURES if counts[f"with_{name}"] or name in SCORES]
