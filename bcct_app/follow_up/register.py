"""The rule applied to stored patients, in a fixed number of queries."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Procedure
from bcct_app.follow_up import rule
from bcct_app.follow_up.models import Ending, Schedule
from bcct_app.follow_up.rule import Case, Plan, Start, State, TimePoint
from bcct_app.patients.models import Assessment, Operation, Patient, Visit
from bcct_app.photographs.models import Photograph

Plans = Mapping[int | None, Plan]  # By the key of each one's study. The unit's is under None.

_WAITING = (State.DUE, State.OVERDUE)
_MONTH = timedelta(days=365.25 / 12)
_MARGIN = timedelta(days=10)  # More than any run of calendar months differs from so many _MONTHs.


class Entry(NamedTuple):
    key: int  # The patient's.
    case: Case
    state: State
    point: TimePoint | None


def entries(actor: Actor, patients: QuerySet[Patient]) -> list[Entry]:
    today, plans = timezone.localdate(), _plans()
    rows = patients.values_list("pk", "study", *_facts(actor), _last_seen(actor))
    found = []
    for row in rows:
        key, study, case = row[0], row[1], Case._make(row[2:])
        state, point = rule.status(_plan_of(study, plans), case, today)
        found.append(Entry(key, case, state, point))
    return found


def waiting(actor: Actor) -> list[Entry]:
    """Those who are due or overdue. It is `entries`, but quicker in a large unit."""
    today, plans = timezone.localdate(), _plans()
    patients = Patient.objects.visible_to(actor)
    found = []
    for study, plan in plans.items():
        if study:
            theirs = patients.filter(study=study)
        else:
            theirs = patients.exclude(study__in=plans.keys() - {None})
        found += entries(actor, _may_be_waiting(actor, theirs, plan, today))
    return [each for each in found if each.state in _WAITING]


def count_without_date(actor: Actor) -> int:
    """They may be a whole imported cohort, so the rule is asked once for all who are alike."""
    today, plans = timezone.localdate(), _plans()
    undated = Patient.objects.visible_to(actor).filter(surgery_date=None)
    total = 0
    for study, *facts, count in undated.values_list("study", *_facts(actor)).annotate(Count("pk")):
        status = rule.status(_plan_of(study, plans), Case(*facts), today)
        if status.state == State.NO_SURGERY_DATE:
            total += count
    return total


def attended(actor: Actor) -> QuerySet[Visit]:
    """Those at which she was measured, photographed or graded. A withdrawal can leave none."""
    measured = Assessment.objects.visible_to(actor).live().filter(visit=OuterRef("pk"))
    photographed = Photograph.objects.visible_to(actor).filter(visit=OuterRef("pk"))
    visits = Visit.objects.visible_to(actor)
    return visits.filter(Exists(measured) | Exists(photographed) | ~Q(grade=""))


def in_order(found: Iterable[Entry], *states: State) -> list[Entry]:
    """Those in these states. Within a state, whoever's deadline is nearest to today comes first."""
    today = timezone.localdate()

    def place(entry: Entry) -> tuple[int, int, int]:
        deadline = entry.point.due_until if entry.point else date.max
        return states.index(entry.state), abs((deadline - today).days), entry.key

    return sorted((each for each in found if each.state in states), key=place)


def _plans() -> Plans:
    return {each.study_id: each.plan for each in Schedule.objects.all()}


def _plan_of(study: int | None, plans: Plans) -> Plan | None:
    return plans.get(study) or plans.get(None)


def _facts(actor: Actor) -> list[Any]:
    """A Case's fields in order, up to her last visit."""
    operations = Operation.objects.visible_to(actor).filter(patient=OuterRef("pk"))
    return [
        "surgery_date",
        "radiotherapy_end",
        "treated_side",
        Exists(operations.filter(procedure=Procedure.MASTECTOMY)),
        Exists(operations.filter(procedure=Procedure.OTHER_BREAST)),
        Exists(Ending.objects.visible_to(actor).filter(patient=OuterRef("pk"))),
    ]


def _last_seen(actor: Actor) -> Subquery:
    dated = attended(actor).filter(patient=OuterRef("pk"), date__isnull=False)
    return Subquery(dated.order_by("-date").values("date")[:1])


def _may_be_waiting(
    actor: Actor, patients: QuerySet[Patient], plan: Plan, today: date
) -> QuerySet[Patient]:
    """A rough sieve, which only spares the rule those who are clearly neither due nor overdue."""
    start: Any = F("surgery_date")
    if plan.start == Start.RADIOTHERAPY:  # SQLite's greatest of a date and NULL is NULL.
        either = Coalesce("radiotherapy_end", "surgery_date")
        start = Greatest(either, Coalesce("surgery_date", "radiotherapy_end"))

    def latest_start_to_reach(months: int) -> date:
        return today - (months - plan.window_months) * _MONTH + _MARGIN

    longest = (plan.months[-1] + plan.window_months + rule.LAPSE_MONTHS) * _MONTH + _MARGIN
    reached = [
        When(start__lte=latest_start_to_reach(months), then=months * _MONTH)
        for months in reversed(plan.months)
    ]
    patients = patients.alias(start=start).alias(reached=models.Case(*reached))
    followed = patients.filter(
        start__range=(today - longest, latest_start_to_reach(plan.months[0]))
    )
    since = OuterRef("start") + OuterRef("reached")
    return followed.filter(~Exists(attended(actor).filter(patient=OuterRef("pk"), date__gte=since)))
