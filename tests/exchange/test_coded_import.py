"""A coded export gives the same outcomes in another installation."""

import random
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.selection import Selection
from bcct_app.exchange import coded_times
from bcct_app.exchange.models import CodeKey
from bcct_app.grading import versions
from bcct_app.outcomes import counting
from bcct_app.outcomes.question import PERIODS, OutcomesQuestion, Window
from bcct_app.outcomes.reading import read_patients
from bcct_app.patients.models import Patient
from tests.exchange.files import command, load, stored, text
from tests.factories import ACTOR

pytestmark = pytest.mark.django_db

WINDOWS = [Window(), Window(10, 14), Window(13, 13), Window(label="year 1"), *PERIODS.values()]
HEADER = "id,arm,surgery_date,rt end,revision_date,mastectomy_date,date,visit,lbc (cm),grade"


def trial(seed):
    """Synthetic, with its visits and operations within days of the windows' edges."""
    chance, today = random.Random(seed), timezone.localdate()
    for number in range(80):
        surgery = today - timedelta(days=chance.randrange(30, 2600))

        def near(*days, share=1, surgery=surgery):
            day = surgery + timedelta(days=chance.choice(days) + chance.randint(-2, 2))
            return day if day <= today and chance.random() < share else ""

        hers = [f"P{number}", "AB"[number % 2], surgery if number % 9 else "", near(31, 60)]
        hers += [near(365, 456, share=0.2), near(456, 730, share=0.2)]
        yield [*hers, "", "", "", ""]
        for label, days in {
            "pre-op": [-9],
            "year 1": [304, 365, 396, 425],
            "year 3": [1096],
        }.items():
            if day := near(*days, share=0.7):
                is_undated = chance.random() < 0.1
                yield [*hers, "" if is_undated else day, label, number % 5, chance.choice(GRADES)]


def figures(name_of):
    """How each patient is counted, in every window and by either kind of grade."""
    counted = {}
    for grades in ("reference", "predicted"):
        model = versions.named("porto-lbc-1")
        people = read_patients(OutcomesQuestion(ACTOR, grades, model, Selection(), Window()))
        for window in WINDOWS:
            for each in counting.results(people, window):
                her = each.patient
                facts = (each.grade, each.missing, each.was_revised, each.had_mastectomy)
                counted[name_of(her), grades, window] = (*facts, str(her.listed["arm"]))
    return counted


@pytest.mark.parametrize("seed", range(3))
def test_every_patient_is_counted_as_she_was(run, seed):
    load(text(HEADER, *(",".join(map(str, row)) for row in trial(seed))))
    key = CodeKey.objects.get()
    codes = {her.pk: key.code("P", her.public_id) for her in Patient.objects.all()}
    wanted = figures(lambda her: codes[her.pk])
    assert {"not_due", "mastectomy", "early", "undated"} <= {each[1] for each in wanted.values()}
    exported = command("export_assessments", "--coded").out.encode()
    Patient.objects.all().delete()

    assert "made up" in run(exported).err
    assert figures(lambda her: her.identifier) == wanted


def test_the_same_file_changes_nothing_on_a_later_day(run, monkeypatch):
    load(text(HEADER, *(",".join(map(str, row)) for row in trial(0))))
    exported = command("export_assessments", "--coded").out.encode()
    Patient.objects.all().delete()
    run(exported)
    later = timezone.localdate() + timedelta(days=100)
    monkeypatch.setattr(coded_times.timezone, "localdate", lambda: later)
    assert run(exported).out.startswith("0 new,")


def test_a_panels_scores_stand_in_for_the_operators(run):
    run(["id,surgery_day,follow_up_months,lbc,scar (0-3),panel_scar", "A,0,20,1.5,1,2.5"])
    assert stored()[0]["scar"] == 2.5


def test_a_column_of_days_is_read_only_with_the_rest_of_its_set(run):
    assert "ignored: surgery_day" in run(["id,lbc,surgery_day", "A,1.5,Tuesday"]).err


@pytest.mark.parametrize(("days", "fault"), [("1.5", "whole number"), ("-24000", "before 1950")])
def test_an_impossible_day_is_a_fault(run, days, fault):
    with pytest.raises(CommandError, match=fault):
        run(["id,surgery_day,follow_up_months,assessed_day,lbc", f"A,0,200,{days},1.5"])
