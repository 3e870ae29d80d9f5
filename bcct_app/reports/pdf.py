"""A document's blocks as an A4 PDF."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from reportlab import platypus
from reportlab.graphics import shapes
from reportlab.lib.colors import toColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm

from bcct_app.clinical.harris import Grade
from bcct_app.reports import pdf_lines
from bcct_app.reports.blocks import Block, Cell, Picture, Section, Spread, Table, Text, as_plain
from bcct_app.reports.charts import COLOURS, INK, QUIET
from bcct_app.reports.pdf_fonts import BOLD, REGULAR, register, shortened

Rows = Sequence[Sequence[Section]]

MARGIN = 18 * mm
WIDTH = A4[0] - 2 * MARGIN - 12  # A frame pads each side by six points.
GUTTER, CELL_PADDING = 12, 3
ROOM_IN_A_CELL, ROOM_IN_THE_FOOTER = 300, 95  # In characters. No row may be taller than a page.
_FLUSH = [
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LEFTPADDING", (0, 0), (-1, -1), 0),
    ("RIGHTPADDING", (0, 0), (-1, -1), 0),
]

_BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=9, leading=13, spaceAfter=6)
_CELL = _BODY.clone("cell", fontSize=8, leading=10.5, spaceAfter=0)
_CAPTION = _BODY.clone("caption", fontName=BOLD, spaceBefore=6, spaceAfter=2, keepWithNext=True)
_HEADING = _CAPTION.clone("heading", fontSize=12, leading=16, spaceBefore=14, spaceAfter=6)
_TITLE = _HEADING.clone("title", fontSize=16, leading=20, spaceBefore=0)
_TONES = {
    "plain": _BODY,
    "hint": _BODY.clone("hint", fontSize=8, leading=11, textColor=QUIET, spaceBefore=4),
    "lead": _BODY.clone("lead", fontName=BOLD, fontSize=10.5, leading=15),
    "warning": _BODY.clone(
        "warning", backColor="#fff4d9", borderPadding=4, spaceBefore=6, spaceAfter=11
    ),
}


def render(*, title: str, sections: Iterable[Section], footer: str) -> bytes:
    """`footer` is on every page, beside its number."""
    story = [_paragraph(title, _TITLE, WIDTH)]
    for section in sections:
        story += _section(section, WIDTH)
    return _build(story, title, footer)


def render_sheet(*, title: str, rows: Rows, footer: str, zoom: float = 1) -> bytes:
    """One page, on which each row's sections stand side by side. Too much is printed smaller.

    `zoom` is the size that it is printed at if there is room.
    """
    return _build([_Sheet(title, rows, zoom)], title, footer)


def render_sheets(*, sheets: Mapping[str, Rows], footer: str) -> bytes:
    """Such a page for each title."""
    story: list[platypus.Flowable] = []
    for title, rows in sheets.items():
        story += [_Sheet(title, rows), platypus.PageBreak()]
    return _build(story[:-1], next(iter(sheets)), footer)


class _Sheet(platypus.Flowable):
    """ReportLab's own KeepInFrame lets nested tables overlap when it shrinks them."""

    def __init__(self, title: str, rows: Rows, zoom: float = 1) -> None:
        super().__init__()
        self.title, self.rows, self.zoom = title, rows, zoom

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        for step in count():
            self.scale = self.zoom * 0.95**step
            room = width / self.scale
            parts = [_paragraph(self.title, _TITLE, room)]
            parts += [_beside(row, room) for row in self.rows]
            self.content = platypus.Table([[parts]], [room], style=_FLUSH)
            needed = self.scale * self.content.wrapOn(self.canv, room, math.inf)[1]
            if needed <= height:
                break
        return width, needed

    def draw(self) -> None:
        self.canv.scale(self.scale, self.scale)
        self.content.drawOn(self.canv, 0, 0)


def _build(story: list[platypus.Flowable], title: str, footer: str) -> bytes:
    def sign(canvas: Any, document: Any) -> None:
        line = canvas.beginText(MARGIN + 6, MARGIN / 2)
        for font, run in pdf_lines.one_line(shortened(footer, ROOM_IN_THE_FOOTER), REGULAR):
            line.setFont(font, 7.5)
            line.textOut(run)
        canvas.drawText(line)
        canvas.setFont(REGULAR, 7.5)
        canvas.drawRightString(A4[0] - MARGIN - 6, MARGIN / 2, f"Page {document.page}")

    register()
    content = io.BytesIO()
    document = platypus.SimpleDocTemplate(
        content,
        pagesize=A4,
        title=title,
        author="",
        lang="en-GB",
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        topMargin=MARGIN,
        bottomMargin=MARGIN,
    )
    document.build(story, onFirstPage=sign, onLaterPages=sign)
    return content.getvalue()


def _beside(sections: Sequence[Section], width: float) -> platypus.Table:
    section_width = (width - GUTTER * (len(sections) - 1)) / len(sections)
    cells: list[Any] = []
    widths: list[float] = []
    for section in sections:
        if cells:
            cells.append("")
            widths.append(GUTTER)
        cells.append(list(_section(section, section_width)))
        widths.append(section_width)
    return platypus.Table([cells], widths, style=_FLUSH)


def _section(section: Section, width: float) -> Iterator[platypus.Flowable]:
    if section.title:
        yield _paragraph(section.title, _HEADING, width)
    for block in section.blocks:
        yield from _flowables(block, width)


def _flowables(block: Block, width: float) -> Iterator[platypus.Flowable]:
    if isinstance(block, Text):
        yield _paragraph(block.text, _TONES[block.tone], width)
    elif isinstance(block, Picture):
        picture = io.BytesIO(block.draw())
        yield platypus.Image(picture, width, block.millimetres_high * mm, kind="proportional")
    elif isinstance(block, Table):
        if block.caption:
            yield _paragraph(block.caption, _CAPTION, width)
        yield _table(block, width)


def _table(table: Table, width: float) -> platypus.Table:
    first_row = table.rows[0] if table.rows else table.header
    weights = table.widths or [1] * len(first_row)
    widths = [width * weight / sum(weights) for weight in weights]

    def cell(content: Cell, column: int, font: str) -> platypus.Flowable:
        room = widths[column] - 2 * CELL_PADDING
        if isinstance(content, Spread):
            return _spread(content, room)
        style = _CELL.clone("cell", fontName=font)
        if column and table.is_numeric:
            style.alignment = TA_RIGHT
        return _paragraph(shortened(as_plain(content), ROOM_IN_A_CELL), style, room)

    def cells(row: Sequence[Cell], font: str) -> list[platypus.Flowable]:
        return [cell(content, column, font) for column, content in enumerate(row)]

    rows = [cells(row, REGULAR) for row in table.rows]
    style: list[tuple] = [
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, "#d3dbe0"),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), CELL_PADDING),
        ("RIGHTPADDING", (0, 0), (-1, -1), CELL_PADDING),
    ]
    if table.header:
        rows.insert(0, cells(table.header, BOLD))
        style.append(("LINEBELOW", (0, 0), (-1, 0), 0.8, QUIET))
        style.append(("VALIGN", (0, 0), (-1, 0), "BOTTOM"))
        for column, heading in enumerate(table.header):
            if isinstance(heading, Grade):
                style.append(("LINEBELOW", (column, 0), (column, 0), 3, COLOURS[heading], "butt"))
    return platypus.Table(rows, widths, style=style, repeatRows=bool(table.header), spaceAfter=8)


def _spread(spread: Spread, width: float) -> shapes.Drawing:
    drawing, step = shapes.Drawing(width, 12), width / 100
    for grade, start, length in spread.stretches:
        fill = toColor(COLOURS[grade])
        drawing.add(
            shapes.Rect(start * step, 4, length * step, 8, fillColor=fill, strokeColor=None)
        )
    if spread.stretches:
        ends = (spread.low * step, 1.5, spread.high * step, 1.5)
        drawing.add(shapes.Line(*ends, strokeColor=toColor(INK), strokeWidth=1.5))
    return drawing


def _paragraph(text: str, style: ParagraphStyle, width: float) -> platypus.Paragraph:
    return platypus.Paragraph(pdf_lines.markup(text, style.fontName, style.fontSize, width), style)
