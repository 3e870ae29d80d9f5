"""A reference grade and her opinion go where the assessment that they came with goes."""

from datetime import date

import pytest

from bcct_app.panels.finishing import withdraw_case
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Assessment, Source, Visit
from bcct_app.patients.presenters import UNUSED_GRADE
from tests.api.clients import ASSESSMENT, Api
from tests.exchange.files import command, plan, text
from tests.factories import ACTOR, assess, correct, fresh, register, reinstate, withdraw
from tests.outcomes.cases import counted, pdf_text, seen
from tests.pages.forms import ENTRY, NEW, confirmed, move, words
from tests.panels import factories as panels

pytestmark = pytest.mark.django_db

GIVEN = {"grade": "poor", "patient_opinion": "fair", "source": Source.CLINICIAN}


def held(visit):
    return Visit.objects.values_list("grade", "grade_source", "patient_opinion").get(pk=visit.pk)


def pdf(client, assessment):
    return pdf_text(client.get(f"{assessment.get_absolute_url()}report.pdf").getvalue())


def test_they_leave_with_a_withdrawn_assessment_and_return_with_it():
    assessment = assess(**GIVEN)
    withdraw(assessment)
    assert held(assessment.visit) == ("", "", "")
    reinstate(assessment)
    assert held(assessment.visit) == ("poor", "clinician", "fair")


def test_they_reach_neither_her_next_pdf_nor_outcomes_nor_an_export(clinician):
    withdraw(seen("P1", 24, "poor", patient_opinion="fair"))
    right = seen("P1", 24, operator="b")
    assert "Poor (imported)" not in pdf(clinician, right)
    assert "opinion" not in pdf(clinician, right)
    assert counted() == {"P1": "no_grade"}
    (row,) = command("export_assessments").rows
    assert (row["grade"], row["patient_opinion"]) == ("", "")


def test_what_a_colleague_also_gave_stays():
    wrong, _ = assess(**GIVEN), assess(operator="b", grade="poor")
    withdraw(wrong)
    assert held(wrong.visit) == ("poor", "import", "")


def test_a_grade_counts_as_a_clinicians_again_once_the_import_that_confirmed_it_goes():
    first, second = assess(**GIVEN), assess(operator="b", grade="poor")
    withdraw(second)
    assert held(first.visit) == ("poor", "clinician", "fair")


def test_reinstating_replaces_nothing_that_the_visit_has_gained():
    wrong = assess(**GIVEN)
    withdraw(wrong)
    right = assess(operator="b", grade="good")
    reinstate(wrong)
    assert held(wrong.visit) == ("good", "import", "fair")
    withdraw(right)
    assert held(wrong.visit) == ("poor", "clinician", "fair")


def test_they_move_with_one_assessment_of_several():
    hers, wrong = assess(operator="b"), assess(**GIVEN)
    moved = correct(wrong, patient_id="P2")
    assert (held(hers.visit), held(moved.visit)) == (("", "", ""), ("poor", "clinician", "fair"))


def test_taking_back_a_panels_grade_brings_back_none_that_was_withdrawn_meanwhile():
    visit = panels.visit(**GIVEN)
    panel = panels.rated_and_finished(visit, "GGGG")
    withdraw(assessment := visit.assessments.get())
    assert held(visit) == ("good", "panel", "")
    withdraw_case(actor=ACTOR, case=panel.cases.get(), reason="Wrong woman")
    assert held(visit) == ("", "", "")
    reinstate(assessment)
    assert held(visit) == ("poor", "clinician", "fair")


def test_withdrawing_says_what_goes_too_and_offers_to_move_it_instead(clinician):
    assessment, right = assess(**GIVEN), register("P2")
    url = assessment.get_absolute_url()
    page = clinician.get(f"{url}withdraw/")
    assert "the reference grade (Poor) and her own opinion (Fair)" in words(page)
    assert f'href="{url}move/"' in page.text

    assert "has moved to P2" in words(confirmed(clinician, *move(assessment, "P2")))
    moved = fresh(assessment)
    assert (moved.visit.patient, moved.measures) == (right, assessment.measures)
    assert held(moved.visit) == ("poor", "clinician", "fair")


class TestAVisitThatGetsNoGrade:
    def mastectomy(self, patient):
        add_operation(actor=ACTOR, patient=patient, procedure="mastectomy", date=date(2024, 1, 1))

    def test_takes_none_from_a_clinician_and_keeps_her_typing(self, clinician):
        self.mastectomy(register("0012"))
        response = clinician.post(NEW, ENTRY | {"grade": "poor"})
        assert "Leave out your own grade" in words(response)
        assert 'value="1,2"' in response.text
        assert not Visit.objects.exists()
        clinician.post(NEW, ENTRY | {"patient_opinion": "poor"})
        assert held(Assessment.objects.get().visit) == ("", "", "poor")

    def test_is_stored_from_a_file_or_a_system_with_a_warning(self):
        self.mastectomy(register("P1"))
        file = text("patient_id,assessed_on,lbc,grade", "P1,2024-03-14,1.2,poor")
        assert f"Row 2: {UNUSED_GRADE}" in plan(file).remarks.warnings
        reply = Api().post("assessments/", ASSESSMENT | {"grade": "poor"}).json()
        assert UNUSED_GRADE in reply["warnings"]

    def test_shows_no_grade_that_it_had_before_the_operation_was_recorded(self, clinician):
        assessment = assess(grade="poor")
        patient = assessment.visit.patient
        assert "Poor" in words(clinician.get("/patients/"))
        self.mastectomy(patient)
        for url in ("/", "/patients/"):
            assert "Poor" not in words(clinician.get(url))
        assert "counts nowhere" in words(clinician.get(assessment.get_absolute_url()))
        assert "Poor (imported)" not in pdf(clinician, assessment)
