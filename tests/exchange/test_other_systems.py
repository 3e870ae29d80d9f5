"""The example of each kind of file that other systems save, against its known result."""

import csv
from collections import Counter

import pytest
from django.core.management import CommandError

from bcct_app.clinical.measures import MEASURES
from bcct_app.exchange import uploads
from bcct_app.patients.models import Assessment, Operation, Patient
from tests.exchange.files import command, stored, text
from tests.exchange.pages import submit, upload, work

pytestmark = pytest.mark.django_db

WORDS = ["Bom=good", "Razoável=fair", "Mau=poor", "Esq=left", "Dta=right"]
CODES = [f"{code}=missing" for code in ("-99", "-95", "Missing (not done)", "01-01-2999")]
OPTIONS = {
    **dict.fromkeys(["wide-suffixes.csv", "wide-merged-header.xlsx", "short-rows.csv"], ()),
    **dict.fromkeys(["old-excel.xls", "libreoffice.ods", "spss.sav", "stata.dta"], ()),
    **dict.fromkeys(["strict.xlsx", "odd-styles.xlsx"], ()),
    "own-words.csv": [f"--value={each}" for each in WORDS],
    "edc-missing-codes.csv": [f"--value={each}" for each in CODES],
    "central-european.csv": ("--encoding", "cp1250"),
}


@pytest.fixture
def folder(reference_dir):
    return reference_dir / "imports/other-systems"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", OPTIONS)
def test_each_file_stores_the_three_expected_assessments(folder, name):
    expected = [
        (row["patient_id"], row["visit"], *(float(row[each]) for each in ("lbc", "scar", "colour")))
        for row in rows_of(folder / "expected.csv")
    ]
    scored = command("score", folder / name, *OPTIONS[name])
    assert [row["predicted_grade"] for row in scored.rows] == ["good", "fair", "poor"]
    output = command("import_assessments", folder / name, *OPTIONS[name])
    assert output.out == "3 new, 0 unchanged, 0 changed\n"
    names = ("patient_id", "visit", "lbc", "scar", "colour")
    assert sorted(tuple(each[name] for name in names) for each in stored()) == expected
    assert Counter(each["predicted"] for each in stored()) == {"good": 1, "fair": 1, "poor": 1}


@pytest.mark.parametrize(
    ("name", "pairs"), [("own-words.csv", WORDS), ("edc-missing-codes.csv", CODES)]
)
def test_without_its_options_a_file_lists_its_own_values_once(folder, name, pairs):
    with pytest.raises(CommandError) as refusal:
        command("import_assessments", folder / name)
    heading = str(refusal.value).splitlines()[0]
    assert "--value" in heading
    for pair in pairs:
        assert heading.count(f"“{pair.rpartition('=')[0]}”") == 1


def test_central_european_names_are_right_with_the_option_and_quoted_without(folder):
    warned = command("import_assessments", folder / "central-european.csv", "--dry-run").err
    assert "“Wiœniewska”" in warned
    assert "--encoding" in warned
    command("import_assessments", folder / "central-european.csv", "--encoding", "cp1250")
    assert {each["surgeon"] for each in stored()} == {"Wiśniewska", "Dvořák"}


def test_a_roster_stores_three_patients_and_a_mastectomy(folder):
    assert command("import_assessments", folder / "roster.csv").out.startswith("3 new")
    assert (Patient.objects.count(), Assessment.objects.count()) == (3, 0)
    assert Operation.objects.get().patient.identifier == "015"


def test_bcct_cores_export_gives_measures_both_grades_and_the_author(folder):
    path = folder / "bcct-core-export.csv"
    with pytest.raises(CommandError, match="Image Filename=patient_id"):
        command("import_assessments", path)
    command("import_assessments", path, "--column", "Image Filename=patient_id")
    second = stored()[1]
    assert second["patient_id"] == "Photos/Patient_012/2022-04-23/012_1.jpg"
    assert (second["grade"], second["bcct_core_grade"]) == ("poor", "fair")
    assert (second["operator"], second["lbc"], second["cemdlab"]) == ("AB", 4.9, 0.14)
    assert len(second.keys() & MEASURES.keys()) == 22


@pytest.mark.parametrize(
    ("name", "fault"),
    [("uncalculated.xlsx", r"Row 2, .*formula"), ("ditto.csv", r"Row 3, patient_id.*ditto")],
)
def test_a_placeholder_is_a_fault(folder, name, fault):
    with pytest.raises(CommandError, match=fault):
        command("import_assessments", folder / name)


def test_a_percent_sign_that_is_only_text_leaves_the_number_alone(folder):
    command("import_assessments", folder / "literal-percent.xlsx")
    (found,) = stored()
    assert (found["plbc"], found["pbce"], found["predicted"]) == (0.008, 0.12, "excellent")


def test_two_redcap_repeats_are_kept_apart(folder):
    command("import_assessments", folder / "redcap-repeats.csv")
    found = [(each["visit"], each.get("lbc"), each.get("scar")) for each in stored()]
    assert found == [("followup", 4.9, None), ("followup repeat 2", None, 0)]


@pytest.mark.parametrize(
    ("name", "warning"),
    [("one-stray-zero.csv", "--score-scale 1-4"), ("hidden-column.xlsx", "a hidden column")],
)
@pytest.mark.parametrize("program", ["score", "import_assessments"])
def test_a_doubtful_reading_is_warned_of(folder, program, name, warning):
    assert warning in command(program, folder / name).err


@pytest.mark.parametrize(
    ("cohort", "counts"), [("porto", (904, 0, 0)), ("second-cohort", (941, 2, 941))]
)
def test_each_cohort_imports_from_the_page(clinician, reference_dir, cohort, counts):
    page = upload(
        clinician, content=(reference_dir / f"data/{cohort}/assessments.csv").read_bytes()
    )
    run = submit(page, confirm=1, skip_faults="on").context["run"]
    with_peer_grade = Assessment.objects.exclude(bcct_core_grade="").count()
    assert (Assessment.objects.count(), run.left_out, with_peer_grade) == counts


def test_portos_raw_database_gives_its_measures_from_its_landmarks(clinician, reference_dir):
    """The database is rebuilt from the three tables that were made from it."""
    names = ("assessments", "bcct_core_grades", "landmarks")
    measures, grades, points = (rows_of(reference_dir / f"data/porto/{n}.csv") for n in names)
    lines = []
    for measured, graded, marked in zip(measures, grades, points, strict=True):
        number = ["excellent", "good", "fair", "poor"].index(graded["bcct_core_grade"]) + 1
        lines.append(";".join([*[*measured.values()][2:32], str(number), *[*marked.values()][2:]]))
    assert len(text(*lines)) > uploads.LARGE_BYTES

    url = upload(clinician, *lines).request["PATH_INFO"]
    work()
    submit(clinician.get(url), id_prefix="OLD-")
    work()
    submit(clinician.get(url), confirm=1)
    work()
    found = stored()
    assert [each["patient_id"] for each in found] == [f"OLD-{n:04}" for n in range(1, 905)]
    for each, measured, graded, marked in zip(found, measures, grades, points, strict=True):
        assert each["lbc"] == pytest.approx(float(measured["LBC"]), abs=0.01)
        assert each["semdlab"] == float(measured["sEMDLab"])
        assert each["bcct_core_grade"] == graded["bcct_core_grade"]
        assert each["landmarks"]["notch"] == [float(marked["notch_x"]), float(marked["notch_y"])]
        assert "grade" not in each
