"""The database holds the rules too, for a write that bypasses the write functions."""

import pytest
from django.db import IntegrityError

from bcct_app.patients.models import Assessment, Patient, Visit
from tests.factories import DAY, assess

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("day", [DAY, None])
def test_a_visit_cannot_be_stored_twice_even_undated(day):
    patient = assess(assessed_on=day).visit.patient
    with pytest.raises(IntegrityError):
        Visit.objects.create(patient=patient, date=day)


def test_an_operator_cannot_assess_a_visit_twice():
    visit = assess().visit
    with pytest.raises(IntegrityError):
        Assessment.objects.create(visit=visit)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (Assessment, {"lbc": 26}),
        (Assessment, {"scar": -1}),
        (Visit, {"grade": "good"}),
        (Visit, {"grade": "superb", "grade_source": "panel"}),
        (Visit, {"panel_scar": 4}),
        (Patient, {"identifier": ""}),
        (Patient, {"treated_side": "up"}),
    ],
)
def test_an_impossible_value_cannot_be_stored(model, values):
    assess()
    with pytest.raises(IntegrityError):
        model.objects.update(**values)
