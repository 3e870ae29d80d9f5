from datetime import date

import pytest
from django.core.exceptions import ValidationError

from bcct_app.core.models import Conflict
from bcct_app.patients.actions import later_operations, records
from bcct_app.patients.models import Patient
from tests.factories import ACTOR, assess, fresh

pytestmark = pytest.mark.django_db


def correct(patient, reason="", **values):
    return records.correct_patient(
        actor=ACTOR, patient=patient, revision=patient.revision, values=values, reason=reason
    )


def test_filling_a_blank_needs_no_reason_but_changing_a_value_does():
    patient = correct(assess().visit.patient, treated_side="left")
    with pytest.raises(ValidationError, match="Give a reason"):
        correct(patient, treated_side="right")
    assert correct(patient, "Wrong side", treated_side="right").treated_side == "right"


def test_an_identifier_can_be_corrected_but_not_to_another_patients():
    assess("taken")
    patient = assess("typo").visit.patient
    with pytest.raises(Conflict, match="merge"):
        correct(patient, "Typo", patient_id="taken")
    correct(patient, "Typo", patient_id="right")
    assert set(Patient.objects.values_list("identifier", flat=True)) == {"taken", "right"}


def test_a_stale_edit_is_a_conflict():
    patient = assess().visit.patient
    correct(patient, surgeon="Surgeon A")
    with pytest.raises(Conflict, match="Someone else"):
        correct(patient, "Mine", surgeon="Surgeon B")


def test_a_date_of_surgery_after_a_visit_takes_its_grade_away():
    assessment = assess()
    correct(assessment.visit.patient, surgery_date=date(2024, 6, 1))
    assert fresh(assessment).prediction is None


def test_a_mastectomy_ungrades_later_visits_until_it_is_removed():
    before, after = assess(), assess(assessed_on=date(2025, 3, 1))
    operation = later_operations.add_operation(
        actor=ACTOR, patient=before.visit.patient, procedure="mastectomy", date=date(2024, 9, 1)
    )
    assert fresh(before).prediction == before.prediction
    assert fresh(after).prediction is None
    later_operations.remove_operation(actor=ACTOR, operation=operation, reason="Another patient's")
    assert fresh(after).prediction.grade == "good"


def test_an_operation_before_the_first_surgery_is_refused():
    patient = assess(surgery_date=date(2022, 1, 1)).visit.patient
    with pytest.raises(ValidationError, match="before her first surgery"):
        later_operations.add_operation(
            actor=ACTOR, patient=patient, procedure="revision", date=date(2021, 1, 1)
        )
