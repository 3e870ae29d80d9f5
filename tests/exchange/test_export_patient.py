"""Exporting one patient, from her menu."""

import csv
import io

from tests.factories import assess


def test_a_data_manager_exports_her_alone_from_her_menu(data_manager, clinician):
    patient = assess("P1").visit.patient
    assess("P12")
    address = f"{patient.get_absolute_url()}export/"
    assert address in data_manager.get(patient.get_absolute_url()).text
    assert address not in clinician.get(patient.get_absolute_url()).text
    assert "grades of patient P1." in data_manager.get(address).text

    response = data_manager.post(address, {"format": "csv", "rows": "assessment"})
    rows = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert [row["patient_id"] for row in rows] == ["P1"]
    assert "P1" not in response["Content-Disposition"]
