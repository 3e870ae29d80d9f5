"""Finding the header among a file's rows, and making a table of those below it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest

from bcct_app.tables import limits
from bcct_app.tables.cells import is_missing
from bcct_app.tables.limits import Unreadable
from bcct_app.tables.table import Table

Rows = Iterable[tuple[int, list[str]]]
# What a header means to the caller, or "" if nothing.
Recognise = Callable[[str], str]

_UNIT = re.compile(r"[(\[]?\s*([cm]m\^?[2²]?|%|[01]\s*[-–]\s*[34]|[dmy]+([./-][dmy]+){2})\s*[)\]]?")


def table_of(rows: Rows, recognise: Recognise, header_row: int | None) -> tuple[Table, int]:
    """The table, and the number of the row that it has as `above`, or 0."""
    filled = _filled(rows)
    opening = list(islice(filled, limits.OPENING_ROWS))
    if not opening:
        raise Unreadable("The file is empty.")
    if header_row == 0:
        return _without_header(chain(opening, filled)), 0
    if header_row is None:
        header_row, _ = opening[_header_position([cells for _, cells in opening], recognise)]
    filled = chain(opening, filled)
    above, header = _down_to(header_row, filled)
    table = Table(header, header_row=header_row)
    table.titles = [" ".join(cells).strip() for _, cells in above]
    above_row = 0
    if above:
        above_row, table.above = above[-1]
        table.headers = _joined(table.above, header, recognise)
    first = list(islice(filled, 1))
    if first and _is_row_of_units(first[0][1], table.headers):
        _, units = first.pop()
        table.headers = _with_units(table.headers, units)
    for number, cells in chain(first, filled):
        if cells != header:  # Files joined end to end repeat the header.
            table.append(number, cells)
    if not table:
        raise Unreadable("The file has no rows below its header.")
    return table, above_row


def _without_header(filled: Rows) -> Table:
    table = Table([])
    for number, cells in filled:
        table.append(number, cells)
    table.widen()
    return table


def _down_to(header_row: int, filled: Rows) -> tuple[list[tuple[int, list[str]]], list[str]]:
    """The rows above the header, and the header. Those below it are left unread."""
    above: deque[tuple[int, list[str]]] = deque(maxlen=limits.OPENING_ROWS)
    for count, (number, cells) in enumerate(filled):
        limits.check_rows(count)
        if number == header_row:
            return list(above), cells
        if number > header_row:
            raise Unreadable(
                f"Row {header_row} is empty, so it cannot be the header. "
                f"The next row with anything in it is row {number}."
            )
        above.append((number, cells))
    raise Unreadable(
        f"Row {header_row} cannot be the header, because the table ends at row {above[-1][0]}. "
        "Choose the row that names the columns."
    )


def _joined(uppers: list[str], lowers: list[str], recognise: Recognise) -> list[str]:
    """The row above may be a title, or half of the header: "Surgery" over "Date" is one name."""
    has_names = _known_names(uppers, recognise)
    if not has_names:
        uppers = uppers[: len(lowers)]
    headers = []
    for upper, lower in zip_longest(uppers, lowers, fillvalue=""):
        both = f"{upper} {lower}"
        if upper and lower and recognise(both):
            headers.append(both)
        elif has_names and not lower:
            headers.append(upper)
        else:
            headers.append(lower)
    return headers


def _with_units(names: list[str], units: list[str]) -> list[str]:
    headers = []
    for name, unit in zip_longest(names, units, fillvalue=""):
        if _adds_nothing(unit, name):
            headers.append(name)
        else:
            headers.append(f"{name} ({unit.strip('()[]')})")
    return headers


def _filled(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            limits.check_columns(len(cells))
            yield number, cells


def opening_rows(rows: Rows) -> list[tuple[int, list[str]]]:
    return list(islice(_filled(rows), limits.OPENING_ROWS))


def _known_names(cells: list[str], recognise: Recognise) -> int:
    return len({recognise(cell) for cell in cells if cell} - {""})


def most_known_names(opening: Rows, recognise: Recognise) -> int:
    return max((_known_names(cells, recognise) for _, cells in opening), default=0)


def _header_position(opening: list[list[str]], recognise: Recognise) -> int:
    """The row with the most names that we know; failing that, the first that is nearly full."""
    scores = [_known_names(cells, recognise) for cells in opening]
    if max(scores) > 1:
        return scores.index(max(scores))
    counts = [sum(map(bool, cells)) for cells in opening]
    return next(place for place, count in enumerate(counts) if count > 0.7 * max(counts))


def _is_row_of_units(cells: list[str], headers: list[str]) -> bool:
    own = [cell for cell, header in zip(cells, headers, strict=False) if cell not in ("", header)]
    units = [cell for cell in own if _UNIT.fullmatch(cell.lower())]
    has_numbers = any(re.search(r"\d", cell) for cell in own if cell not in units)
    return bool(units) and not has_numbers


def _adds_nothing(unit: str, header: str) -> bool:
    """A dash or "n/a" says that the column has no unit."""
    unit = unit.strip("()[]")
    return is_missing(unit) or bool(re.search(rf"(?<![a-z]){re.escape(unit)}\W*$", header, re.I))
