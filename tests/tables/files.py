"""Synthetic files in each format, made by libraries other than those that read them."""

import io
import tempfile
import zipfile
from datetime import date
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pandas as pd
import pyreadstat
import xlwt
from odf import number, style, table, text
from odf.opendocument import OpenDocumentSpreadsheet

from bcct_app.tables import read_table


class Padded(NamedTuple):
    """A whole number in a format such as 0000."""

    value: int
    digits: int

    def __str__(self):
        return f"{self.value:0{self.digits}}"


def read(content, **options):
    return read_table(content, recognise=lambda cell: cell * (cell in ("id", "a", "b")), **options)


def cells_of(content, **options):
    return [cells for _, cells in read(content, **options)]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def xlsx(*rows):
    book = openpyxl.Workbook()
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, Padded):
                book.active.cell(row, column, value.value).number_format = "0" * value.digits
            else:
                book.active.cell(row, column, value)
    return saved(book)


def xls(*rows, change=lambda sheet: None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            code = "DD/MM/YYYY" if isinstance(value, date) else "General"
            if isinstance(value, Padded):
                value, code = value.value, "0" * value.digits
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
    change(sheet)
    return saved(book)


def ods(*rows):
    book, sheet = OpenDocumentSpreadsheet(), table.Table(name="Data")
    for values in rows:
        row = table.TableRow(parent=sheet)
        for value in values:
            row.addElement(_ods_cell(book, value))
    book.spreadsheet.addElement(sheet)
    return saved(book)


def _ods_cell(book, value):
    if value is None:
        return table.TableCell()
    if isinstance(value, Padded):
        name = f"padded{len(book.automaticstyles.childNodes)}"
        digits = number.NumberStyle(name=f"{name}digits")
        digits.addElement(number.Number(minintegerdigits=value.digits))
        book.styles.addElement(digits)
        cell_style = style.Style(name=name, family="table-cell", datastylename=f"{name}digits")
        book.automaticstyles.addElement(cell_style)
        return table.TableCell(valuetype="float", value=value.value, stylename=name)
    if isinstance(value, date):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if not isinstance(value, str):
        return table.TableCell(valuetype="float", value=value)
    cell = table.TableCell(valuetype="string")
    for line in value.split("\n"):
        cell.addElement(text.P(text=line))
    return cell


def ods_with(xml):
    """A header of `id` and `a`, and then rows given as XML."""
    end = b"</table:table>"
    return rewritten(ods(["id", "a"]), "content", lambda old: old.replace(end, xml.encode() + end))


def sav(columns, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "synthetic.sav"
        pyreadstat.write_sav(pd.DataFrame(columns), path, **options)
        return path.read_bytes()


def dta(columns, version=118, **options):
    file = io.BytesIO()
    pd.DataFrame(columns).to_stata(file, version=version, write_index=False, **options)
    return file.getvalue()


def rewritten(content, part, change):
    """The archive, with a change to each file whose name holds `part`."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            data = change(old.read(name)) if part in name else old.read(name)
            new.writestr(name, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()
