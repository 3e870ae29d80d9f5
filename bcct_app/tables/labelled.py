"""Writing SPSS and Stata files, whose columns have types, labels and labelled codes."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from bcct_app.tables import cells
from bcct_app.tables.writing import Row

if TYPE_CHECKING:
    from pandas import DataFrame

LONGEST_SPSS_NAME = 64
LONGEST_STATA_NAME = 32
_LONGEST_STATA_LABEL = 80  # Characters.
_LONGEST_SPSS_LABEL = 255  # Bytes.
_LONGEST_SPSS_VALUE_LABEL = 120  # Bytes.
_LONGEST_PADDED_TEXT = 200  # Stata pads a plain string column to its longest value.
_ROWS_AT_A_TIME = 2000
_SPSS_EPOCH = date(1582, 10, 14)
_SECONDS_A_DAY = 86_400


class Kind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    WHOLE_NUMBER = "whole number"
    DATE = "calendar date"  # An import would take a codebook with "date" in it for a table.
    CATEGORY = "category"
    ORDERED = "ordered category"


@dataclass(frozen=True)
class Column:
    name: str  # Lower-case ASCII letters, digits and underscores, starting with a letter.
    label: str
    kind: Kind
    unit: str = ""
    categories: Sequence[str] = ()
    origin: str = ""  # How it was worked out, for a codebook.

    @property
    def codes(self) -> dict[int, str]:
        """Empty if SPSS would cut a category short. The column is then written as text."""
        if any(len(each.encode()) > _LONGEST_SPSS_VALUE_LABEL for each in self.categories):
            return {}
        return dict(enumerate(self.categories, 1))

    @property
    def is_text(self) -> bool:
        return self.kind is Kind.TEXT or (bool(self.categories) and not self.codes)


def write_sav(file: IO[bytes], columns: Sequence[Column], rows: Iterable[Row]) -> None:
    import pyreadstat

    frame = _frame(columns, rows)
    for column in columns:
        if column.kind is Kind.DATE:
            # As numbers, since the library would take a column with no date in it for text.
            frame[column.name] = frame[column.name].map(_spss_seconds).astype(float)
    numeric = [each for each in columns if not each.is_text]
    # The library writes only to a path. Nobody else can open this folder.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.sav")
        try:
            pyreadstat.write_sav(
                frame,
                path,
                column_labels=[_spss_label(each) for each in columns],
                variable_value_labels=_value_labels(columns),
                variable_format={each.name: _spss_format(each) for each in numeric},
                variable_measure={each.name: _spss_measure(each) for each in columns},
                row_compress=True,  # Or one long note would pad every row to its length.
            )
        finally:
            # On a full disk the library names no cause, and misses a failure of its last write.
            Path(folder, "probe").write_bytes(bytes(2**13))
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def write_dta(file: IO[bytes], columns: Sequence[Column], rows: Iterable[Row]) -> None:
    """By pandas, since pyreadstat refuses a labelled column with a name of full length."""
    frame = _frame(columns, rows)
    dates = [each.name for each in columns if each.kind is Kind.DATE]
    frame = frame.astype(dict.fromkeys(dates, "datetime64[s]"))
    text = [each.name for each in columns if each.is_text]
    frame.to_stata(
        file,
        version=118,  # The first with Unicode. Stata 14 and later open it.
        write_index=False,
        convert_dates=dict.fromkeys(dates, "td"),
        convert_strl=[name for name in text if frame[name].map(len).max() > _LONGEST_PADDED_TEXT],
        variable_labels={each.name: _label(each, _LONGEST_STATA_LABEL) for each in columns},
        value_labels=_value_labels(columns),
    )


def _frame(columns: Sequence[Column], rows: Iterable[Row]) -> "DataFrame":
    """Packed a part at a time, since a number takes a quarter of the memory once it is packed."""
    import pandas

    unread, parts = iter(rows), []
    while some := list(islice(unread, _ROWS_AT_A_TIME)):
        parts.append(_packed(columns, some))
    return pandas.concat(parts, ignore_index=True) if parts else _packed(columns, [])


def _packed(columns: Sequence[Column], rows: Sequence[Row]) -> "DataFrame":
    import pandas

    series = {}
    for place, column in enumerate(columns):
        values: list[Any] = [row[place] for row in rows]
        if column.is_text:
            series[column.name] = pandas.Series([_text(each) for each in values], dtype=object)
        elif column.kind is Kind.DATE:
            series[column.name] = pandas.Series(values, dtype=object)
        elif column.categories:
            series[column.name] = pandas.Series(_numbered(column, values), dtype=float)
        else:
            series[column.name] = pandas.Series(values, dtype=float)
    return pandas.DataFrame(series)


def _text(value: str | None) -> str:
    """As in a workbook, text that an import would misread, such as `NA`, gets an apostrophe."""
    if not value:
        return ""
    if cells.is_special(value) or (value.startswith("'") and cells.needs_guard(value)):
        return f"'{value}"
    return str(value)


def _numbered(column: Column, values: Iterable[str | None]) -> list[int | None]:
    codes = {category: code for code, category in enumerate(column.categories, 1)}
    return [codes[each] if each else None for each in values]


def _value_labels(columns: Sequence[Column]) -> dict[Any, dict[Any, str]]:
    return {each.name: each.codes for each in columns if each.codes}


def _label(column: Column, longest: int) -> str:
    """One that is too long loses its middle, since a visit and a unit come at its end."""
    label = f"{column.label} ({column.unit})" if column.unit else column.label
    if len(label) <= longest:
        return label
    half = (longest - 1) // 2
    return f"{label[:half]}…{label[-half:]}"


def _spss_label(column: Column) -> str:
    longest = _LONGEST_SPSS_LABEL
    while len(_label(column, longest).encode()) > _LONGEST_SPSS_LABEL:
        longest -= 1
    return _label(column, longest)


def _spss_seconds(day: date | None) -> int | None:
    return (day - _SPSS_EPOCH).days * _SECONDS_A_DAY if day else None


def _spss_format(column: Column) -> str:
    """It decides only how many digits are shown."""
    return {Kind.DATE: "DATE11", Kind.NUMBER: "F12.3"}.get(column.kind, "F8.0")


def _spss_measure(column: Column) -> str:
    if column.kind is Kind.ORDERED:
        return "ordinal"
    return "nominal" if column.kind in (Kind.TEXT, Kind.CATEGORY) else "scale"
