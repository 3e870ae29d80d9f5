"""What a document is made of. A page, a PDF and a terminal each show the same blocks."""

import base64
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from bcct_app.clinical.harris import GRADES, Grade

SYNTHETIC = "Synthetic data: the patients are invented, and these figures are no evidence."


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    text: str
    tone: Literal["plain", "hint", "warning", "lead"] = "plain"


@dataclass(frozen=True)
class Link:
    """A block or a table's cell. Off the page, a cell keeps its text and a block is left out."""

    kind: ClassVar = "link"
    text: str
    url: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Spread:
    """A drawn cell: each grade's part of a bar, over a line from `low` to `high` percent."""

    kind: ClassVar = "spread"
    counts: Sequence[int]
    low: float
    high: float

    def __str__(self) -> str:
        return ""

    @property
    def stretches(self) -> list[tuple[Grade, float, float]]:
        """Where each grade starts and how long it is, in percent."""
        total = sum(self.counts)
        stretches = []
        before = 0
        for grade, count in zip(GRADES, self.counts, strict=True):
            if count:
                stretches.append((grade, 100 * before / total, 100 * count / total))
            before += count
        return stretches


Cell = str | Link | Spread


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its heading. A grade in the header is the key to its colour."""

    kind: ClassVar = "table"
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    is_numeric: bool = True
    widths: Sequence[float] = ()  # In a PDF, relative to each other. They are equal unless given.


@dataclass(frozen=True)
class Picture:
    kind: ClassVar = "picture"
    name: str
    description: str
    draw: Callable[..., bytes]  # A PNG, drawn only when it is wanted.
    millimetres_high: float = 95  # At most, in a PDF.

    def data_url(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.draw()).decode()}"


Block = Text | Link | Table | Picture


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]

    @property
    def has_table(self) -> bool:
        return any(isinstance(block, Table) for block in self.blocks)


def as_plain(cell: Cell) -> str:
    if isinstance(cell, Grade):
        return cell.label
    return str(cell)


def as_text(title: str, sections: Iterable[Section]) -> str:
    parts = [f"{title}\n{'=' * len(title)}"]
    for section in sections:
        parts.append(f"{section.title}\n{'-' * len(section.title)}")
        for block in section.blocks:
            if isinstance(block, Text):
                prefix = "Warning: " if block.tone == "warning" else ""
                parts.append(textwrap.fill(prefix + block.text, 100))
            elif isinstance(block, Table):
                parts.append("\n".join(_lines(block)))
    return "\n\n".join(parts)


def as_rows(title: str, sections: Iterable[Section]) -> Iterator[list[str]]:
    """For a spreadsheet: each table under its caption, and the text that goes with it."""
    yield [title]
    for section in sections:
        yield []
        yield [section.title]
        for block in section.blocks:
            if isinstance(block, Text):
                yield [block.text]
            elif isinstance(block, Table):
                yield []
                yield [block.caption]
                yield from _plain_rows(block)
                yield []


def _plain_rows(table: Table) -> Iterator[list[str]]:
    for row in (table.header, *table.rows):
        yield [as_plain(cell) for cell in row]


def _lines(table: Table) -> Iterator[str]:
    rows = list(_plain_rows(table))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield f"{table.caption}:"
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
