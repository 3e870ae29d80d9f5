"""What a coded export carries in place of dates, and what it keeps back."""

import io
import zipfile
from datetime import date

import pytest

from bcct_app.exchange import exporting
from bcct_app.exchange.exporting import exports
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import day_columns
from bcct_app.tables.labelled import Kind
from tests.clinical.markings import FIVE_POINTS
from tests.exchange.exports import content, operate, rows, table
from tests.factories import ACTOR, assess, register, variable, withdraw

pytestmark = pytest.mark.django_db


def times():
    made = rows(coded=True)
    return [{name: row[name] for name in day_columns.LABELS if name in row} for row in made]


def test_times_are_days_and_whole_months_from_surgery(monkeypatch):
    monkeypatch.setattr(exports.timezone, "localdate", lambda: date(2024, 3, 30))
    treatment = {"surgery_date": date(2020, 1, 31), "radiotherapy_end": date(2020, 3, 31)}
    assess(assessed_on=date(2021, 1, 30), **treatment)
    assess(assessed_on=date(2020, 1, 21))
    assess(assessed_on=None)
    operate("P1", "revision", date(2020, 2, 29))
    operate("P1", "revision", date(2022, 1, 1))
    operate("P1", "other_breast", date(2021, 1, 31))
    operate("P1", "mastectomy", date(2022, 1, 31))
    hers = {
        **{"surgery_day": 0, "follow_up_months": 49},
        **{"radiotherapy_end_day": 60, "radiotherapy_end_month": 2},
        **{"revision_day": 29, "revision_month": 0},
        **{"other_breast_day": 366, "other_breast_month": 12},
        **{"mastectomy_day": 731, "mastectomy_month": 24},
    }
    assert times() == [
        hers,
        hers | {"assessed_day": -10, "assessed_month": -1},
        hers | {"assessed_day": 365, "assessed_month": 11},
    ]


def test_without_a_date_of_surgery_day_0_is_her_earliest_exported_date():
    withdraw(assess(assessed_on=date(2001, 1, 1)))
    assess(assessed_on=date(2021, 3, 2))
    operate("P1", "revision", date(2021, 2, 1))
    assert times() == [
        {"revision_day": 0, "revision_month": 0, "assessed_day": 29, "assessed_month": 1}
    ]


def test_a_patient_with_no_visit_keeps_her_operation_and_gets_no_visit_number():
    register("R1", surgery_date=date(2020, 1, 1))
    operate("R1", "mastectomy", date(2020, 1, 11))
    (row,) = rows(coded=True)
    assert (row["mastectomy_day"], "visit" in row) == (10, False)


def test_the_day_columns_come_before_variables_which_come_only_if_asked():
    variable("Age")
    assess(patient_age=61)
    last = ("scar_de", "bcct_core_grade", "study", "centre", *day_columns.LABELS)
    assert table(coded=True).headers[-17:] == last
    assert table(coded=True, variables=True).headers[-18:] == (*last, "patient_age")
    assert rows(coded=True, variables=True)[0]["patient_age"] == 61


def shown(patients=None):
    made = exporting.export(actor=ACTOR, patients=patients or Patient.objects.all(), coded=True)
    return {row[made.headers.index("shared_label")] for row in made.rows} - {None}


def test_a_label_is_shown_once_five_exported_patients_have_it():
    for number in range(4):
        assess(f"P{number}", visit="year 1")
        assess(f"P{number}", visit="year 1", assessed_on=None)
    withdraw(assess("Withdrawn", visit="year 1"))
    assert shown() == set()
    assess("P4", visit="year 1")
    assert shown() == {"year 1"}
    assert shown(Patient.objects.exclude(identifier="P0")) == set()


def test_a_label_that_holds_a_date_is_never_shown_and_one_before_surgery_always_is():
    dated = ["14/03/2024", "2024-03-14", "Clinic 14.3.24", "March 2024", "Review 14 Mar", "45365"]
    plain = ["6-12 months", "1.5 years", "6/12", "month 6", "day 1095", "Marker check", "year 10"]
    for number in range(5):
        for label in (*dated, *plain):
            assess(f"P{number}", visit=label)
    assess("P0", visit="Pre-op")
    assess("P0", visit="Pre-op revision")
    assert shown() == {*plain, "Pre-op"}


def everything_in(data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    return b"".join(archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("layout", exporting.LAYOUTS)
@pytest.mark.parametrize("format", exporting.FORMATS)
def test_no_coded_file_or_codebook_holds_a_date_a_note_a_name_or_a_rare_label(format, layout):
    variable("Job", categories=["Pilot", "Nurse"])
    private = {"notes": "Sister", "surgeon": "Silva", "operator": "Costa", "visit": "recall"}
    private["patient_job"] = "Pilot"
    dates = {"assessed_on": date(2013, 5, 1), "surgery_date": date(2011, 2, 3)}
    assess("H-1234", lbc=None, landmarks=FIVE_POINTS, **dates, **private)
    secrets = [b"H-1234", *(each.encode() for each in private.values())]

    def found(coded):
        choices = {"coded": coded, "rows": layout, "landmarks": layout == "assessment"}
        made = table(format=format, **choices)
        exporting.write_codebook(codebook := io.BytesIO(), made, as_workbook=False)
        data = everything_in(content(format, **choices)) + codebook.getvalue()
        has_date = any(each.kind is Kind.DATE for each in made.columns)
        has_date |= b"2013-05" in data or b"2011-02" in data
        return [each for each in secrets if each in data], has_date

    assert found(coded=True) == ([], False)
    seen, has_date = found(coded=False)
    assert has_date
    assert {b"H-1234", b"recall", b"Pilot"} <= set(seen)
