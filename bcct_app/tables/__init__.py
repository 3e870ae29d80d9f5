"""Tables as people save them: text, workbooks, SPSS and Stata in; CSV and .xlsx out."""

from bcct_app.tables.asides import without_options
from bcct_app.tables.encodings import ENCODINGS, encoding_warning
from bcct_app.tables.limits import MOST_BYTES, MOST_ROWS, Unreadable, WrongEncoding
from bcct_app.tables.reading import read_table, unpacked_size
from bcct_app.tables.sheets import SeveralSheets
from bcct_app.tables.table import Table
from bcct_app.tables.writing import csv_lines, write_workbook

__all__ = [
    "ENCODINGS",
    "MOST_BYTES",
    "MOST_ROWS",
    "SeveralSheets",
    "Table",
    "Unreadable",
    "WrongEncoding",
    "csv_lines",
    "encoding_warning",
    "read_table",
    "unpacked_size",
    "without_options",
    "write_workbook",
]
