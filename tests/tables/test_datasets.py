"""SPSS and Stata. tests/system has a file that PSPP saves."""

import struct

import numpy as np
import pandas as pd
import pytest

from bcct_app.tables import Unreadable, dataset_reader, encoding_warning, read_table, unpacked_size
from tests.tables.files import cells_of, dta, read, sav

ROW_COUNT = slice(80, 84)  # In the header of an SPSS file.


def stating(count, content):
    changed = bytearray(content)
    changed[ROW_COUNT] = struct.pack("<i", count)
    return bytes(changed)


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_a_stata_file_gives_names_labels_and_cases(version):
    columns = {"id": ["007", "012"], "a": np.float32([1.2, np.nan]), "b": np.int8([4, 7])}
    labels = {"variable_labels": {"a": "LBC (mm)"}, "value_labels": {"b": {4: "Razoável"}}}
    table = read(dta(columns, version, **labels))
    assert (table.headers, table.labels) == (["id", "a", "b"], ["", "LBC (mm)", ""])
    assert list(table) == [(1, ["007", "1.2", "Razoável"]), (2, ["012", "", "7"])]
    assert table.header_row == 0


def test_statas_extended_missing_values_are_empty_even_with_a_label():
    content = dta({"id": ["x"], "a": np.int8([77])}, value_labels={"a": {2_147_483_622: "Refused"}})
    assert cells_of(content.replace(b"x\x4d</data>", b"x\x66</data>")) == [["x", ""]]


@pytest.mark.parametrize(
    ("unit", "text"),
    [("td", "2022-03-14"), ("tc", "2022-03-14 09:30:00"), ("tm", "2022m3"), ("tq", "2022q1")],
)
def test_statas_times_are_not_taken_for_numbers(unit, text):
    content = dta({"a": pd.to_datetime(["2022-03-14 09:30"])}, convert_dates={"a": unit})
    assert cells_of(content) == [[text]]


def test_a_long_identifier_keeps_every_digit():
    assert cells_of(sav({"id": [943476591912345.0]})) == [["943476591912345"]]
    assert cells_of(dta({"id": np.float32([123456792])})) == [["123456792"]]


def test_an_old_stata_file_takes_an_encoding_and_a_new_one_needs_none():
    old = dta({"id": ["Wi?niewska"]}, 114).replace(b"Wi?", "Wiś".encode("cp1250"))
    assert "“Wiœniewska”" in encoding_warning(read(old))
    for content in (old, dta({"id": ["Wiśniewska"]}), sav({"id": ["Wiśniewska"]})):
        assert cells_of(content, encoding="cp1250") == [["Wiśniewska"]]
    with pytest.raises(Unreadable, match="--encoding"):
        read(old, encoding="utf-8")


@pytest.mark.parametrize("options", [{}, {"row_compress": True}, {"compress": True}])
def test_spss_is_read_whole_in_parts_whether_or_not_it_states_its_length(options, monkeypatch):
    monkeypatch.setattr(dataset_reader, "_CELLS_AT_ONCE", 6)
    content = sav({"id": range(10), "a": ["x"] * 10}, **options)
    expected = [[str(each), "x"] for each in range(10)]
    assert cells_of(content) == cells_of(stating(-1, content)) == expected


def test_a_file_past_a_limit_is_refused_from_what_it_says_of_itself():
    wide = {f"v{each}": [1] for each in range(2001)}
    for content, cause in [
        (stating(200_001, sav({"id": [1]})), "more than 200,000 rows"),
        (dta({"id": np.zeros(200_001, np.int8)}), "more than 200,000 rows"),
        (sav(wide), "more than 2,000 columns"),
        (stating(200_000, sav({"id": ["x" * 5000]})), "Unpacked, the file is larger"),
        (b"\x1c" + bytes(7) + b"ENCRYPTEDSAV", "has a password"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            read_table(content)


def test_a_compressed_files_work_is_that_of_its_cells():
    content = sav({"id": np.ones(100_000), "a": 1.0}, compress=True)
    assert len(content) < 10_000 < 200_000 < unpacked_size(content)
