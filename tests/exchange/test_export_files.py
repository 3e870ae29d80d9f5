"""An export's formats and codebook, from the command and from the page."""

import csv
import io
import stat
from datetime import date

import openpyxl
import pandas
import pyreadstat
import pytest
from django.core.management import CommandError, call_command

from bcct_app.audit.models import Event
from bcct_app.exchange import exporting
from bcct_app.exchange.exporting import records
from tests.clinical.markings import FIVE_POINTS
from tests.exchange.exports import content, frame, table
from tests.exchange.files import command, reading
from tests.factories import assess, register, variable

pytestmark = pytest.mark.django_db


def audited():
    return [each.detail.after for each in Event.objects.filter(action="assessments.exported")]


@pytest.mark.parametrize("format", ["sav", "dta"])
def test_a_labelled_file_has_units_codes_dates_and_identifiers_as_text(format):
    variable("Fibrosis", "visit", categories=["None", "Marked"])
    variable("Tumour size", unit="mm")
    assess("0007", grade="fair", treated_side="right", visit_fibrosis="Marked", lbc=0.1 + 0.2)
    register("0008")
    read = {"sav": pyreadstat.read_sav, "dta": pyreadstat.read_dta}[format]
    data, about = read(io.BytesIO(content(format)))

    expected = {"patient_id": "0007", "assessed_on": date(2024, 3, 14), "lbc": 0.1 + 0.2}
    expected |= {"grade": 3, "treated_side": 2, "standing": 1, "visit_fibrosis": 2}
    assert data.loc[0, list(expected)].to_dict() == expected
    assert data.loc[1, list(expected)[1:]].isna().all()
    grades = {1: "excellent", 2: "good", 3: "fair", 4: "poor"}
    for name in ("grade", "predicted_grade", "patient_opinion", "bcct_core_grade"):
        assert about.variable_value_labels[name] == grades
    assert about.variable_value_labels["visit_fibrosis"] == {1: "None", 2: "Marked"}
    assert about.column_names_to_labels["lbc"] == "Lower breast contour (cm)"
    assert about.column_names_to_labels["patient_tumour_size"] == "Tumour size (mm)"


@pytest.mark.parametrize("patients", [0, 1])
@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize("layout", exporting.LAYOUTS)
@pytest.mark.parametrize("format", exporting.FORMATS)
def test_every_format_and_layout_opens_with_or_without_patients(format, layout, coded, patients):
    for _ in range(patients):
        assess(visit="術後1年", grade="good")
    read = frame(format, content(format, rows=layout, coded=coded))
    assert tuple(read.columns) == table(format=format, rows=layout, coded=coded).headers
    assert len(read) == patients


def test_the_codebook_has_every_column_and_the_codes_of_its_format(tmp_path):
    variable("Fibrosis", "visit", categories=["None", "Marked"])
    assess(lbc=None, landmarks=FIVE_POINTS)
    data, book = tmp_path / "trial.dta", tmp_path / "codebook.csv"
    command("export_assessments", "--output", data, "--codebook", book, "--landmarks")
    entries = {row["Name"]: row for row in csv.DictReader(io.StringIO(book.read_text()))}
    assert list(entries) == list(pandas.read_stata(data).columns)
    assert all(row["Label"] and row["Type"] for row in entries.values())
    assert entries["grade"]["Codes"] == "1 = excellent; 2 = good; 3 = fair; 4 = poor"
    assert (entries["bad"]["Unit"], entries["assessed_on"]["Type"]) == ("cm²", "calendar date")

    printed = command("export_assessments", "--rows=visit", "--codebook", tmp_path / "book.xlsx")
    _, *lines = openpyxl.load_workbook(tmp_path / "book.xlsx").active.values
    entries = {line[0]: line for line in lines}
    assert list(entries) == list(printed.rows[0])
    assert entries["visit_fibrosis"][4] == "None; Marked"
    assert "The mean of" in entries["lbc"][5]


@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize("layout", exporting.LAYOUTS)
def test_a_workbook_has_its_codebook_and_an_import_does_not_ask_which_sheet(layout, coded):
    variable("Fibrosis", "visit", categories=["Good", "Poor"])
    assess(visit="year 1", grade="good", visit_fibrosis="Poor")
    data = content("xlsx", rows=layout, coded=coded)
    book = openpyxl.load_workbook(io.BytesIO(data))
    _, *lines = book["Codebook"].values
    assert tuple(line[0] for line in lines) == next(book["Assessments"].values)
    assert [row.values["lbc"] for row in reading(data).rows] == [1.2]


@pytest.mark.parametrize("format", exporting.FORMATS)
def test_the_suffix_decides_the_format_and_only_the_owner_can_read_the_file(format, tmp_path):
    assess("Ödem")
    (path := tmp_path / f"trial.{format.upper()}").write_text("An earlier export")
    assert command("export_assessments", "--output", path).out == ""
    assert list(frame(format, path.read_bytes()).patient_id) == ["Ödem"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_the_format_outranks_the_suffix_and_the_choices_are_audited(tmp_path):
    variable("Age")
    assess()
    register("P2")
    choices = ("--format=dta", "--rows=visit", "--coded", "--variables", "--model=porto-lbc-1")
    command("export_assessments", "--output", tmp_path / "trial.dat", *choices)
    assert "patient_age" in pandas.read_stata(tmp_path / "trial.dat")
    assert audited() == [
        {"patients": 2, "assessments": 1, "format": "dta", "rows": "visit", "coded": True}
        | {"landmarks": False, "variables": True, "model": "porto-lbc-1"}
    ]


def test_an_export_that_fails_halfway_leaves_the_earlier_file_and_nothing_else(
    tmp_path, monkeypatch
):
    assess("P1")
    assess("P2")
    whole = records.Records.of

    def fills_the_disk(self, keys):
        yield next(whole(self, keys))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(records.Records, "of", fills_the_disk)
    (path := tmp_path / "trial.csv").write_text("An earlier export")
    with pytest.raises(CommandError, match=r"Cannot write .*trial\.csv: No space left"):
        command("export_assessments", "--output", path, "--codebook", tmp_path / "book.csv")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "An earlier export")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--output=trial.xls", "End its name in .csv, .xlsx, .sav or .dta"),
        ("--output=nowhere/trial.csv", "Choose a folder that exists"),
        ("--output=.", "not an ordinary file"),
        ("--output=a.csv --codebook=./a.csv", "would replace the export"),
        ("--output=a.sav --codebook=book.pdf", "has to end in .csv or .xlsx"),
        ("--output=a.sav --rows=patient --landmarks", "cannot be averaged"),
    ],
)
def test_a_refused_command_writes_and_audits_nothing(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=message):
        command("export_assessments", *options.split())
    assert (list(tmp_path.iterdir()), audited()) == ([], [])


@pytest.mark.parametrize("format", ["xlsx", "sav", "dta"])
def test_a_binary_format_goes_down_a_pipe_but_never_to_a_terminal(format):
    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    assess()
    pipe, terminal = io.TextIOWrapper(io.BytesIO()), Terminal(io.BytesIO())
    call_command("export_assessments", format=format, stdout=pipe)
    assert list(frame(format, pipe.buffer.getvalue()).patient_id) == ["P1"]
    with pytest.raises(CommandError, match="--output FILE"):
        call_command("export_assessments", format=format, stdout=terminal)
    assert terminal.buffer.getvalue() == b""


def test_the_page_gives_a_file_and_its_codebook_for_the_same_choices(data_manager):
    assess(visit="year 1")
    choices = {"format": "sav", "rows": "patient"}
    data = data_manager.post("/export/", choices)
    book = data_manager.post("/export/", choices | {"codebook": "1"})
    assert data.filename.endswith(".sav")
    assert book.filename.startswith("assessments-codebook")
    _, *lines = openpyxl.load_workbook(io.BytesIO(book.getvalue())).active.values
    assert [line[0] for line in lines] == list(frame("sav", data.getvalue()).columns)
    assert "lbc_year_1" in [line[0] for line in lines]
    assert len(audited()) == Event.objects.filter(action="codebook.exported").count() == 1


def test_the_page_shows_a_refusal_and_keeps_the_choices(data_manager):
    page = data_manager.post("/export/", {"format": "dta", "rows": "visit", "landmarks": "on"})
    assert "Landmarks cannot be averaged" in page.text
    assert page.context["form"]["format"].value() == "dta"


def test_the_page_asks_about_variables_only_once_the_unit_has_some(data_manager):
    assert "own variables" not in data_manager.get("/export/").text
    variable("Age")
    assert "own variables" in data_manager.get("/export/").text
    for choices, is_kept in (({}, False), ({"variables": "on"}, True)):
        file = data_manager.post("/export/", {"format": "csv", "coded": "on", **choices})
        assert (b"patient_age" in file.getvalue()) is is_kept
