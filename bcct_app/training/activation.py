"""Changing which models grade patients: what would change, the change, and the rescoring."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.cohorts import rows
from bcct_app.grading import regrading, versions
from bcct_app.grading.grader import Grader, Result
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs import queue
from bcct_app.jobs.attempts import Attempt
from bcct_app.jobs.models import Job
from bcct_app.patients.actions.locks import lock_patients
from bcct_app.patients.actions.regrading import replace_predictions
from bcct_app.patients.models import Assessment, AssessmentQuerySet, Patient
from bcct_app.training.models import Run

# Each batch is a transaction of its own, short enough that a clinician's save barely waits.
PATIENTS_PER_BATCH = 400
# SQLite has no queue for its write lock: a waiting writer looks again every tenth of a second.
SECONDS_BETWEEN_BATCHES = 0.11


@dataclass(frozen=True)
class Impact:
    """What an active list would do to the stored assessments. None stands for no grade."""

    moves: Counter[tuple[str | None, str | None]]  # From the current grade to the new one.
    graded_by: Counter[ModelVersion]

    @classmethod
    def of(cls, models: Sequence[ModelVersion]) -> Self:
        impact = cls(Counter(), Counter())
        for row, result in _graded(Assessment.objects.unscoped(), Grader(models)):
            impact.moves[row.predicted, result.grade if result else None] += 1
            if result:
                impact.graded_by[result.model] += 1
        return impact

    @property
    def assessments(self) -> int:
        return self.moves.total()

    @property
    def changed(self) -> int:
        return sum(n for (old, new), n in self.moves.items() if old and new and old != new)

    @property
    def gained(self) -> int:
        return sum(n for (old, new), n in self.moves.items() if new and not old)

    @property
    def lost(self) -> int:
        return sum(n for (old, new), n in self.moves.items() if old and not new)


@transaction.atomic
def change_active_list(
    *, actor: trail.Actor, models: Sequence[ModelVersion], replacing: Sequence[str] | None = None
) -> Job:
    """Make these the active models, in this order, and return the job that grades everyone again.

    `replacing` names the list as the caller saw it, so that one change cannot undo another unseen.
    """
    versions.set_active(actor=actor, versions=models, replacing=replacing)
    return queue.enqueue(
        actor=actor, title="Grading the stored assessments again", task=regrading.TASK, arguments={}
    )


def history() -> QuerySet[Event]:
    """Newest first. Each event's detail has the `active` names before and after."""
    changes = Event.objects.filter(action=versions.LIST_CHANGED)
    return changes.select_related("detail").order_by("-pk")


def runs_since_the_last_change() -> QuerySet[Run]:
    change = history().first()
    return Run.objects.filter(created_at__gte=change.at) if change else Run.objects.all()


def counterpart(model: ModelVersion, active: Sequence[ModelVersion]) -> ModelVersion | None:
    """The active model that an adapted one would replace: its base, or an earlier adaptation."""
    if not model.adapted_from or not model.has_rule:
        return None
    return next((each for each in active if each.rule.has_weights_of(model.rule)), None)


def with_model(model: ModelVersion) -> list[ModelVersion]:
    """The active list with this model in the place of its counterpart, or else first."""
    others = [each for each in Grader.active().models if each != model]
    if replaced := counterpart(model, others):
        return [model if each == replaced else each for each in others]
    return [model, *others]


def rescore(attempt: Attempt) -> None:
    """Safe to stop and to repeat: an assessment that is up to date is left alone."""
    _wait_for_earlier_writes(attempt)
    patients = list(Patient.objects.unscoped().order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(patients), PATIENTS_PER_BATCH):
        attempt.report(start / len(patients), "Grading the stored assessments again")
        _rescore_batch(attempt.actor, patients[start : start + PATIENTS_PER_BATCH])
        time.sleep(SECONDS_BETWEEN_BATCHES)
    with attempt.finishing(reverse("models", query={"changed": "yes"})):
        pass


def _wait_for_earlier_writes(attempt: Attempt) -> None:
    """An import that is under way grades by the list it read, and its rows cannot be seen yet."""
    earlier = versions.transactions_using_the_list()
    while earlier := earlier & versions.transactions_using_the_list():
        attempt.report(0, "Waiting for records that were being saved")
        time.sleep(SECONDS_BETWEEN_BATCHES)


@transaction.atomic
def _rescore_batch(actor: trail.Actor, patients: Sequence[int]) -> None:
    """Every write keeps a prediction's inputs current, so only another model can make it stale."""
    lock_patients(patients)
    # Read under the locks, so that an older job can never overwrite a newer list's grades.
    grader = Grader.active()
    theirs = Assessment.objects.unscoped().filter(visit__patient__in=patients)
    stale = {}
    for row, result in _graded(theirs, grader):
        if row.predicted_by != (result and result.model.pk):
            stale[row.assessment] = result
    if not stale:
        return
    replace_predictions(stale)
    after = {"assessments": len(stale), "active": [model.name for model in grader.models]}
    trail.record(actor=actor, action="assessments.rescored", after=after)


def _graded(
    assessments: AssessmentQuerySet, grader: Grader
) -> Iterator[tuple[rows.Row, Result | None]]:
    for row in rows.read_rows(assessments, grader.features):
        yield row, grader.grade_visit(row.standing, row.inputs)
