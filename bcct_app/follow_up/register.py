"""The rule applied to stored patients, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from bcct_app.audit.trail import Actor
from bcct_app.follow_up import rule
from bcct_app.follow_up.models import Ending, Schedule
from bcct_app.follow_up.rule import Case, State, TimePoint
from bcct_app.patients.models import Assessment, Operation, Patient, Visit
from bcct_app.photographs.models import Photograph


class Entry(NamedTuple):
    key: int  # The patient's.
    case: Case
    state: State
    point: TimePoint | None


def entry_of(actor: Actor, patient: Patient) -> Entry:
    (entry,) = entries(actor, Patient.objects.visible_to(actor).filter(pk=patient.pk))
    return entry


def entries(actor: Actor, patients: QuerySet[Patient]) -> list[Entry]:
    today = timezone.localdate()
    plans = {each.study_id: each.plan for each in Schedule.objects.all()}
    endings = Ending.objects.visible_to(actor).filter(patient__in=patients)
    ended = set(endings.values_list("patient", flat=True))
    procedures = defaultdict(list)
    operations = Operation.objects.visible_to(actor).filter(patient__in=patients)
    for key, procedure in operations.values_list("patient", "procedure"):
        procedures[key].append(procedure)

    dated = attended(actor).filter(patient=OuterRef("pk"), date__isnull=False)
    latest = Subquery(dated.order_by("-date").values("date")[:1])
    rows = patients.values_list(
        "pk", "study", "surgery_date", "radiotherapy_end", latest, "treated_side"
    )
    found = []
    for key, study, surgery, radiotherapy, last_seen, side in rows:
        case = Case(surgery, radiotherapy, last_seen, side, procedures.get(key, ()), key in ended)
        plan = plans.get(study) or plans.get(None)
        found.append(Entry(key, case, *rule.status(plan, case, today)))
    return found


def attended(actor: Actor) -> QuerySet[Visit]:
    """Those at which she was measured, photographed or graded. A withdrawal can leave none."""
    measured = Assessment.objects.visible_to(actor).live().filter(visit=OuterRef("pk"))
    photographed = Photograph.objects.visible_to(actor).filter(visit=OuterRef("pk"))
    return Visit.objects.visible_to(actor).filter(
        Exists(measured) | Exists(photographed) | ~Q(grade="")
    )


def in_order(found: Iterable[Entry], *states: State) -> list[Entry]:
    """Those in these states. Within a state, whoever's deadline is nearest to today comes first."""
    today = timezone.localdate()

    def place(entry: Entry) -> tuple[int, int, int]:
        deadline = entry.point.due_until if entry.point else date.max
        return states.index(entry.state), abs((deadline - today).days), entry.key

    return sorted((each for each in found if each.state in states), key=place)
