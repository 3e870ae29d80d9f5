from datetime import date

import pytest

from bcct_app.tables import cells, dates
from bcct_app.tables.number_formats import shown


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1.2", (1.2, "")),
        ("1,2", (1.2, "")),
        (",5", (0.5, "")),
        ("+1.", (1, "")),
        ("1.2E-1", (0.12, "")),
        ("−0,9", (-0.9, "")),
        ("１.２", (1.2, "")),
        ("12\u00a0MM", (12, "mm")),
        ("45,8 cm²", (45.8, "cm2")),
        ("14%", (14, "%")),
    ],
)
def test_a_number_is_read_with_its_unit(cell, expected):
    assert cells.number(cell) == expected


@pytest.mark.parametrize(
    "cell",
    ["1.7.5", "1,234.5", "1 2", "1_0", "inf", "<0.5", "1-2", "2 in", "1/2", "TRUE", "½", "1.2¹"],
)
def test_what_is_not_plainly_a_number_is_refused(cell):
    with pytest.raises(cells.BadCell, match="not a number"):
        cells.number(cell)


@pytest.mark.parametrize(
    ("cell", "cause"), [("2025-02-01", "into a date"), ("#DIV/0!", "spreadsheet's error")]
)
def test_a_spreadsheets_damage_to_a_number_is_named(cell, cause):
    with pytest.raises(cells.BadCell, match=cause):
        cells.number(cell)


def test_an_identifier_that_a_spreadsheet_rounded_is_refused():
    assert cells.identifier('="0007"') == "0007"
    assert cells.identifier("12E5") == "12E5"
    with pytest.raises(cells.BadCell, match="lost its last digits"):
        cells.identifier("9.43477E+11")
    with pytest.raises(cells.BadCell, match="lost its last digits"):
        cells.identifier(shown(float(123456789012345678), "General"))


@pytest.mark.parametrize("mark", ['"', "''", "〃", "”", '-"-', "Ditto", "idem", "same as above"])
def test_a_ditto_mark_names_nobody_unless_it_is_guarded_as_text(mark):
    for read in (cells.identifier, cells.name):
        with pytest.raises(cells.BadCell, match="Write out"):
            read(mark)
        assert read(f"'{mark}") == mark
    assert cells.needs_guard(mark)
    assert cells.text(mark) == mark


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-03-04", "2025/3/4", "20250304", "2025-03-04T23:30:00+05:30", "2025-03-04 00:00"),
        *("04-Mar-2025", "4 March 2025", "March 4th, 2025", "Tue 4 Mar 25", "04MAR2025"),
        *("4 de março de 2025", "4. März 2025", "04MAR2025:00:00:00"),
    ],
)
def test_these_dates_mean_one_day_in_either_order(cell):
    assert dates.readings(cell) == dict.fromkeys(dates.ORDERS, date(2025, 3, 4))


@pytest.mark.parametrize("cell", ["04/03/2025", "4.3.2025", "04-03-25", "4/3/2025 2:30 PM"])
def test_these_dates_depend_on_the_order(cell):
    assert dates.readings(cell) == {"dmy": date(2025, 3, 4), "mdy": date(2025, 4, 3)}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("2025-02-30", "no such date"),
        ("March 2025", "no such date"),
        ("4 jui 2025", "no such date"),
        ("4/3/202", "no such date"),
        ("45730", "day number"),
        ("03/14/2025", "day first"),
    ],
)
def test_a_bad_date_is_refused_with_its_cause(cell, cause):
    with pytest.raises(cells.BadCell, match=cause):
        dates.parse(cell, "dmy")


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (7, "0000", "0007"),
        (7.0, "General", "7"),
        (12345, "0000", "12345"),
        (7, '"PT-"000', "PT-007"),
        (7, r"\P000", "P007"),
        (1234, r"000\-0000", "000-1234"),
        (9434765919, "000 000 0000", "943 476 5919"),
        (1.2, "0.00", "1.20"),
        (1.26, "0.0", "1.26"),
        (12, '0" mm"', "12 mm"),
        (0.14, "0%", "14%"),
        (0.8, '0.0"%"', "0.8%"),
        (0.8, r"0.0\%", "0.8%"),
        (0.8, "0.0_%;0.0%", "0.8"),
        (2, "# ?/?", "2"),
        (9999, "#,##0", "9999"),
        (1.2, "0.0_);[Red](0.0)", "1.2"),
        (-1.2, "0.0_);[Red](0.0)", "-1.2"),
    ],
)
def test_a_formatted_number_keeps_its_padding_and_every_digit(number, code, text):
    assert shown(number, code) == text
