from datetime import date

import pytest

from bcct_app.core.models import Conflict
from bcct_app.patients.actions import later_operations
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Patient, Source, Visit
from tests.factories import ACTOR, assess, fresh

pytestmark = pytest.mark.django_db


def merge(duplicate, into):
    patients = {"duplicate": duplicate.visit.patient, "into": into.visit.patient}
    return merge_patients(actor=ACTOR, reason="One woman", **patients)


def test_merging_keeps_every_assessment_and_fills_the_blanks():
    kept = assess("A", operator="a", treated_side="left", grade="fair")
    same_day = assess("B", operator="b", surgeon="Surgeon A", grade="fair", source=Source.PANEL)
    later = assess("B", assessed_on=date(2025, 1, 1))
    merge(same_day, into=kept)

    patient = Patient.objects.get()
    assert (patient.identifier, patient.treated_side, str(patient.surgeon)) == (
        "A",
        "left",
        "Surgeon A",
    )
    assert fresh(same_day).visit == kept.visit
    assert fresh(kept).visit.grade_source == "panel"
    assert fresh(later).visit.patient == patient


def test_an_operation_on_either_record_counts_once_and_regrades_both():
    kept, duplicate = assess("A", operator="a"), assess("B", operator="b")
    for each, procedure in ((kept, "revision"), (duplicate, "revision"), (duplicate, "mastectomy")):
        later_operations.add_operation(
            actor=ACTOR, patient=each.visit.patient, procedure=procedure, date=date(2023, 1, 1)
        )
    assert merge(duplicate, into=kept).operations.count() == 2
    assert fresh(kept).prediction is None


@pytest.mark.parametrize(
    ("clash", "message"),
    [
        ({"operator": "b", "treated_side": "right"}, "treated side"),
        ({"operator": "b", "grade": "poor"}, "reference grade"),
        ({"operator": "a", "lbc": 3}, "both visits have an assessment by a"),
    ],
)
def test_records_that_disagree_are_not_merged_and_nothing_changes(clash, message):
    kept = assess("A", operator="a", treated_side="left", grade="good")
    assess("B", assessed_on=date(2023, 1, 1))
    duplicate = assess("B", **clash)
    with pytest.raises(Conflict, match=message):
        merge(duplicate, into=kept)
    assert Visit.objects.filter(patient__identifier="B").count() == 2
