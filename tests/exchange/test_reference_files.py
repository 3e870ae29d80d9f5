"""The example of each kind of file that clinics save, against its known result."""

import csv
from collections import Counter
from datetime import date

import pytest
from django.core.management import CommandError

from bcct_app.audit.models import Event
from bcct_app.patients.models import Assessment, Patient, Visit
from tests.exchange.files import command, stored

pytestmark = pytest.mark.django_db

ANSWERS = {
    "dates-either-way.csv": ("--date-order", "dmy"),
    "millimetres-unmarked.csv": ("--length-unit", "mm"),
    "scores-1-to-4.csv": ("--score-scale", "1-4"),
    "grades-as-numbers.csv": ("--grade-coding", "4=excellent"),
}
# Each readable file, with the fields of the clean one that it does not have.
LACKING = {
    "clean.csv": (),
    "excel-europe.csv": (),
    "excel-utf8-bom.csv": (),
    "words-utf16.txt": ("bra", "unr", "notes"),
    "redcap.csv": ("grade", "notes"),
    "audit-workbook.xlsx": ("notes",),
    "missing-codes.csv": (),
    **dict.fromkeys(ANSWERS, ()),
}
ROWS = {"words-utf16.txt": 6, "dates-either-way.csv": 6}


@pytest.fixture
def folder(reference_dir):
    return reference_dir / "imports"


def by_patient(path):
    with path.open(encoding="utf-8") as file:
        return {row["patient_id"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", LACKING)
def test_each_file_gets_the_expected_scores_and_grades(folder, name):
    expected = by_patient(folder / "expected.csv")
    rows = command("score", folder / name, *ANSWERS.get(name, ())).rows
    assert len(rows) == ROWS.get(name, 12)
    for row in rows:
        assert float(row["score"]) == float(expected[row["patient_id"]]["score"])
        assert row["predicted_grade"] == expected[row["patient_id"]]["predicted_grade"]
    assert not Patient.objects.exists()


@pytest.mark.parametrize("name", LACKING)
def test_each_file_stores_the_values_of_the_clean_one(folder, name):
    clean, expected = by_patient(folder / "clean.csv"), by_patient(folder / "expected.csv")
    output = command("import_assessments", folder / name, *ANSWERS.get(name, ()))
    assert output.out == f"{ROWS.get(name, 12)} new, 0 unchanged, 0 changed\n"
    for place, found in enumerate(stored()):
        row = clean[found["patient_id"]]
        wanted = row | {name: float(row[name]) for name in ("lbc", "bra", "unr", "scar", "colour")}
        wanted["assessed_on"] = date.fromisoformat(row["assessed_on"])
        wanted["predicted"] = expected[row["patient_id"]]["predicted_grade"]
        lacking = (*LACKING[name], *["bra"] * (name == "missing-codes.csv" and place < 7))
        wanted = {key: value for key, value in wanted.items() if value != "" and key not in lacking}
        wanted |= {"visit": "year_1"} if name == "redcap.csv" else {"source": "import"}
        assert found == wanted


@pytest.mark.parametrize("name", ANSWERS)
def test_an_ambiguous_file_is_refused_with_the_option_that_answers_it(folder, name):
    with pytest.raises(CommandError, match=" ".join(ANSWERS[name])):
        command("import_assessments", folder / name)
    assert not Patient.objects.exists()


def test_score_asks_only_what_changes_a_grade(folder):
    for name in ("dates-either-way.csv", "grades-as-numbers.csv"):
        assert command("score", folder / name) == command("score", folder / name, *ANSWERS[name])
    for name in ("millimetres-unmarked.csv", "scores-1-to-4.csv"):
        with pytest.raises(CommandError, match=ANSWERS[name][0]):
            command("score", folder / name)


@pytest.mark.parametrize("program", ["score", "import_assessments"])
@pytest.mark.parametrize(
    ("name", "places"),
    [
        (
            "bad-cells.csv",
            [
                "Row 4, lbc “99”",
                "Row 6, lbc “-0.9”",
                "Row 10, scar “1.7.5”",
                "Row 11, assessed_on “2025-02-30”",
                "Row 12, patient_id",
            ],
        ),
        ("conflicting-rows.csv", ["Row 3, lbc “1.2”", "Row 14, lbc “3.2”"]),
    ],
)
def test_every_fault_is_listed_and_nothing_is_stored(folder, program, name, places):
    with pytest.raises(CommandError) as refusal:
        command(program, folder / name)
    assert [line.partition(":")[0] for line in str(refusal.value).splitlines()[1:]] == places
    assert not Patient.objects.exists()


def test_the_porto_cohort_is_imported_once_however_often_it_is_sent(reference_dir):
    path = reference_dir / "data/porto/assessments.csv"
    first = command("import_assessments", path)
    assert first.out == "904 new, 0 unchanged, 0 changed\n"
    assert "reversed" not in first.err
    grades = Counter(Visit.objects.values_list("grade", flat=True))
    assert grades == {"excellent": 14, "good": 64, "fair": 24, "poor": 11}
    one = Assessment.objects.get(visit__patient__identifier="PT001", operator="op1")
    assert len(one.measures) == 30

    events = Event.objects.count()
    assert command("import_assessments", path).out == "0 new, 904 unchanged, 0 changed\n"
    assert Event.objects.count() == events
    assert len(command("export_assessments").rows) == 904
