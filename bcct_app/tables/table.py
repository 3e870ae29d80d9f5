"""A table of text cells, whatever the format that it was read from."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bcct_app.tables import limits


@dataclass
class Table:
    """Every cell is text, without the spaces around it. Blank rows are left out."""

    headers: list[str]
    form: str = ""  # How it was saved, in words.
    titles: list[str] = field(default_factory=list)  # The rows above the header.
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    hidden_rows: int = 0
    hidden_columns: set[int] = field(default_factory=set)  # Counted from 0.
    separator: str = ""  # Only text has one. Other formats' cells cannot slip out of their columns.
    encoding: str = ""  # Python's name for it, or "" where the format leaves no choice.
    is_encoding_detected: bool = False
    header_row: int = 0  # As a spreadsheet numbers it, or 0 where no row is the header.
    # The row just above the header. A cell merged across is repeated in each of its columns.
    above: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # Of the variables of SPSS or Stata.
    value_labels: list[dict[Any, str]] = field(default_factory=list)  # Of each, by code.
    # Rows are kept joined: as lists they would take ten times the memory.
    _rows: list[tuple[int, str]] = field(default_factory=list, repr=False)
    _length: int = field(default=0, repr=False)
    _original: "Table | None" = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number as a spreadsheet shows it, and a cell for every header at least."""
        width = len(self.headers)
        for number, joined in self._rows:
            cells = joined.split("\0")
            yield number, cells + [""] * (width - len(cells))

    def append(self, number: int, cells: list[str]) -> None:
        joined = "\0".join(cells)
        if joined.count("\0") >= len(cells):  # A cell's own NUL would push its neighbours along.
            joined = "\0".join(cell.replace("\0", "\ufffd") for cell in cells)
        self._rows.append((number, joined))
        self._length += len(joined)
        limits.check_rows(len(self._rows))
        limits.check_text(self._length)

    def widen(self) -> None:
        """Give an empty header to each column that shows only in the rows."""
        width = max(joined.count("\0") + 1 for _, joined in self._rows)
        self.headers += [""] * (width - len(self.headers))

    def with_cells(
        self, headers: list[str], change: Callable[[int, list[str]], list[str]]
    ) -> "Table":
        """A copy whose rows are `change(number, cells)`, given exactly a cell for each old header.

        Any cells that a row has beyond the old headers stay at its end, after the new ones.
        """
        width = len(self.headers)
        original = self if self._original is None else self._original
        copy = replace(self, headers=list(headers), _rows=[], _length=0, _original=original)
        for number, cells in self:
            changed = change(number, cells[:width])
            padding = [""] * (len(headers) - len(changed))
            copy.append(number, [*changed, *padding, *cells[width:]])
        return copy

    def misaligned(self, needed: int) -> dict[int, int]:
        """The rows whose cells may have slipped, with the number of cells that each has.

        Some programs end every row with a separator, and some drop empty cells from the end.
        The second is believed only where the first `needed` columns are all there.
        """
        if not self.separator:
            return {}
        if self._original is not None:
            if needed > len(self._original.headers):  # Added columns are in no row of the file.
                needed = self._original._named_width() or len(self._original.headers)
            return self._original.misaligned(needed)
        # By row: its number of cells, and that number without the empty cells at its end.
        shapes = {}
        for number, joined in self._rows:
            shapes[number] = (joined.count("\0") + 1, joined.rstrip("\0").count("\0") + 1)
        lengths = Counter(length for length, _ in shapes.values())
        width, named = len(self.headers), self._named_width()
        if not self.header_row:  # The widest row may be the one that slipped.
            width = named = lengths.most_common(1)[0][0]
        drops_empty_cells = all(length == filled for length, filled in shapes.values())
        is_regular = len(lengths) == 1 or drops_empty_cells
        misaligned = {}
        for number, (length, filled) in shapes.items():
            if length == width or filled == 1:  # A row of one cell is a footnote.
                continue
            if is_regular and needed <= length and filled <= width:
                continue
            # A row may stop before columns that have no header. One that stops among them could
            # instead be a shorter row with a cell too many.
            stops_among = filled == named < length < width and length - 1 not in lengths
            if needed <= length and (length == named or stops_among):
                continue
            misaligned[number] = length
        return misaligned

    def _named_width(self) -> int:
        """The number of columns up to the last that has a header."""
        return max((place for place, name in enumerate(self.headers, 1) if name), default=0)
