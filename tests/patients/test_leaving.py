"""What an assessment leaves behind when it is withdrawn or moved, and what stands in its way."""

from datetime import date

import pytest

from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.records import correct_patient
from bcct_app.patients.leaving import notes_on_treatment
from bcct_app.patients.models import Assessment
from tests.api.clients import Api
from tests.exchange.files import load, text
from tests.factories import ACTOR, assess, fresh, register
from tests.pages.forms import confirmed, move, words

pytestmark = pytest.mark.django_db

TREATMENT = {"treated_side": "both", "surgery_date": date(2020, 5, 1)}
STAYS = "stays on P1: treated side (both) and date of surgery (1 May 2020)."


class TestTreatmentThatCameWithIt:
    @pytest.fixture
    def mistaken(self):
        assess(visit="true", surgeon="Silva")
        return assess(visit="mistaken", surgeon="Silva", **TREATMENT)

    def test_is_named_before_it_is_withdrawn_or_moved(self, clinician, mistaken):
        assert STAYS in words(clinician.get(f"{mistaken.get_absolute_url()}withdraw/"))
        assert STAYS in words(clinician.post(*move(mistaken, "P2")))

    @pytest.mark.parametrize(
        ("method", "route", "change"),
        [("post", "withdraw/", {}), ("patch", "", {"patient_id": "P2"})],
    )
    def test_is_named_to_a_system(self, mistaken, method, route, change):
        address, body = f"assessments/{mistaken.public_id}/{route}", change | {"reason": "A slip"}
        response = getattr(Api(), method)(address, body, if_match="*")
        assert STAYS in " ".join(response.json()["warnings"])

    def test_is_still_named_after_a_merge(self, mistaken):
        merge_patients(
            actor=ACTOR, duplicate=mistaken.visit.patient, into=register("P2"), reason="x"
        )
        assert "stays on P2: treated side (both)" in next(notes_on_treatment(fresh(mistaken)))

    def test_is_not_named_once_it_is_corrected(self, mistaken):
        her, values = mistaken.visit.patient, {"treated_side": "left", "surgery_date": None}
        correct_patient(actor=ACTOR, patient=her, revision=her.revision, values=values, reason="x")
        assert list(notes_on_treatment(fresh(mistaken))) == []


def test_an_operation_that_came_in_its_file_is_named():
    load(text("patient_id,lbc (cm),mastectomy_date", "P1,1.2,2024-06-01"))
    assert "mastectomy (1 Jun 2024)" in next(notes_on_treatment(Assessment.objects.get()))


def test_taking_her_last_assessment_says_that_she_still_counts(clinician):
    assessment, note = assess(), "P1 will have no assessment left"
    withdrawing = f"{assessment.get_absolute_url()}withdraw/"
    assert note in words(clinician.get(withdrawing))
    assert note in words(clinician.post(*move(assessment, "P2")))
    assess(visit="year 5")
    assert note not in words(clinician.get(withdrawing))


def test_a_move_can_join_a_visit_of_hers_that_has_another_label(clinician):
    assessment, hers = assess("P1", operator="ana"), assess("P2", visit="year 1")
    assert "To add to it, give that label." in words(clinician.post(*move(assessment, "P2")))
    confirmed(clinician, *move(assessment, "P2", visit="year 1"))
    assert fresh(assessment).visit == hers.visit


def test_a_move_shows_its_clashes_before_anything_is_confirmed(clinician):
    assessment, _ = assess("P1", grade="poor"), assess("P2", grade="good")
    page = words(clinician.post(*move(assessment, "P2")))
    assert "is Poor for P1, but Good for P2. Correct or clear the wrong one first." in page
    assert "both visits have an assessment by an unnamed operator" in page
    assert "confirm" not in page
