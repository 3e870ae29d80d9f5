from datetime import date

import pytest

from bcct_app.core.bulk import BULK, insert_all
from bcct_app.patients.models import Assessment, Patient, Visit


def test_rows_are_stored_as_save_would_store_them_and_get_their_own_keys(db):
    patients = [Patient(identifier=f"%s'{n}", merged_ids=[n]) for n in range(250)]
    visits = [Visit(patient=each, date=date(2024, 3, 14), panel_scar=1.5) for each in patients]
    insert_all(patients)
    insert_all(visits)
    for model, rows in ((Patient, patients), (Visit, visits)):
        names = [field.attname for field in model._meta.concrete_fields]
        in_memory = [{name: getattr(row, name) for name in names} for row in rows]
        assert list(model.objects.order_by("pk").values()) == in_memory
    assert [visit.patient_id for visit in visits] == [patient.pk for patient in patients]


def test_an_unsaved_row_is_what_the_constructor_would_make():
    visit = Visit(pk=7)
    quick, usual = BULK.build(Assessment, visit=visit, lbc=1.5), Assessment(visit=visit, lbc=1.5)
    assert vars(quick).keys() == vars(usual).keys()
    differing = {name for name, value in vars(quick).items() if value != vars(usual)[name]}
    assert differing - {"created_at", "updated_at"} == {"_state", "public_id"}
    assert quick.visit is visit
    assert BULK.build(Patient).merged_ids is not BULK.build(Patient).merged_ids
    with pytest.raises(TypeError, match="no field lcb"):
        BULK.build(Assessment, lcb=1.5)
