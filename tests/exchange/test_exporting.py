import csv
import io
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bcct_app.audit.models import Event
from bcct_app.exchange.exporting import FORMATS
from bcct_app.patients.actions.assessments import withdraw_assessment
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.fields import filled
from bcct_app.patients.models import Patient, Source, Term, Variable
from tests.clinical.markings import FIVE_POINTS
from tests.exchange import exports
from tests.exchange.files import command, load, plan, stored, text, values
from tests.factories import ACTOR, assess, register, variable

pytestmark = pytest.mark.django_db

AWKWARD = [
    *("=see letter", "'=quoted", "+1", "-", "@home", "NA", "'NA", "n/a", "Total", "'", '="7"'),
    *(
        "0007",
        "1E+10",
        "#REF!",
        "a,b;c",
        'say "no"',
        "Ödem 😀",
        "patient_id",
        "two words",
        "_x0041_",
    ),
]
names = st.sampled_from(AWKWARD) | st.text("'=-\"; ,aNA07.", min_size=1, max_size=5).filter(
    str.strip
)
assessments = st.fixed_dictionaries(
    {"patient_id": names},
    optional={
        "assessed_on": st.none() | st.dates(date(1990, 1, 1), date(2024, 1, 1)),
        "visit": names,
        "operator": names,
        "surgeon": names,
        "notes": names | st.text('a ,"\n\r\t=', max_size=8),
        "lbc": st.floats(0, 25),
        "bad": st.floats(0, 1000),
        "scar": st.floats(1, 3),
        "grade": st.sampled_from(["good", "poor"]),
        "treated_side": st.sampled_from(["left", "both"]),
        "source": st.sampled_from([Source.IMPORT, Source.CLINICIAN]),
    },
)


def on_one_database_if_slow(kind):
    """An SPSS or Stata file is read by a new process, and then stored as any other file is."""
    return pytest.param(kind, marks=pytest.mark.one_database) if kind in ("sav", "dta") else kind


@pytest.mark.parametrize("kind", [on_one_database_if_slow(kind) for kind in FORMATS])
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(st.lists(assessments, min_size=1, max_size=3, unique_by=lambda a: a["patient_id"].strip()))
@example([{"patient_id": each, "operator": each, "notes": each} for each in AWKWARD])
@example([{"patient_id": "A", "lbc": 0.1 + 0.2, "notes": 'a 5" scar \n"b" \rc\n\nd'}])
def test_an_export_imports_back_unchanged_and_rebuilds_the_records(kind, cohort):
    with transaction.atomic():
        for each in cohort:
            # Her treatment comes second, since a clinician cannot grade a visit that gets no grade.
            assess(**each | {"treated_side": ""})
            register(each["patient_id"], treated_side=each.get("treated_side", ""))
        before, content = stored(), exports.content(kind)
        again = plan(content)
        assert (again.remarks.faults, again.unchanged, again.has_work) == ([], len(cohort), False)
        Patient.objects.all().delete()
        load(content)
        assert stored() == before
        transaction.set_rollback(True)


@pytest.mark.parametrize("kind", FORMATS)
def test_rosters_variables_landmarks_and_unmeasured_visits_import_back_too(kind):
    variable("Tumour size", unit="mm")
    variable("Fibrosis", "visit", categories=["None", "Unknown", "1", "=2", "Razoável"])
    register("Enrolled", arm="Boost", surgery_date=date(2020, 1, 2), patient_tumour_size=0.1 + 0.2)
    exports.operate("Enrolled", "mastectomy", date(2021, 3, 4))
    exports.unmeasured_visit(register("Photographed"), label="year 1")
    assess("Marked", lbc=None, landmarks=FIVE_POINTS, bcct_core_grade="poor", notes="😀" * 2000)
    for number, category in enumerate(Variable.objects.last().categories):
        assess(f"P{number}", visit_fibrosis=category, patient_tumour_size=-number)
    before, content = exports.rows(landmarks=True), exports.content(kind, landmarks=True)
    again = plan(content)
    assert (again.remarks.faults, again.has_work) == ([], False)
    Patient.objects.all().delete()
    load(content)
    assert exports.rows(landmarks=True) == before


def test_another_installation_never_grades_a_coded_visit_after_a_mastectomy(tmp_path):
    assess(assessed_on=date(2023, 1, 1))
    patient = assess(assessed_on=date(2024, 1, 1)).visit.patient
    add_operation(actor=ACTOR, patient=patient, procedure="mastectomy", date=date(2023, 6, 1))
    (path := tmp_path / "export.csv").write_text(command("export_assessments", "--coded").out)
    Patient.objects.all().delete()
    command("import_assessments", path)
    assert ["predicted" in each for each in stored()] == [True, False]


def test_a_coded_file_without_day_columns_is_refused_for_a_visit_after_a_mastectomy(tmp_path):
    (path := tmp_path / "export.csv").write_bytes(
        text(
            "patient_id,visit,lbc,scar,colour,length_unit,score_scale,standing,predicted_grade",
            "P-1,visit 1,1.2,1,1,cm,0-3,standard,good",
            "P-1,visit 2,1.2,1,1,cm,0-3,mastectomy,",
        )
    )
    scored = command("score", path)
    assert [row["predicted_grade"] for row in scored.rows] == ["good", ""]
    assert "Row 3: No grade. This visit was after a mastectomy" in scored.err
    with pytest.raises(CommandError, match=r"Row 3, standing “mastectomy”.*would be graded"):
        command("import_assessments", path)
    assert not Patient.objects.exists()
    forced = command("import_assessments", path, "--column", "standing=ignore")
    assert "after a mastectomy may be given a grade" in forced.err


def test_a_visit_after_a_mastectomy_imports_once_the_operation_is_on_record():
    content = text("id,date,lbc,standing", "P1,2023-01-01,1.5,early", "P1,2024-01-01,2,mastectomy")
    assert "Row 2: This visit was under 12 months" in "".join(plan(content).remarks.warnings)
    load(content, skip_faults=True)
    add_operation(
        actor=ACTOR, patient=Patient.objects.get(), procedure="mastectomy", date=date(2023, 6, 1)
    )
    load(content)
    assert ["predicted" in each for each in stored()] == [True, False]


def test_text_stays_text_in_a_spreadsheet():
    assess("0007", notes="=see letter")
    header, row = openpyxl.load_workbook(io.BytesIO(exports.content("xlsx"))).active.rows
    cells = {
        name.value: (cell.value, cell.data_type) for name, cell in zip(header, row, strict=True)
    }
    assert (cells["notes"], cells["patient_id"]) == (("=see letter", "s"), ("0007", "s"))
    assert (cells["lbc"], cells["assessed_on"][1]) == ((1.2, "n"), "d")
    assert command("export_assessments").rows[0]["notes"] == "'=see letter"


def test_the_export_has_both_grades_and_no_withdrawn_assessment():
    assess(grade="fair")
    withdraw_assessment(actor=ACTOR, assessment=assess("P2"), revision=1, reason="Slip")
    row, withdrawn = command("export_assessments").rows
    assert filled(withdrawn) == {"patient_id": "P2", "length_unit": "cm", "score_scale": "0-3"}
    expected = {"grade": "fair", "predicted_grade": "good", "score": "1.706"}
    assert row.items() >= {**expected, "model": "published-rule"}.items()
    assert Event.objects.get(action="assessments.exported").detail.after["assessments"] == 1


def test_a_coded_export_names_no_one_and_numbers_the_visits():
    private = {"notes": "Her sister", "surgeon": "Silva", "operator": "Costa"}
    assess("H-1234", assessed_on=date(2024, 5, 1), lbc=2, visit="recall", **private)
    assess("H-1234", assessed_on=date(2023, 5, 1), lbc=1, surgery_date=date(2021, 2, 3))
    assess("H-1234", assessed_on=date(2023, 5, 1), lbc=1.5, operator="Costa")
    output = command("export_assessments", "--coded")
    for secret in ("H-1234", "2024-", "2023-", "2021-", "recall", *private.values()):
        assert secret not in output.out
    rows = values(output.out.encode())
    assert [(row["visit"], row["lbc"]) for row in rows] == [
        ("visit 1", 1),
        ("visit 1", 1.5),
        ("visit 2", 2),
    ]
    assert len({row["patient_id"] for row in rows}) == 1
    assert command("export_assessments", "--coded") == output


def test_a_data_manager_exports_the_filtered_list(data_manager, clinician):
    assess("P1", surgeon="Gonçalves")
    assess("P2")
    query = f"?surgeon={Term.objects.get().public_id}"
    assert f"/export/{query}" in data_manager.get(f"/patients/{query}&page=1").text
    assert "of the 1 patient that" in data_manager.get(f"/export/{query}").text
    content = data_manager.post(f"/export/{query}", {"format": "csv"}).getvalue()
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (row["patient_id"], row["surgeon"]) == ("P1", "Gonçalves")

    assert "/export/" not in clinician.get("/patients/").text
    assert clinician.post("/export/", {"format": "csv"}).status_code == 403


def test_the_template_once_filled_in_raises_no_question(clinician):
    book = openpyxl.load_workbook(io.BytesIO(clinician.get("/imports/template/").getvalue()))
    typed = {"patient_id": "0007", "lbc": 13, "scar": 1, "colour": 2}
    for header in book.active[1]:
        if header.value in typed:
            book.active.cell(2, header.column, typed[header.value])
    book.save(file := io.BytesIO())
    assert values(file.getvalue()) == [typed]
