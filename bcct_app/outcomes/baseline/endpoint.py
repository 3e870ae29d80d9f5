"""The number whose change is wanted, and what each visit has towards it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import fmean

from django.db.models import Count, QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES, SCORES, Measure
from bcct_app.grading.grader import Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.fields import filled
from bcct_app.patients.models import Assessment, Patient, Visit, model_inputs

SCORE = "score"


@dataclass
class Findings:
    """One visit's values of the measures that an endpoint needs."""

    assessments: list[dict[str, float]] = field(default_factory=list)
    panel: dict[str, float] = field(default_factory=dict)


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

    def value(self, visit: Findings, from_panel: Collection[str] = SCORES) -> float | None:
        """Of the mean of the assessments that have all it needs, with these of a panel's scores."""
        panel = {name: score for name, score in visit.panel.items() if name in from_panel}
        inputs = [model_inputs(entered, panel) for entered in visit.assessments or [{}]]
        if self.model:
            scoring = Scoring.of(self.model.rule, inputs)
            return scoring.score if scoring else None
        values = [each[self.name] for each in inputs if self.name in each]
        return fmean(values) if values else None

    def read(self, actor: Actor, patients: QuerySet[Patient]) -> defaultdict[int, Findings]:
        """By the key of each of these patients' visits."""
        findings: defaultdict[int, Findings] = defaultdict(Findings)
        needs = self.needs
        live = Assessment.objects.visible_to(actor).live().filter(visit__patient__in=patients)
        for visit, *values in live.order_by("pk").values_list("visit", *needs):
            findings[visit].assessments.append(filled(dict(zip(needs, values, strict=True))))
        visits = Visit.objects.visible_to(actor).filter(patient__in=patients)
        for name in set(SCORES).intersection(needs):
            scored = visits.exclude(**{f"panel_{name}": None})
            for visit, score in scored.values_list("pk", f"panel_{name}"):
                findings[visit].panel[name] = score
        return findings


def recorded_measures(actor: Actor) -> list[str]:
    """Those that anyone has, and the scores that a panel may have given."""
    live = Assessment.objects.visible_to(actor).live()
    counts = live.aggregate(**{f"with_{name}": Count(name) for name in MEASURES})
    return [name for name in MEASURES if counts[f"with_{name}"] or name in SCORES]
