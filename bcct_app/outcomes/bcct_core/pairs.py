"""The assessments that both programs graded, and why the others are left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import Grade
from bcct_app.cohorts import inclusion
from bcct_app.cohorts.cohort import Sample
from bcct_app.cohorts.rows import read_rows
from bcct_app.cohorts.selection import Selection
from bcct_app.outcomes.dates import ANY_DATE, DateRange
from bcct_app.outcomes.subset import Subset
from bcct_app.patients.models import Assessment, AssessmentQuerySet


class Pair(NamedTuple):
    """One assessment's grade from each program."""

    patient: int
    visit: int
    theirs: Grade
    ours: Grade
    model: int  # The one that gave ours.
    reference: Grade | None  # Only from a source that counts.


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    left_out: Counter[str]  # Assessments, by the reason.
    without_reference: Counter[str]  # Pairs, by a key of `inclusion.OBSTACLES`.

    @property
    def with_reference(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.reference]


def graded_by_bcct_core(actor: Actor) -> AssessmentQuerySet:
    """The withdrawn ones too."""
    return Assessment.objects.visible_to(actor).exclude(bcct_core_grade="")


def _chosen(actor: Actor, only: Subset, seen: DateRange) -> tuple[AssessmentQuerySet, int]:
    """Those in the dates, and how many more may be, but lack a date to say so."""
    patients = replace(only, operated=ANY_DATE).patients(actor)
    inside = possible = graded_by_bcct_core(actor).filter(visit__patient__in=patients)
    for field, days in (("visit__patient__surgery_date", only.operated), ("visit__date", seen)):
        if days:
            is_inside = Q((f"{field}__range", days.ends))
            inside = inside.filter(is_inside)
            possible = possible.filter(is_inside | Q((field, None)))
    if inside is possible:
        return inside, 0
    return inside, possible.live().count() - inside.live().count()


def read_pairs(actor: Actor, only: Subset, seen: DateRange) -> Pairing:
    graded, undated = _chosen(actor, only, seen)
    theirs = dict(graded.live().values_list("pk", "bcct_core_grade"))
    left_out = Counter(withdrawn=graded.filter(withdrawn_at__isnull=False).count(), undated=undated)
    pairing, selection = Pairing([], left_out, Counter()), Selection()
    for row in read_rows(graded, measures=()):
        if row.assessment not in theirs:  # It was stored between the two queries.
            continue
        if not row.standing.is_graded:
            left_out["not_gradable"] += 1
            continue
        if not row.predicted or not row.predicted_by:
            left_out["measures"] += 1
            continue
        reference = None
        if obstacle := inclusion.reference_obstacle(row.grade, row.source, selection):
            pairing.without_reference[obstacle] += 1
        else:
            reference = Grade(row.grade)
        grades = Grade(theirs[row.assessment]), Grade(row.predicted)
        pairing.pairs.append(Pair(row.patient, row.visit, *grades, row.predicted_by, reference))
    return pairing


def ranks(pairs: Sequence[Pair], whose: str) -> np.ndarray:
    """`whose` is one of a pair's three grades."""
    return np.array([getattr(pair, whose).rank for pair in pairs])


def sample(pairs: Sequence[Pair], whose: str) -> Sample:
    """As in training, a patient's weight of one is shared among her visits, then their rows."""
    operators = Counter(pair.visit for pair in pairs)
    visits = Counter(patient for patient, _ in {(pair.patient, pair.visit) for pair in pairs})
    return Sample(
        features=(),
        X=np.empty((len(pairs), 0)),
        ranks=ranks(pairs, whose),
        patients=np.array([pair.patient for pair in pairs]),
        weights=np.array([1 / visits[pair.patient] / operators[pair.visit] for pair in pairs]),
    )
