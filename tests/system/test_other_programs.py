"""Synthetic tables as LibreOffice and GNU PSPP save them."""

import shutil
import subprocess
from datetime import date, datetime

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from bcct_app.tables import SeveralSheets, Unreadable, encoding_warning
from tests.tables.files import cells_of, read, xlsx

# A value, its number format, and how it should be read.
CELLS = [
    (7, "0000", "0007"),
    (7, '"PT-"000', "PT-007"),
    (1234, r"000\-0000", "000-1234"),
    (9434765919, "000 000 0000", "943 476 5919"),
    (123456789012345, "General", "123456789012345"),
    ("007", "@", "007"),
    (1.26, "0.0", "1.26"),
    (1234.5, "#,##0.00", "1234.50"),
    (1.2, "0.0_);[Red](0.0)", "1.2"),
    (12.5, '0" mm"', "12.5 mm"),
    (0.123, "0%", "12.3%"),
    (0.8, '0.0"%"', "0.8%"),
    (date(2025, 3, 4), "mm/dd/yy", "2025-03-04"),
    (datetime.fromisoformat("2025-03-04 09:30"), "d mmm yyyy", "2025-03-04 09:30:00"),
    (True, "General", "TRUE"),
    ("Wiśniewska  王\nsecond line", "General", "Wiśniewska  王\nsecond line"),
    ("=ABS(21-27.5)", "General", "6.5"),
    ("=1-1", "General", "0"),
    ('=""', "General", ""),
    ("=1/0", "General", "#DIV/0!"),
    ("=NA()", "General", "#N/A"),
]
SYNTAX = """
SET LOCALE="{encoding}".
DATA LIST LIST /id (F4) surgeon (A12) seen (EDATE10) lbc (F8.1) scar (F1) plbc (F5.1).
BEGIN DATA
7 "José" 14.03.2022 1.26 4 12.5
12 "none" . 99 9 .
END DATA.
FORMATS id (N4) plbc (PCT6.1).
VARIABLE LABELS lbc "LBC (mm)".
VALUE LABELS scar 4 "Excellent" 9 "Not done".
MISSING VALUES lbc (90 THRU HI) scar (9) surgeon ("none").
SAVE OUTFILE="synthetic.sav" /{compression}.
"""


def run(program, *arguments, folder):
    if not shutil.which(program):
        pytest.skip(f"No {program} on the PATH")
    subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True, timeout=300)


def converted(folder, form):
    """Each workbook in the folder, by name, as LibreOffice saves it."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", form, "--outdir", "saved"]
    run("soffice", profile, *options, *folder.glob("*.xlsx"), folder=folder)
    return {path.stem: path.read_bytes() for path in (folder / "saved").iterdir()}


def audit_workbook():
    book = openpyxl.Workbook()
    formats = book.active
    formats.title = "Formats"
    formats.append(["id", "a"])
    for row, (value, code, _) in enumerate(CELLS, 2):
        formats.append(["x", value])
        formats.cell(row, 2).number_format = code
    formats["B2"].comment = Comment("Not part of the cell", "AB")

    layout = book.create_sheet("Layout")
    for row in [[None, "year 1"], ["id", "a", "b"], [7, 1, 1], [None, 2, 2], [], *[[8, 3, 3]] * 2]:
        layout.append(row)
    for row in range(3, 8):
        layout.cell(row, 1).number_format = "000"
        layout.cell(row, 16_384).font = Font(bold=True)
    layout.merge_cells("B1:C1")
    layout.merge_cells("A3:A4")
    layout.row_dimensions[4].hidden = layout.column_dimensions["C"].hidden = True
    return book


@pytest.fixture(scope="module", params=["xlsx", "xls", "ods"])
def resaved(request, tmp_path_factory):
    """The workbook, and one with its first sheet hidden, after LibreOffice has saved them."""
    folder, book = tmp_path_factory.mktemp("libreoffice"), audit_workbook()
    book.save(folder / "both.xlsx")
    book.active = 1
    book["Formats"].sheet_state = "hidden"
    book["Formats"].sheet_view.tabSelected = False
    book.save(folder / "one.xlsx")
    return converted(folder, request.param)


def test_libreoffices_cells_are_read_as_they_look_with_every_digit(resaved):
    assert cells_of(resaved["both"], sheet="formats") == [["x", text] for _, _, text in CELLS]


def test_libreoffices_merged_and_hidden_cells_are_seen(resaved):
    table = read(resaved["both"], sheet="Layout")
    assert (table.headers, table.above) == (["id", "a", "b"], ["", "year 1", "year 1"])
    assert list(table) == [
        (3, ["007", "1", "1"]),
        (4, ["007", "2", "2"]),
        (6, ["008", "3", "3"]),
        (7, ["008", "3", "3"]),
    ]
    assert (table.hidden_rows, table.hidden_columns) == (1, {2})


def test_a_sheet_has_to_be_named_unless_the_other_is_hidden(resaved):
    with pytest.raises(SeveralSheets, match="Formats, Layout"):
        read(resaved["both"])
    assert read(resaved["one"]).sheet == "Layout"


def test_a_small_old_workbook_whose_sectors_form_a_circle_is_refused(tmp_path):
    (tmp_path / "small.xlsx").write_bytes(xlsx(["id", "a"], [1, 2]))
    content = bytearray(converted(tmp_path, "xls")["small"])
    assert cells_of(bytes(content)) == [["1", "2"]]
    # The header says where the chain of short sectors is. Its second link now leads to the first.
    chain = 512 + 512 * int.from_bytes(content[60:64], "little")
    content[chain + 4 : chain + 8] = bytes(4)
    with pytest.raises(Unreadable, match="damaged"):
        read(bytes(content))


@pytest.mark.parametrize("encoding", ["UTF-8", "windows-1252"])
@pytest.mark.parametrize("compression", ["UNCOMPRESSED", "COMPRESSED", "ZCOMPRESSED"])
def test_pspps_file_is_read_with_its_labels_and_missing_values(compression, encoding, tmp_path):
    syntax = SYNTAX.format(compression=compression, encoding=encoding)
    (tmp_path / "make.sps").write_text(syntax, encoding="utf-8")
    run("pspp", "--syntax-encoding=UTF-8", "make.sps", folder=tmp_path)
    table = read((tmp_path / "synthetic.sav").read_bytes())
    assert table.labels == ["", "", "", "LBC (mm)", "", ""]
    assert list(table) == [
        (1, ["0007", "José", "2022-03-14", "1.26", "Excellent", "12.5%"]),
        (2, ["0012", "", "", "", "", ""]),
    ]
    assert ("José" in encoding_warning(table)) == (encoding != "UTF-8")
