"""Tables as people save them: CSV, TSV and .xlsx in; CSV and .xlsx out."""

from bcct_app.tables.limits import MOST_BYTES, MOST_ROWS, Unreadable
from bcct_app.tables.reading import SeveralSheets, Table, read_table, unpacked_size
from bcct_app.tables.writing import csv_lines, write_workbook

__all__ = [
    "MOST_BYTES",
    "MOST_ROWS",
    "SeveralSheets",
    "Table",
    "Unreadable",
    "csv_lines",
    "read_table",
    "unpacked_size",
    "write_workbook",
]
