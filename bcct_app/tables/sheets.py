"""What the sheets of every kind of workbook have in common, and the table that one holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from bcct_app.tables import limits
from bcct_app.tables.header_rows import Recognise, Rows, most_known_names, opening_rows, table_of
from bcct_app.tables.limits import Unreadable
from bcct_app.tables.table import Table

# Each row's number, and its cells' texts by column from 0. Leaving out the empty cells keeps a
# sheet quick to read however far its formatting reaches.
SparseRows = Iterator[tuple[int, dict[int, str]]]


class SeveralSheets(Unreadable):
    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(f"{message} Its sheets are: {', '.join(names)}.")
        self.names = names


class Merge(NamedTuple):
    first_column: int
    last_column: int
    last_row: int


@dataclass
class Layout:
    hidden_rows: int = 0
    hidden_columns: set[int] = field(default_factory=set)
    # By the number of the row that they start in.
    merges: dict[int, list[Merge]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class Formulas:
    """What is saved with a sheet's formulas. Each place is a row's number and a column."""

    with_nothing: list[tuple[int, int]] = field(default_factory=list)
    with_zero: list[tuple[int, int]] = field(default_factory=list)
    calculated_columns: set[int] = field(default_factory=set)  # Those with any other result.

    def without_results(self, *, zero_is_doubtful: bool) -> dict[int, list[int]]:
        """The columns of each row. A program that cannot calculate saves 0 in place of a result."""
        columns = defaultdict(list)
        for number, column in self.with_nothing:
            columns[number].append(column)
        if zero_is_doubtful:
            for number, column in self.with_zero:
                # Such a program can be handed the true results, and then a zero is one of them.
                if column not in self.calculated_columns:
                    columns[number].append(column)
        return columns


class Sheet(Protocol):
    name: str
    is_visible: bool

    def opening(self) -> SparseRows:
        """The rows, for a look at the first few."""

    def rows(self, layout: Layout) -> SparseRows:
        """All the rows, refused at once if too many. It fills in the layout as far as each row."""


def read(
    sheets: Sequence[Sheet], kind: str, recognise: Recognise, name: str, header_row: int | None
) -> Table:
    """The table in the named sheet, or else in the only one that seems to hold a table."""
    if not sheets:
        raise Unreadable("The workbook has no sheet of cells.")
    sheet = _named_sheet(name, sheets) if name else _likely_sheet(sheets, recognise)
    layout = Layout()
    table, above_row = table_of(_as_seen(sheet.rows(layout), layout), recognise, header_row)
    table.widen()
    width = len(table.headers)
    table.form = f"Sheet “{sheet.name}” of {kind}"
    table.sheet, table.sheets = sheet.name, [each.name for each in sheets]
    table.hidden_rows = layout.hidden_rows
    table.hidden_columns = {column for column in layout.hidden_columns if column < width}
    for merge in layout.merges.get(above_row, ()):
        _repeat_across(table.above, merge.first_column, min(merge.last_column, width - 1))
    return table


def _named_sheet(name: str, sheets: Sequence[Sheet]) -> Sheet:
    for sheet in sheets:
        if sheet.name.strip().casefold() == name.strip().casefold():
            return sheet
    names = [sheet.name for sheet in sheets]
    raise SeveralSheets(f"The workbook has no sheet called “{name}”.", names)


def _likely_sheet(sheets: Sequence[Sheet], recognise: Recognise) -> Sheet:
    if len(sheets) == 1:
        return sheets[0]
    visible = [sheet for sheet in sheets if sheet.is_visible]
    filled, recognised = [], []
    for sheet in visible:
        opening = opening_rows(_as_seen(sheet.opening(), Layout()))
        if len(opening) > 1:
            filled.append(sheet)
            if most_known_names(opening, recognise) > 1:
                recognised.append(sheet)
    likely = recognised or filled
    if len(likely) > 1:
        names = [sheet.name for sheet in sheets]
        raise SeveralSheets("More than one sheet of the workbook holds a table.", names)
    return (likely or visible or sheets)[0]


def _as_seen(rows: SparseRows, layout: Layout) -> Rows:
    """A cell merged down several rows counts in each of them, as it does to the eye."""
    merged: dict[int, tuple[int, str]] = {}  # By column: the last row, and the text.
    for number, texts in rows:
        filled = {column: text for column, text in texts.items() if text.strip()}
        if not filled:
            continue
        for column, (last_row, text) in list(merged.items()):
            if number <= last_row:
                filled[column] = text
            else:
                del merged[column]
        for merge in layout.merges.get(number, ()):
            if merge.first_column in filled:
                merged[merge.first_column] = (merge.last_row, filled[merge.first_column])
        width = max(filled) + 1
        limits.check_columns(width)
        cells = [""] * width
        for column, text in filled.items():
            cells[column] = text
        yield number, cells


def _repeat_across(cells: list[str], first: int, last: int) -> None:
    if first < len(cells) and cells[first]:
        cells += [""] * (last + 1 - len(cells))
        for column in range(first + 1, last + 1):
            cells[column] = cells[first]
