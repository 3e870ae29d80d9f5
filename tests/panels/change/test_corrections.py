"""What each change to her record does to either visit of a pair."""

from datetime import date

import pytest

from bcct_app.core.models import Conflict
from bcct_app.exchange.undoing import undo_import
from bcct_app.panels import endpoint, finishing, showing
from bcct_app.panels.models import Case, Panel, Rating
from bcct_app.panels.report import Report
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.actions.visits import redate_visit
from bcct_app.patients.models import Patient
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import MarkedPhotograph
from bcct_app.photographs.storing import delete_photograph
from tests.exchange.files import load, text
from tests.factories import ACTOR, assess, correct, term, withdraw
from tests.panels import factories
from tests.panels.factories import change_panel, compare, finish, pair, seated, stored, url

pytestmark = pytest.mark.django_db

either = pytest.mark.parametrize("side", ["baseline", "visit"])


@pytest.fixture
def case():
    _, later = pair()
    trial = change_panel(later)
    compare(trial, later, "111")
    return trial.cases.get()


def left_out():
    return [each.left_out for each in endpoint.standings(Report(Panel.objects.get()))]


def redate(visit, /, **values):
    visit = stored(visit)
    redate_visit(actor=ACTOR, visit=visit, revision=visit.revision, values=values, reason="A slip")


@either
@pytest.mark.parametrize("to", ["a new patient", "one who has both visits"])
def test_a_move_that_would_make_the_pair_two_women_waits_for_its_withdrawal(case, side, to):
    if to != "a new patient":
        pair("P2")
    visit = getattr(case, side)
    assessment = visit.assessments.get()
    with pytest.raises(Conflict, match="two women"):
        correct(assessment, patient_id="P2", operator="Ben")
    assert stored(visit).patient.identifier == "P1"
    assert Patient.objects.filter(identifier="P2").exists() == (to != "a new patient")

    finishing.withdraw_case(actor=ACTOR, case=case, reason="Not her")
    assert correct(assessment, patient_id="P2", operator="Ben").visit.patient.identifier == "P2"


@either
def test_one_of_several_assessments_may_leave_but_not_with_the_pairs_photograph(case, side):
    visit = getattr(case, side)
    typed, marked = (
        assess(assessed_on=visit.date, visit=visit.label, operator=name) for name in ("A", "B")
    )
    MarkedPhotograph.objects.create(assessment=marked, photograph=visit.photographs.get())
    correct(typed, patient_id="P2")
    with pytest.raises(Conflict, match="two women"):
        correct(marked, patient_id="P2")
    assert showing.shown(case.panel).exists()


def test_merging_her_records_takes_the_pair_along(case):
    kept = assess("P2", visit="baseline", assessed_on=case.baseline.date, operator="Ben").visit
    merge_patients(actor=ACTOR, duplicate=case.visit.patient, into=kept.patient, reason="Twice")
    case = Case.objects.get()
    assert (case.baseline, case.visit.patient, case.ratings.count()) == (kept, kept.patient, 3)
    assert showing.shown(case.panel).exists()
    assert left_out() == [""]


def test_the_two_visits_cannot_become_one_until_the_case_is_withdrawn(case):
    withdraw(case.baseline.assessments.get())
    for one, other in (case.baseline, case.visit), (case.visit, case.baseline):
        with pytest.raises(Conflict, match="compares the two visits"):
            redate(one, assessed_on=other.date, visit=other.label)
    finishing.withdraw_case(actor=ACTOR, case=case, reason="One visit")
    redate(case.baseline, assessed_on=case.visit.date, visit=case.visit.label)
    assert case.visit.patient.visits.count() == 1


@pytest.mark.parametrize(
    ("side", "values", "code"),
    [
        ("baseline", {"assessed_on": date(2022, 1, 1)}, ""),
        ("visit", {"visit": "year 3", "assessed_on": None}, ""),
        ("baseline", {"assessed_on": date(2024, 4, 1)}, "not_later"),
        ("visit", {"visit": "baseline"}, "not_later"),
        ("baseline", {"visit": "year 1"}, "baseline_relabelled"),
    ],
)
def test_a_pair_counts_only_while_her_record_bears_it_out(case, data_manager, side, values, code):
    finish(case.panel)
    visit = getattr(case, side)
    redate(visit, **values)
    assert left_out() == [code]
    pages = {
        url("patient", visit.patient): "It counts nowhere",
        url("panel_case", case): "left out of the comparison",
        url("panel_report", case.panel): "Cases left out: 1",
    }
    for address, words in pages.items():
        assert (words in data_manager.get(address).text) == bool(code)
    redate(visit, assessed_on=visit.date, visit=visit.label)
    assert left_out() == [""]


def test_a_mastectomy_that_is_recorded_late_takes_the_pair_out(case):
    her = case.visit.patient
    add_operation(actor=ACTOR, patient=her, procedure="mastectomy", date=date(2023, 1, 1))
    assert left_out() == ["not_comparable"]


def test_the_baselines_label_may_be_respelt(case):
    merge_terms(actor=ACTOR, duplicate=term("visit", "baseline"), into=term("visit", "Month 0"))
    assert left_out() == [""]


@pytest.mark.parametrize("loss", ["review", "care", "baseline", "visit"])
def test_without_consent_or_a_photograph_raters_see_neither_but_its_ratings_count(case, loss):
    ana = seated(case.panel)
    if loss in ("review", "care"):
        record_consent(actor=ACTOR, patient=case.visit.patient, purpose=loss, given=False)
    else:
        photograph = getattr(case, loss).photographs.get()
        delete_photograph(actor=ACTOR, photograph=photograph, reason="It shows her face")
    for place in (1, 2):
        assert ana.get(url("rate_photograph", case.panel, 1, 1, place)).status_code == 404
    finish(case.panel)
    assert Report(case.panel).cases[0].change == "mild"


def test_erasure_takes_the_pair_and_its_ratings(case, data_manager):
    finish(case.panel)
    erase_patient(actor=ACTOR, patient=case.visit.patient)
    assert not Case.objects.exists()
    assert not Rating.objects.exists()
    assert "No case is left" in data_manager.get(url("panel_report", case.panel)).text


@pytest.mark.parametrize(("imported", "typed"), [("baseline", "year 2"), ("year 2", "baseline")])
def test_the_import_that_brought_either_visit_cannot_be_undone(imported, typed):
    factories.visit(visit=typed, assessed_on=None)
    run = load(text("patient_id,visit,lbc", f"P1,{imported},1.5"))
    change_panel(Patient.objects.get().visits.get(label="year 2"))
    with pytest.raises(Conflict, match="cannot be undone"):
        undo_import(actor=ACTOR, run=run)
