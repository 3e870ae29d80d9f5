"""The demonstration: a seeded cohort of invented patients. It is no evidence of accuracy."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.eligibility import Procedure
from bcct_app.clinical.harris import Grade
from bcct_app.follow_up import demo as follow_up
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.grading.rule import Rule
from bcct_app.panels import demo as panels
from bcct_app.patients import fields, terms, variables
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.storing import store
from bcct_app.patients.actions.variables import define_variable
from bcct_app.patients.entries import Stored
from bcct_app.patients.models import Patient, Source, Visit
from bcct_app.photographs import demo as photographs
from bcct_app.photographs import demo_courses
from bcct_app.studies import demo as studies
from bcct_app.training import demo as training

SEED = 2005
PATIENTS = 120
NOTE = "Synthetic patient"
FIRST_SURGERY = date(2019, 1, 7)
MONTHS_BY_VISIT = {"6 months": 6, "year 1": 12, "year 3": 36}
SCHEDULES = [["year 1"], ["year 1"], ["year 1", "year 3"], ["6 months", "year 1", "year 3"]]
# Invented effects on the result, so that the outcomes have differences to show.
SURGEONS = {"Surgeon A": 0.9, "Surgeon B": 1.0, "Surgeon C": 1.1}
TECHNIQUES = {"Wide local excision": 1.1, "Oncoplastic": 0.85}
ARMS = {"Boost": 1.15, "No boost": 0.8}
STUDY, BEFORE_THE_STUDY = "Boost trial", 20  # The first patients are in no study, and no arm.
CENTRES = ("Centre North", "Centre South", "Centre West")
UNGRADED_SHARE = 0.08  # The share of visits that have no reference grade.
SILENT_SHARE = 0.15  # The share of visits at which she gives no view of her own.
TUMOUR_SITES = ("Upper outer", "Upper inner", "Lower", "Central")
LATER_OPERATIONS = [
    *(Procedure.REVISION, Procedure.MASTECTOMY, Procedure.REVISION) * 3,
    Procedure.OTHER_BREAST,
]


def prepare(*, actor: trail.Actor, note: Callable[[str], None]) -> None:
    if not Patient.objects.visible_to(actor).exists():
        note("Inventing the demonstration's patients…")
        _create_cohort(actor)
    photographs.prepare(actor=actor)
    panels.prepare(actor=actor)
    studies.prepare(actor=actor)
    training.prepare(actor=actor)
    follow_up.prepare(actor=actor)
    demo_courses.prepare(actor=actor)  # Last, so that its patients head the home page.


@transaction.atomic
def _create_cohort(actor: trail.Actor) -> None:
    rule = ModelVersion.objects.get(origin=Origin.PUBLISHED).rule
    followed = list(cohort(rule))
    # One assessment is left for the visitor to complete.
    unfinished = {"patient_id": f"DEMO-{PATIENTS + 1}", "scar": 1, "notes": NOTE}
    _define_variables(actor)
    rows = [*baselines(followed), *with_own_views(followed, rule)]
    _store(actor, [*with_case_mix(rows), unfinished])
    # Patients with worse results are the ones who are operated on again.
    worse = (
        Visit.objects.visible_to(actor)
        .filter(label="year 1", grade__in=[Grade.FAIR, Grade.POOR])
        .order_by("pk")
    )
    for visit, procedure in zip(worse, LATER_OPERATIONS, strict=False):
        assert visit.date
        day = visit.date + timedelta(days=300)
        add_operation(actor=actor, patient=visit.patient, procedure=procedure, date=day)


def _define_variables(actor: trail.Actor) -> None:
    define_variable(actor=actor, level="patient", label="Age", unit="years")
    define_variable(actor=actor, level="patient", label="Tumour site", categories=TUMOUR_SITES)
    define_variable(
        actor=actor,
        level="visit",
        label="Synthetic satisfaction",
        minimum=0,
        maximum=100,
        patient_reported=True,
        better="higher",
    )


def _store(actor: trail.Actor, rows: list[dict[str, Any]]) -> None:
    """All at once, as a file's are: one by one would slow the first start."""
    lists, nothing = terms.Lists(adding=True), Stored(actor, [])
    own = variables.defined()
    cleaned = (fields.filled(lists.respell(fields.clean(each, variables=own))) for each in rows)
    entries = [nothing.compare(values, Source.IMPORT) for values in cleaned]
    store(actor=actor, entries=entries, lists=lists)


def cohort(rule: Rule) -> Iterator[dict[str, Any]]:
    """Flat assessments. One hidden severity drives a patient's measures and her reference grade."""
    chance = random.Random(SEED)
    for number in range(1, PATIENTS + 1):
        surgery = FIRST_SURGERY + timedelta(days=chance.randrange(1000))
        radiotherapy_end = surgery + timedelta(days=chance.randint(60, 120))
        surgeon = chance.choice(list(SURGEONS))
        technique = chance.choice(list(TECHNIQUES))
        arm = chance.choice(list(ARMS))
        treatment = {
            "patient_id": f"DEMO-{number:03}",
            "treated_side": chance.choice(["left", "right"]),
            "surgery_date": surgery,
            "radiotherapy_end": radiotherapy_end,
            "surgeon": surgeon,
            "technique": technique,
            "centre": CENTRES[number % len(CENTRES)],
        }
        if number > BEFORE_THE_STUDY:
            treatment |= {"study": STUDY, "arm": arm}
        severity = (
            chance.gammavariate(2.6, 0.5) * SURGEONS[surgeon] * TECHNIQUES[technique] * ARMS[arm]
        )
        for label in chance.choice(SCHEDULES):
            days = 31 * MONTHS_BY_VISIT[label] + chance.randrange(21)
            measures = _measures(severity, chance)
            grade = rule.grade(rule.score(measures) + chance.gauss(0, 0.3))
            is_ungraded = chance.random() < UNGRADED_SHARE
            yield {
                **treatment,
                **measures,
                "assessed_on": radiotherapy_end + timedelta(days=days),
                "visit": label,
                "grade": "" if is_ungraded else grade,
                "notes": NOTE,
            }
            severity *= chance.uniform(0.95, 1.2)  # Retraction tends to grow with time.


def baselines(followed: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The trial's visits between surgery and radiotherapy, before its arms differ."""
    chance = random.Random(SEED)
    for later in followed:
        if later["visit"] != "year 1" or "arm" not in later:
            continue
        share = chance.uniform(0.5, 0.9) / ARMS[later["arm"]]
        yield {
            **later,
            **{name: round(later[name] * share, 1) for name in ("lbc", "bra", "unr")},
            "colour": round(chance.uniform(0, 0.6), 2),
            "assessed_on": later["surgery_date"] + timedelta(days=chance.randint(21, 28)),
            "visit": "baseline",
            "grade": "",
        }


def with_own_views(followed: list[dict[str, Any]], rule: Rule) -> Iterator[dict[str, Any]]:
    """Her view follows the measures only loosely, so some are unhappy with a good result."""
    chance = random.Random(SEED + 1)  # Of its own, so that no other figure moves.
    outlooks: dict[str, float] = defaultdict(lambda: chance.gauss(-0.2, 0.8))
    for visit in followed:
        felt = rule.score(visit) + outlooks[visit["patient_id"]] + chance.gauss(0, 0.3)
        satisfaction = min(max(round(chance.gauss(92 - 12 * felt, 8)), 0), 100)
        view = {"patient_opinion": rule.grade(felt), "visit_synthetic_satisfaction": satisfaction}
        yield visit if chance.random() < SILENT_SHARE else visit | view


def with_case_mix(rows: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Variables to group by. They have no effect on the result."""
    for row in rows:
        chance = random.Random(f"{SEED} {row['patient_id']}")  # The same at each of her visits.
        age = round(chance.triangular(32, 84, 58))
        [site] = chance.choices(TUMOUR_SITES, weights=(9, 4, 5, 2))
        yield row | {"patient_age": age, "patient_tumour_site": site}


def _measures(severity: float, chance: random.Random) -> dict[str, float]:
    def score(mean: float, spread: float) -> float:
        return round(min(max(chance.gauss(mean, spread), 0), 3), 2)

    lbc = min(abs(chance.gauss(1.3 * severity, 0.7)), 7)
    unr = abs(chance.gauss(0.3 + 1.05 * lbc, 0.8))
    bra = math.hypot(unr, chance.gauss(0, 1.6))  # UNR is BRA's vertical part.
    return {
        "lbc": round(lbc, 1),
        "bra": round(bra, 1),
        "unr": round(unr, 1),
        "scar": score(0.35 + 0.6 * severity, 0.4),
        "colour": score(0.2 + 0.45 * severity, 0.35),
    }
