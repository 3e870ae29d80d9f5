"""Grading by the first active model whose inputs are all there. Nothing is imputed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from statistics import fmean
from typing import NamedTuple, Self
from uuid import UUID

from django.db.models import QuerySet

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import labels
from bcct_app.grading.models import ActiveModel, ModelVersion
from bcct_app.grading.rule import Rule


@dataclass(frozen=True)
class Result:
    model: ModelVersion
    inputs: Mapping[str, float]
    score: float
    grade: Grade


class Scoring(NamedTuple):
    """A model's view of a visit: the mean of the assessments that have all its measures."""

    inputs: Mapping[str, float]
    assessments: int
    score: float
    grade: Grade

    @classmethod
    def of(cls, rule: Rule, assessments: Iterable[Mapping[str, float]]) -> Self | None:
        complete = list(filter(rule.can_score, assessments))
        if not complete:
            return None
        if len(complete) == 1:  # As is usual, and far quicker.
            means = {name: complete[0][name] for name in rule.weights}
        else:
            means = {name: fmean([each[name] for each in complete]) for name in rule.weights}
        score = rule.score(means)
        return cls(means, len(complete), score, rule.grade(score))


@dataclass(frozen=True)
class Grader:
    """An ordered list of models, read once to grade any number of cases."""

    models: Sequence[ModelVersion]

    @classmethod
    def active(cls) -> Self:
        # Copies, since a row remembers its relations, and its place in the list can change.
        return cls([copy(_version(*key)) for key in _query_of_active_keys().all()])

    @property
    def features(self) -> list[str]:
        """Every measure that some model needs."""
        return list(dict.fromkeys(name for model in self.models for name in model.features))

    def grade(self, measures: Mapping[str, float]) -> Result | None:
        """`measures` holds valid values only, and leaves out those that are missing."""
        return next(self.results(measures), None)

    def results(self, measures: Mapping[str, float]) -> Iterator[Result]:
        """From each model that fits, in order."""
        for model in self.models:
            rule = model.rule
            if rule.can_score(measures):
                score = rule.score(measures)
                inputs = {name: measures[name] for name in rule.weights}
                yield Result(model, inputs, score, rule.grade(score))

    def grade_visit(self, standing: Standing, measures: Mapping[str, float]) -> Result | None:
        """None, too, for a visit that the Harris scale does not apply to."""
        return self.grade(measures) if standing.is_graded else None

    def why_not(self, measures: Mapping[str, float]) -> str:
        """What to add so that some model can grade these measures."""
        gaps = sorted((model.rule.missing(measures) for model in self.models), key=len)
        if not gaps:
            return "No model is active. A data manager can activate one in the admin panel."
        if not gaps[0]:
            return "An active model can grade these measures now. Grade them again."
        return f"For a grade, add {labels(gaps[0])}."


@cache
def _query_of_active_keys() -> "QuerySet[ActiveModel, tuple[int, UUID, datetime | None]]":
    """Built once, since that takes as long as running it. Call `all` for a fresh answer."""
    return ActiveModel.objects.values_list(
        "version_id", "version__public_id", "version__local_record__measured_at"
    )


@lru_cache(maxsize=32)
def _version(pk: int, public_id: UUID, measured_at: datetime | None) -> ModelVersion:
    """Only a version's local record changes. After a restore its key alone may be another's."""
    version = ModelVersion.objects.select_related("local_record").get(pk=pk, public_id=public_id)
    version.rule = Rule.from_definition(version.definition)  # For its copies to share.
    return version
