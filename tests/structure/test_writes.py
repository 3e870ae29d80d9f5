"""The guard of `tests/fixtures/writes.py`, which watches every other test."""

import pytest

from bcct_app.core.bulk import insert_all
from bcct_app.patients.models import Patient
from tests.structure.source import PACKAGE

WRITES = ["Patient(identifier='P1').save()", "insert_all([Patient(identifier='P1')])"]


def run_as_if_in(path, code):
    exec(compile(code, PACKAGE / path, "exec"), {"Patient": Patient, "insert_all": insert_all})


@pytest.mark.parametrize("code", WRITES)
def test_a_write_from_another_package_fails_the_test_that_reaches_it(db, code):
    with pytest.raises(pytest.fail.Exception, match="Use patients/actions"):
        run_as_if_in("pages/patient.py", code)


@pytest.mark.parametrize("code", WRITES)
def test_an_action_may_write(db, code):
    run_as_if_in("patients/actions/records.py", code)
    assert Patient.objects.get().identifier == "P1"
