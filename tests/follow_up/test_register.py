import random
from datetime import date

import pytest
from django.utils import timezone

from bcct_app.follow_up import demo, register, schedules, time_points
from bcct_app.follow_up.models import Ending, Schedule
from bcct_app.patients.models import Assessment, Operation, Patient, Visit
from tests.factories import ACTOR, assess, correct, reinstate, term, withdraw
from tests.follow_up import naive
from tests.follow_up.cases import ago, state_of, treated
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


@pytest.fixture
def her():
    schedules.add_schedule(actor=ACTOR)
    patient = treated("P1", 13)
    assert state_of(patient) == "due"
    return patient


def test_a_visit_that_is_photographed_counts_before_it_is_measured(her):
    photograph("P1", assessed_on=ago(0))
    assert state_of(her) == "not_yet_due"


def test_a_withdrawn_assessment_counts_only_once_it_is_reinstated(her):
    assessment = assess("P1", assessed_on=ago(0), grade="good")
    withdraw(assessment)
    assert state_of(her) == "due"
    reinstate(assessment)
    assert state_of(her) == "not_yet_due"


def test_an_undated_visit_counts_once_it_has_a_date_and_goes_with_its_assessment(her):
    assessment = assess("P1", assessed_on=None, visit="year 1")
    assert state_of(her) == "due"
    correct(assessment, assessed_on=ago(0))
    assert state_of(her) == "not_yet_due"
    other = treated("P2", 13)
    correct(assessment, patient_id="P2")
    assert (state_of(her), state_of(other)) == ("due", "not_yet_due")


def store(histories):
    """Straight into the tables, since the actions would take a minute."""
    patients = Patient.objects.bulk_create(
        Patient(
            identifier=str(number),
            surgery_date=her["surgery"],
            radiotherapy_end=her["radiotherapy"],
            treated_side=her["side"],
            study=her["study"],
        )
        for number, her in enumerate(histories)
    )
    visits, operations, ended, day = [], [], [], date(2020, 1, 1)
    for patient, her in zip(patients, histories, strict=True):
        visits += [Visit(patient=patient, date=each) for each in [*her["visits"], None]]
        operations += [
            Operation(patient=patient, procedure=each, date=day) for each in her["operations"]
        ]
        if her["ended"]:
            ended.append(Ending(patient=patient, reason="died", date=day))
    Visit.objects.bulk_create(visits)
    Assessment.objects.bulk_create(Assessment(visit=visit) for visit in visits)
    Operation.objects.bulk_create(operations)
    Ending.objects.bulk_create(ended)
    return patients


@pytest.mark.parametrize("seed", range(3))
def test_the_full_list_and_the_quick_one_agree_with_the_naive_rule(seed, monkeypatch):
    chance = random.Random(seed)
    today = naive.some_day(chance)
    monkeypatch.setattr(timezone, "localdate", lambda: today)
    studies = [term("study", name) for name in "ABCDE"]
    plans = {study: naive.plan(chance) for study in studies[1:]}
    if seed:  # In the first, the unit has no schedule.
        plans[None] = naive.plan(chance)
    for study, (months, start, width) in plans.items():
        points = time_points.in_words(months)
        schedules.add_schedule(
            actor=ACTOR, study=study, points=points, start=start, window_months=width
        )
    histories = [
        naive.history(chance, today) | {"study": chance.choice([None, *studies])}
        for _ in range(500)
    ]
    expected = {
        patient.pk: naive.state(plans.get(her["study"], plans.get(None)), her, today)
        for patient, her in zip(store(histories), histories, strict=True)
    }

    def states(entries):
        return sorted(
            (each.key, (each.state, each.point and each.point.months)) for each in entries
        )

    assert states(register.entries(ACTOR, Patient.objects.all())) == sorted(expected.items())
    waiting = [each for each in sorted(expected.items()) if each[1][0] in ("due", "overdue")]
    assert states(register.waiting(ACTOR)) == waiting != []
    undated = [state for state, _ in expected.values() if state == "no_surgery_date"]
    assert register.count_without_date(ACTOR) == len(undated) > 1


def test_the_quick_list_misses_nobody_at_the_edge_of_a_window():
    """A patient for each day of treatment, who has not come, or came a day too soon to count."""
    schedules.add_schedule(actor=ACTOR, points="1 and 2 years", start="surgery", window_months=1)
    plain = {"radiotherapy": None, "side": "", "study": None, "operations": [], "ended": False}
    days = [ago(0) - naive.DAY * number for number in range(1200)]
    histories = [
        plain | {"surgery": day, "visits": [naive.months_on(day, months) - naive.DAY]}
        for day, months in zip(days, [0, 11, 23] * 400, strict=True)
    ]
    store(histories)
    everyone = register.entries(ACTOR, Patient.objects.all())
    waiting = {each.key for each in everyone if each.state in ("due", "overdue")}
    assert {each.key for each in register.waiting(ACTOR)} == waiting != set()


@pytest.mark.parametrize("months_ago", [0, 14])
def test_the_demonstration_has_each_kind_of_patient_whatever_the_day(months_ago, monkeypatch):
    today = ago(months_ago).replace(day=1) - naive.DAY
    monkeypatch.setattr(timezone, "localdate", lambda: today)
    study = term("study", "Trial")
    for _ in range(2):
        demo.prepare(actor=ACTOR)
    assert {each.study for each in Schedule.objects.all()} == {None, study}
    assert [each.state for each in register.entries(ACTOR, Patient.objects.order_by("pk"))] == [
        *["due"] * 4,
        *["overdue"] * 3,
        *("not_yet_due", "ended", "mastectomy"),
    ]
    assert not Patient.objects.filter(study=study).exists()
    assert not Visit.objects.exclude(grade="").exists()
