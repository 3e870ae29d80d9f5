import io
from datetime import date

import openpyxl
import pytest

from bcct_app.tables import SeveralSheets, Unreadable, limits, read_table
from bcct_app.tables.cells import NO_RESULT
from tests.exchange.files import text, workbook
from tests.tables.files import read, rewritten


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("separator", ",;\t|")
def test_the_usual_encodings_and_separators_are_found(encoding, separator):
    content = 'id_a_b\r\n007_"1,2; 3"_Retração\r\n'.replace("_", separator).encode(encoding)
    table = read(content)
    assert (table.headers, list(table)) == (["id", "a", "b"], [(2, ["007", "1,2; 3", "Retração"])])


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table = read(text("sep=;", "Audit, 2025", "", "id;a", '1;"two\nlines"', ";", "id;a", "2;x"))
    assert table.titles == ["Audit, 2025"]
    assert list(table) == [(4, ["1", "two\nlines"]), (7, ["2", "x"])]


def test_a_header_of_several_rows_becomes_one():
    table = read(text("id,Lengths,", ",a,b", ",(mm),cm", "1,2,3"))
    assert read(text("id,a,b,c (mm)", ",,,mm", "1,2,3,4")).headers[-1] == "c (mm)"
    assert (table.headers, len(table)) == (["id", "a (mm)", "b (cm)"], 1)


def test_without_known_names_the_header_is_the_first_full_row():
    assert read_table(text("Ratings", "x,y,z", "1,2,3")).headers == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("rows", "misaligned"),
    [
        (["1,2,3,", "2,1,5,3,"], {3: 5}),  # A decimal comma, hidden by an empty last cell.
        (["1,2,3,", "2,3,x"], {3: 3}),
        (["1,2,3,x", "2,3"], {3: 2}),
        (["1,2,3,x", "2,2,3", "A footnote"], {}),
        (["1,2,3,x,", "2,2,3,,"], {}),
    ],
)
def test_rows_whose_cells_may_have_slipped_are_reported(rows, misaligned):
    assert read(text("id,a,b,notes", *rows)).misaligned(needed=3) == misaligned


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "workbook is damaged"),
        (b"$FL2@(#) IBM SPSS", "SPSS file is damaged"),
        (b"%PDF-1.7", "PDF.*Save it as"),
        (b"<html><table>", "web page"),
        (b"", "empty"),
        (b"id,a\n", "no rows below"),
        (b'id,a\n1,"open\n2,x\n3,y\n', "Row 2 has a quotation mark"),
        (b"id,a\n1,x\0", "holds NUL"),
        (b"id,a\n1,x\0" + b"\n2,y" * 100, "Line 2 holds a NUL"),
        (b"id,a\n1,\x81", "Line 2 is not Windows-1252 text.*--encoding"),
        (workbook(["id", "a"], [1, 2])[:-50], "damaged"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_a_file_that_cannot_be_read_is_told_why(content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(content)


def test_a_workbook_is_read_as_it_looks():
    def dress(sheet):
        sheet["A2"].number_format = "0000"
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("B2:B3")
        sheet.row_dimensions[3].hidden = True

    rows = [["id", "a", "b"], [7, date(2025, 3, 4), 1.5], [None, None, 2], [8, None, "=1+1", "x"]]
    table = read(workbook(*rows, change=dress))
    assert list(table) == [
        (2, ["0007", "2025-03-04", "1.5", ""]),
        (3, ["0007", "2025-03-04", "2", ""]),
        (4, ["8", "", NO_RESULT, "x"]),
    ]
    assert table.hidden_rows == 1


def test_a_formula_gives_the_result_that_was_saved_with_it():
    content = rewritten(
        workbook(["id", "a", "b"], [1, "=1+1", '=""']),
        "worksheets/",
        lambda xml: xml.replace(b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>").replace(
            b'r="C2"', b'r="C2" t="str"'
        ),
    )
    assert list(read(content)) == [(2, ["1", "2", ""])]


def test_a_sheet_that_understates_its_size_is_read_whole():
    content = workbook(["id", "a"], [1, 2], [3, 4])
    assert (
        len(read(rewritten(content, "worksheets/", lambda xml: xml.replace(b"A1:B3", b"A1:A1"))))
        == 2
    )


def test_of_two_sheets_with_tables_one_has_to_be_named():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for year in (2024, 2025):
        sheet = book.create_sheet(f"Year {year}")
        sheet.append(["id", "a"])
        sheet.append([year, 1])
    book.save(file)
    for name in ("", "Year 2026"):
        with pytest.raises(SeveralSheets, match="Year 2024, Year 2025"):
            read(file.getvalue(), sheet=name)
    assert list(read(file.getvalue(), sheet="year 2025")) == [(2, ["2025", "1"])]


def test_input_past_each_limit_is_refused():
    assert len(read(b"id,a\n" + b"1,2\n" * 200_000)) == 200_000
    with pytest.raises(Unreadable, match="more than 200,000 rows"):
        read(b"id,a\n" + b"1,2\n" * 200_001)
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        read(b" " * (50 * limits.MEGABYTE + 1))
    with pytest.raises(Unreadable, match="more than 2,000 columns"):
        read(b"id,a" + b",x" * 2000)


def test_a_workbook_past_a_limit_is_refused_before_its_cells_are_read(monkeypatch):
    content = workbook(["id", "a"], *[[1, 2]] * 60)
    # Reading this far would fail in another way.
    rows = b"<row><c><v>not a number</v></c></row>" * 201_000
    long = rewritten(
        content, "worksheets/", lambda xml: xml.replace(b"</sheetData>", rows + b"</sheetData>")
    )
    with pytest.raises(Unreadable, match="more than 200,000 rows"):
        read(long)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match="Unpacked, the workbook is larger than 1 MB"):
        read(long)


@pytest.mark.parametrize(
    ("row", "misaligned"),
    [("2,3,x", {}), ("2,3,x,", {}), ("2,3", {3: 2}), ("2,1,5,x", {3: 4})],
)
def test_a_row_may_stop_before_columns_that_have_no_header(row, misaligned):
    assert read(text("id,a,b,,", "1,2,3,,", row)).misaligned(needed=3) == misaligned


def test_a_short_row_with_a_cell_too_many_is_reported():
    assert read(text("id,a,b,,", "1,2,3,,", "2,3,x", "3,1,5,")).misaligned(needed=3) == {4: 4}


def test_the_header_may_be_chosen():
    content = text("id,a", "", "Visit 1,", "x,y", "1,2")
    table = read(content, header_row=4)
    assert (table.headers, table.above, list(table)) == (
        ["x", "y"],
        ["Visit 1", ""],
        [(5, ["1", "2"])],
    )
    assert (table.header_row, read(content).header_row) == (4, 1)
    assert read(text(*["Title"] * 70, "x,y", "1,2"), header_row=71).headers == ["x", "y"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [(2, "Row 2 is empty"), (3, "no rows below"), (9, "ends at row 3"), (-1, "from 1")],
)
def test_a_row_that_cannot_be_the_header_is_refused(row, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text("id,a", "", "1,2"), header_row=row)


def test_without_a_header_every_row_is_data_and_the_odd_one_has_slipped():
    table = read(text("1,2", "1,2", "3,4,5"), header_row=0)
    assert (table.headers, table.header_row, len(table)) == (["", "", ""], 0, 3)
    assert table.misaligned(needed=2) == {3: 3}


def test_a_copy_with_other_cells_reports_the_same_slipped_rows():
    table = read(text("id,a,b", "1,2,3", "2,1,5,3", "3,4"))
    copy = table.with_cells([*table.headers, "c"], lambda row, cells: [*cells, f"row {row}"])
    assert [cells[3:] for _, cells in copy] == [["row 2"], ["row 3", "3"], ["row 4"]]
    assert copy.misaligned(3) == copy.misaligned(4) == table.misaligned(3) == {3: 4, 4: 2}
    assert next(iter(table)) == (2, ["1", "2", "3"])


def test_without_a_header_decimal_commas_are_not_taken_for_separators():
    assert list(read(text("1,5;2,5", "3,5;4,5"), header_row=0))[1] == (2, ["3,5", "4,5"])
