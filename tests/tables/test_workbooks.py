"""What is particular to .xlsx, .xls and .ods. tests/system has those that LibreOffice saves."""

import struct
from datetime import date

import pytest
import xlwt
from openpyxl.styles import Font

from bcct_app.tables import Unreadable, encoding_warning, limits, read_table, unpacked_size
from bcct_app.tables.cells import NO_RESULT
from bcct_app.tables.xlsx import sheets
from tests.exchange.files import workbook
from tests.tables.files import Padded, cells_of, ods, ods_with, read, rewritten, xls, xlsx

ROWS = [["id", "a"], [Padded(7, 4), date(2025, 3, 4)]]


def ods_row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def ods_cell(text="1", repeats=1):
    content = f"<text:p>{text}</text:p>" if text else ""
    return (
        f'<table:table-cell table:number-columns-repeated="{repeats}">{content}</table:table-cell>'
    )


def test_a_strict_workbook_is_read():
    def make_strict(xml):
        for kind in (b"spreadsheetml", b"officeDocument"):
            usual = b"http://schemas.openxmlformats.org/%s/2006/" % kind
            xml = xml.replace(usual, b"http://purl.oclc.org/ooxml/%s/" % kind)
        return xml.replace(b't="n"><v>45720</v>', b't="d"><v>2025-03-04T00:00:00</v>')

    assert cells_of(rewritten(xlsx(*ROWS), "", make_strict)) == [["0007", "2025-03-04"]]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (b"</fills>", b"<fill/></fills>"),
        (b'<family val="2"', b'<family val="34"'),
        (b"<xf ", b'<xf unheardOf="1" '),
        (b'<cellStyle name="Normal" xfId="0"', b'<cellStyle name="Normal" xfId="9"'),
    ],
)
def test_odd_styles_cost_a_workbook_none_of_its_number_formats(usual, odd):
    def make_odd(xml):
        assert usual in xml
        return xml.replace(usual, odd)

    assert cells_of(rewritten(xlsx(*ROWS), "styles", make_odd)) == [["0007", "2025-03-04"]]


@pytest.mark.parametrize(
    ("asks_for_calculation", "results", "expected"),
    [(True, "00", [NO_RESULT] * 2), (True, "05", ["0", "5"]), (False, "00", ["0", "0"])],
)
def test_a_zero_that_only_stands_in_for_a_result_is_no_result(
    asks_for_calculation, results, expected
):
    def save_results(xml):
        for result in results:
            xml = xml.replace(b"<v />", f"<v>{result}</v>".encode(), 1)
        return xml

    content = rewritten(xlsx(["id", "a"], [0, "=A2"], [5, "=A3"]), "worksheets/", save_results)
    if not asks_for_calculation:
        content = rewritten(content, "workbook", lambda xml: xml.replace(b'Load="1"', b'Load="0"'))
    assert cells_of(content) == [["0", expected[0]], ["5", expected[1]]]


def test_an_old_workbooks_uncalculated_formula_is_no_result():
    content = xls(["id", "a"], [1, xlwt.Formula("A2+1")])
    assert cells_of(content) == [["1", NO_RESULT]]
    # Other libraries save a zero, and ask for calculation on loading.
    empty = b"\x03\0\0\0\0\0\xff\xff\0\0"
    assert cells_of(content.replace(empty, bytes(8) + b"\x02\0")) == [["1", NO_RESULT]]
    assert cells_of(content.replace(empty, bytes(10))) == [["1", "0"]]


@pytest.mark.parametrize("saved", ["", 'office:value-type="float" office:value="0"'])
def test_an_open_documents_uncalculated_formula_is_no_result(saved):
    formula = f'<table:table-cell table:formula="of:=1+1" {saved}/>'
    assert cells_of(ods_with(ods_row(ods_cell() + formula))) == [["1", NO_RESULT]]


def test_a_visit_merged_over_its_columns_is_above_each_of_them():
    rows = [["id", "year 1", None, "year 3"], [None, "a", "b", "a", "b"], [7, 1, 2, 3, 4]]

    def merge(sheet):
        sheet.merge_cells("B1:C1")
        sheet.merge_cells("D1:XFD1")

    table = read(workbook(*rows, change=merge))
    assert table.headers == ["id", "a", "b", "a", "b"]
    assert table.above == ["id", "year 1", "year 1", "year 3", "year 3"]


def test_styled_empty_cells_far_from_the_table_are_never_made():
    def style_far_cells(sheet):
        sheet["XFD2"].font = sheet["A1048576"].font = Font(bold=True)

    content = workbook(["id", "a"], [1, 2], change=style_far_cells)
    with sheets(content) as (sheet,):
        assert list(sheet.opening()) == [(1, {0: "id", 1: "a"}), (2, {0: "1", 1: "2"}), (2**20, {})]
    assert cells_of(content) == [["1", "2"]]


def test_repeated_cells_are_written_out_and_repeated_emptiness_only_counted():
    nothing = ods_row(ods_cell("", 10**9), 10**9)
    content = ods_with(
        ods_row(ods_cell("x", 2) + ods_cell("", 10**9), 2) + nothing + ods_row(ods_cell())
    )
    assert list(read(content)) == [(2, ["x", "x"]), (3, ["x", "x"]), (10**9 + 4, ["1", ""])]
    assert unpacked_size(content) < 10_000


def test_repeated_cells_count_as_work():
    assert unpacked_size(ods_with(ods_row(ods_cell("1", 100), 1000))) > 100 * 1000


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ods_row(ods_cell(), 10**9), "more than 200,000 rows"),
        (ods_row(ods_cell("1", 2001)), "more than 2,000 columns"),
        (ods_row(ods_cell("", 2000) + ods_cell()), "more than 2,000 columns"),
        (ods_row(ods_cell("1", 2000), 200_000), "Unpacked, the workbook is larger"),
        # Reading this far would fail in another way.
        (ods_row(ods_cell("<"), 1000) * 201, "more than 200,000 rows"),
        (ods_row(ods_cell("&unknown;")), "damaged"),
    ],
    ids=lambda each: each[:24],
)
def test_an_open_document_past_a_limit_is_refused(rows, cause):
    with pytest.raises(Unreadable, match=cause):
        read(ods_with(rows))


def test_an_open_document_that_unpacks_to_too_much_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match="Unpacked, the workbook is larger than 1 MB"):
        unpacked_size(ods_with(" " * limits.MEGABYTE))


def test_one_long_text_in_every_row_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match="more than 1 MB of text"):
        read(xls(["id", "a"], *[[1, "x" * 30_000]] * 40))


def test_a_workbook_with_a_password_is_told_so():
    locked = rewritten(ods(*ROWS), "manifest", lambda xml: xml + b"<manifest:encryption-data/>")
    old = xls(*ROWS)
    name, length = old.index("Workbook".encode("utf-16-le")), struct.pack("<H", 34)
    package = "EncryptedPackage".encode("utf-16-le").ljust(64, b"\0") + length
    # The record that follows the first becomes the one that says a password is needed.
    old_locked = old.replace(b"\xe1\x00\x02\x00", b"\x2f\x00\x02\x00", 1)
    for content in (locked, old_locked, old[:name] + package + old[name + 66 :]):
        with pytest.raises(Unreadable, match="has a password"):
            read_table(content)


def test_a_document_that_is_no_workbook_is_told_so():
    letter = rewritten(ods(*ROWS), "mimetype", lambda old: old.replace(b"spreadsheet", b"text"))
    old = xls(*ROWS).replace("Workbook".encode("utf-16-le"), "Document".encode("utf-16-le"))
    for content in (letter, old):
        with pytest.raises(Unreadable, match=r"not a.* workbook.*Save it as"):
            read_table(content)


def test_a_workbook_from_before_unicode_takes_an_encoding():
    def record(code, data):
        return struct.pack("<HH", code, len(data)) + data

    content = record(0x0009, struct.pack("<HH", 2, 0x10))
    for row, texts in enumerate([["id", "a"], ["1", "Wiśniewska"]]):
        for column, text in enumerate(texts):
            cell = struct.pack("<HH3xB", row, column, len(text)) + text.encode("cp1250")
            content += record(0x0004, cell)
    content += record(0x000A, b"")
    assert "“Wiœniewska”" in encoding_warning(read(content))
    assert cells_of(content, encoding="cp1250") == [["1", "Wiśniewska"]]
