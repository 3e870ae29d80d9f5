"""Any table gives back the same cells from every format, and damage gives only a refusal."""

import random
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bcct_app.tables import Unreadable, read_table, unpacked_size
from tests.exchange.files import values
from tests.tables.files import Padded, cells_of, dta, ods, sav, xls, xlsx

GRADES = {4: "Excellent", 3: "Good", 2: "Fair", 1: "Poor"}
HEADERS = ["patient_id", "assessed_on", "lbc", "grade", "notes"]
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)

words = st.text("aZ09 ,;\"'<&\néŁ王م😀", min_size=1, max_size=12).map(lambda each: f"x{each}x")
days = st.dates(date(1950, 1, 1), date(2024, 12, 31))
cohorts = st.lists(
    st.fixed_dictionaries(
        {
            "patient_id": st.integers(0, 10**7),
            "assessed_on": st.dates(date(2001, 1, 1), date(2024, 12, 31)),
            "lbc": st.none() | st.decimals(0, 3, places=3).map(float),
            "grade": st.sampled_from(list(GRADES)),
            "notes": words,
        }
    ),
    min_size=1,
    max_size=5,
    unique_by=lambda patient: patient["patient_id"],
)
any_cell = st.one_of(
    st.none(),
    words,
    days,
    st.integers(-(10**15) + 1, 10**15 - 1),
    st.decimals(-1000, 1000, places=3).map(float).filter(lambda each: each % 1),
    st.builds(Padded, st.integers(0, 10**9), st.integers(2, 12)),
)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
@seeded
@given(st.lists(st.lists(any_cell, min_size=3, max_size=3), min_size=1, max_size=4))
def test_a_workbooks_cells_come_back_as_they_look(write, rows):
    content = write(["id", "a", "b", "c"], *[["P", *row] for row in rows])
    looks = [["P", *("" if cell is None else str(cell) for cell in row)] for row in rows]
    assert cells_of(content) == looks


def saved(cohort, form):
    columns = {name: [patient[name] for patient in cohort] for name in HEADERS}
    columns["lbc"] = np.array(columns["lbc"], float)
    if form in ("sav", "zsav"):
        columns["lbc"] = np.nan_to_num(columns["lbc"], nan=99)
        return sav(
            columns,
            compress=form == "zsav",
            variable_format={"patient_id": "N4"},
            variable_value_labels={"grade": GRADES, "lbc": {99: "Lost"}},
            missing_ranges={"lbc": [99]},
        )
    if form == "dta":
        columns["lbc"] = np.float32(columns["lbc"])
        columns["assessed_on"] = pd.to_datetime(columns["assessed_on"])
        content = dta(columns, convert_dates={"assessed_on": "td"}, value_labels={"grade": GRADES})
        return content.replace(b"%12.0g\0", b"%04.0f\0", 1)
    rows = []
    for patient in cohort:
        shown = {"patient_id": Padded(patient["patient_id"], 4), "grade": GRADES[patient["grade"]]}
        rows.append([(patient | shown)[name] for name in HEADERS])
    return {"xlsx": xlsx, "xls": xls, "ods": ods}[form](HEADERS, *rows)


@pytest.mark.django_db
@pytest.mark.parametrize("form", ["xls", "ods", "sav", "zsav", "dta"])
@seeded
@given(cohorts)
def test_a_cohort_is_read_back_exactly(form, cohort):
    expected = []
    for patient in cohort:
        row = {name: value for name, value in patient.items() if value is not None}
        row |= {"patient_id": f"{row['patient_id']:04}", "grade": GRADES[row["grade"]].lower()}
        expected.append(row)
    assert values(saved(cohort, form), length_unit="cm") == expected


COHORT = [
    {"patient_id": each, "assessed_on": date(2024, 1, 2), "lbc": 1.2, "grade": 3, "notes": "é"}
    for each in range(30)
]


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods", "sav", "zsav", "dta"])
def test_a_file_that_is_cut_short_never_passes_for_a_shorter_table(form):
    content = saved(COHORT, form)
    whole = cells_of(content)
    for length in range(16, len(content), len(content) // 60):
        with suppress(Unreadable):
            assert cells_of(content[:length]) == whole
    with pytest.raises(Unreadable, match="damaged or incomplete"):
        read_table(content[: len(content) // 2])


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods"])
def test_damage_anywhere_in_a_workbook_gives_a_table_or_a_refusal(form):
    content, chance = saved(COHORT, form), random.Random(0)
    for _ in range(60):
        damaged = bytearray(content)
        for place in chance.sample(range(len(content)), 4):
            damaged[place] = chance.choice([0, 1, 127, 255])
        with suppress(Unreadable):
            assert unpacked_size(bytes(damaged)) > 0
            assert len(read_table(bytes(damaged))) > 0
