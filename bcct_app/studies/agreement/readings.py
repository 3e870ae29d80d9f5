"""A queue's finished readings as they were made, each graded by the same model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import ExpressionWrapper, F, Q
from django.db.models.fields import BooleanField

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import Grade
from bcct_app.clinical.landmarks import Origin
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models import Visit
from bcct_app.studies.models import Case, Observer, Queue, Reading

# A model is passed over only if another can grade clearly more of the readings.
_NEARLY_ALL = 0.95


@dataclass(frozen=True, eq=False)
class QueueCase:
    public_id: UUID
    visit: Visit
    is_graded: bool  # Whether the Harris scale applies to its visit.
    adjudicated_at: datetime | None


@dataclass(eq=False)
class Result:
    """One reading, without its points."""

    case: QueueCase
    observer: Observer
    is_repeat: bool
    is_measured: bool
    is_from_proposal: bool
    measures: Mapping[str, float]
    read_at: datetime
    seconds: float | None
    grade: Grade | None = None


class QueueReadings:
    def __init__(self, actor: Actor, queue: Queue) -> None:
        self.queue = queue
        seats = queue.observers.select_related("user").prefetch_related("user__groups")
        self.observers = list(seats)
        self.results = _results(actor, queue, self.observers)
        gradable = [each for each in self.results if each.is_measured and each.case.is_graded]
        self.model = _one_model_for(gradable)
        if self.model:
            for result in gradable:
                result.grade = grade_by(self.model, result.measures)

    @cached_property
    def first_by_case(self) -> dict[QueueCase, list[Result]]:
        by_case = defaultdict(list)
        for result in self.results:
            if not result.is_repeat:
                by_case[result.case].append(result)
        return dict(by_case)

    def of(self, observer: Observer, *, repeats: bool = False) -> list[Result]:
        theirs = [each for each in self.results if each.observer is observer]
        return [each for each in theirs if each.is_repeat == repeats]


def grade_by(model: ModelVersion, measures: Mapping[str, float]) -> Grade | None:
    rule = model.rule
    return None if rule.missing(measures) else rule.grade(rule.score(measures))


def _results(actor: Actor, queue: Queue, observers: Sequence[Observer]) -> list[Result]:
    cases, seats = _cases(actor, queue), {observer.pk: observer for observer in observers}
    readings = Reading.objects.visible_to(actor).done().filter(case__queue=queue)
    rows = readings.order_by("case_id", "observer_id", "is_repeat").values(
        *("case_id", "observer_id", "is_repeat", "measures", "opened_at", "read_at"),
        is_measured=ExpressionWrapper(Q(landmarks__isnull=False), BooleanField()),
        origin=F("landmarks__origin"),
    )
    results = []
    for row in rows:
        if row["case_id"] not in cases or row["observer_id"] not in seats:
            continue  # It was added between the queries.
        opened_at, read_at = row["opened_at"], row["read_at"]
        assert read_at
        result = Result(
            case=cases[row["case_id"]],
            observer=seats[row["observer_id"]],
            is_repeat=row["is_repeat"],
            is_measured=row["is_measured"],
            is_from_proposal=row["origin"] == Origin.PROPOSAL,
            measures=row["measures"] or {},
            read_at=read_at,
            seconds=(read_at - opened_at).total_seconds() if opened_at else None,
        )
        results.append(result)
    return results


def _cases(actor: Actor, queue: Queue) -> dict[int, QueueCase]:
    stored = Case.objects.visible_to(actor).filter(queue=queue)
    visits = Visit.objects.visible_to(actor).filter(pk__in=stored.values("photograph__visit"))
    by_key = {visit.pk: visit for visit in visits.prefetch_related("patient__operations")}
    rows = stored.values_list("pk", "public_id", "photograph__visit", "adjudicated_at")
    cases = {}
    for key, public_id, visit_key, adjudicated_at in rows:
        if visit := by_key.get(visit_key):
            cases[key] = QueueCase(public_id, visit, visit.standing.is_graded, adjudicated_at)
    return cases


def _one_model_for(results: Sequence[Result]) -> ModelVersion | None:
    """The first active model that fits nearly all. Two models would disagree by themselves."""
    fitted = {}
    for model in Grader.active().models:
        fitted[model] = sum(not model.rule.missing(each.measures) for each in results)
    for model, count in fitted.items():
        if count and count >= _NEARLY_ALL * max(fitted.values()):
            return model
    return None
