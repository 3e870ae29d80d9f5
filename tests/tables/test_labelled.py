"""PSPP reads the SPSS files too, in tests/system."""

import io
from datetime import date

import pandas
import pyreadstat
import pytest
from pandas.io.stata import StataReader

from bcct_app.tables.labelled import write_dta, write_sav
from tests.tables.labelled_sample import COLUMNS, GRADE, ROWS

FORMATS = {"sav": (write_sav, pyreadstat.read_sav), "dta": (write_dta, pyreadstat.read_dta)}


def written(write, rows=ROWS):
    write(file := io.BytesIO(), COLUMNS, rows)
    file.seek(0)
    return file


def plain(rows):
    return [[None if pandas.isna(cell) or cell == "" else cell for cell in row] for row in rows]


@pytest.mark.parametrize("format", FORMATS)
def test_every_value_comes_back_whole(format):
    write, read = FORMATS[format]
    frame, about = read(written(write), apply_value_formats=True)
    assert plain(frame.to_numpy()) == plain(ROWS)
    assert about.variable_value_labels == {GRADE: {1: "razoável", 2: "mau", 3: "bom"}}


def test_pandas_reads_a_stata_file_with_its_categories_in_order():
    with StataReader(written(write_dta)) as reader:
        frame, labels = reader.read(), reader.variable_labels()
    assert list(frame[GRADE].cat.categories) == ["razoável", "bom"]
    assert frame.seen[0].date() == date(1950, 1, 1)
    assert (frame.notes[0], frame["size"][0]) == (ROWS[0][1], ROWS[0][5])
    assert labels["never"] == "A date that nobody has"


@pytest.mark.parametrize("format", FORMATS)
def test_a_label_that_is_too_long_keeps_its_visit_and_unit(format):
    write, read = FORMATS[format]
    label = read(written(write))[1].column_names_to_labels["size"]
    assert label.startswith("房房")
    assert label.endswith("房, year 1 (cm²)")


@pytest.mark.parametrize("rows", [ROWS, []], ids=["rows", "no rows"])
@pytest.mark.parametrize(("format", "as_date"), [("sav", "DATE11"), ("dta", "%td")])
def test_a_column_has_its_type_even_if_it_is_empty(format, as_date, rows):
    write, read = FORMATS[format]
    frame, about = read(written(write, rows))
    assert len(frame) == len(rows)
    assert about.original_variable_types["never"] == as_date
    types = about.readstat_variable_types
    assert (types["patient_id"], types["size"], types[GRADE]) == ("string", "double", "double")
