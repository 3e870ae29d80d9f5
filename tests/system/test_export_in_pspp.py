"""GNU PSPP shares no code with the library that writes our SPSS files."""

import csv
import io
import shutil
import subprocess

import pytest

from bcct_app.tables.labelled import write_sav
from tests.exchange.exports import content, frame
from tests.factories import assess, register
from tests.tables.labelled_sample import COLUMNS, GRADE, ROWS

pytestmark = pytest.mark.skipif(not shutil.which("pspp"), reason="GNU PSPP is not installed")


def in_pspp(folder, data):
    """Its dictionary as PSPP prints it, and its rows with value labels."""
    (folder / "in.sav").write_bytes(data)
    (folder / "read.sps").write_text(
        "GET FILE='in.sav'.\nDISPLAY DICTIONARY.\n"
        "SAVE TRANSLATE /OUTFILE='out.csv' /TYPE=CSV /FIELDNAMES /CELLS=LABELS /REPLACE.\n"
    )
    done = subprocess.run(
        [shutil.which("pspp"), "-O", "format=csv", "read.sps"],
        cwd=folder,
        env={"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "warning" not in (done.stdout + done.stderr).lower()
    with (folder / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = [{n: cell.strip(" ") for n, cell in row.items()} for row in csv.DictReader(file)]
    return done.stdout, rows


def test_pspp_reads_long_unicode_text_dates_codes_and_missing_values(tmp_path):
    write_sav(file := io.BytesIO(), COLUMNS, ROWS)
    dictionary, (first, second, third) = in_pspp(tmp_path, file.getvalue())
    assert list(first.values()) == [
        *(*ROWS[0][:3], "01/01/1950", "", "0.30000000000000004", "bom", ROWS[0][-1])
    ]
    assert (second["patient_id"], second["seen"], second["size"]) == ("מרים", "02/29/2024", "-99")
    assert set(third.values()) == {"3", ""}
    assert f"{GRADE},7,Grade,Ordinal" in dictionary
    assert "房, year 1 (cm²)" in dictionary


def test_pspp_opens_a_file_with_no_rows(tmp_path):
    write_sav(file := io.BytesIO(), COLUMNS, [])
    dictionary, rows = in_pspp(tmp_path, file.getvalue())
    assert (rows, GRADE in dictionary) == ([], True)


@pytest.mark.django_db
@pytest.mark.parametrize(("layout", "suffix"), [("assessment", ""), ("patient", "_year_1")])
def test_pspp_reads_a_whole_export(tmp_path, layout, suffix):
    assess("0007", visit="Year 1", grade="fair", notes="é" * 2000, operator="乳" * 100)
    register("乳" * 100, surgeon="房" * 100)
    dictionary, (assessed, enrolled) = in_pspp(tmp_path, content("sav", rows=layout))
    assert list(assessed) == list(frame("csv", content("csv", rows=layout)).columns)
    expected = {"lbc": "1.2", "grade": "fair", "predicted_grade": "good", "score": "1.706"}
    assert {name: assessed[name + suffix] for name in expected} == expected
    assert (assessed["patient_id"], enrolled["surgeon"]) == ("0007", "房" * 100)
    assert enrolled["lbc" + suffix] == ""
    assert "Lower breast contour" in dictionary
