"""Posting with a key that is limited to centres. test_access_by_centre.py has the reading."""

import pytest

from bcct_app.patients.centres import IN_USE_ELSEWHERE
from bcct_app.patients.models import Assessment, Patient
from tests.api.fhir.conftest import Caller
from tests.api.fhir.examples import observation
from tests.factories import register

pytestmark = pytest.mark.django_db


def test_a_new_patient_gets_the_keys_centre_and_with_several_has_to_be_stored_first():
    several = Caller("write", ["Braga", "Porto"])
    refused = several.post(observation())
    assert refused.status_code == 422
    assert "Store her first, with her centre" in refused.text

    assert Caller("write", ["Porto"]).post(observation()).status_code == 201
    assert str(Patient.objects.get().centre) == "Porto"
    assert several.post(observation(effectiveDateTime="2025-03-14")).status_code == 201


def test_another_centres_patient_cannot_be_the_subject():
    patient, porto = register("P1", centre="Leeds"), Caller("write", ["Porto"])

    assert IN_USE_ELSEWHERE in porto.post(observation()).text
    by_id = porto.post(observation(subject={"reference": f"Patient/{patient.public_id}"}))
    assert "No patient here has that id" in by_id.text
    assert not Assessment.objects.exists()
