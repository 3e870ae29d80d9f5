"""A hundred figures, ten to a row. The page and the PDF draw them from the same outline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.reports.charts import COLOURS, INK, QUIET, chart

FIGURES, IN_A_ROW = 100, 10
# A figure stands in a square of this side, with y downwards.
SIDE = 20
HEAD = (10, 3.4, 2.3)  # Its centre and radius.
_RIGHT_HALF = [(2.5, 6.5), (5.6, 15), (2, 15), (2, 18.8)]
BODY = [(10 + x, y) for x, y in _RIGHT_HALF] + [(10 - x, y) for x, y in reversed(_RIGHT_HALF)]
# In grey, Excellent and Poor are both dark, and Good and Fair both light. Stripes tell them apart.
STRIPES: dict[Grade, Sequence[tuple[float, ...]]] = {
    Grade.FAIR: [(7, 9, 13, 9), (6.2, 11.1, 13.8, 11.1), (5.4, 13.2, 14.6, 13.2)],
    Grade.POOR: [(8.6, 7.5, 7, 14.2), (10, 7.5, 10, 14.2), (11.4, 7.5, 13, 14.2)],
}

MEANINGS = {
    Grade.EXCELLENT: "The treated breast looks almost the same as the other.",
    Grade.GOOD: "It looks slightly different.",
    Grade.FAIR: "It looks clearly different, but is not badly out of shape.",
    Grade.POOR: "It is badly out of shape.",
}


def out_of_a_hundred(counts: Sequence[int]) -> list[int]:
    """By largest remainders, so that they sum to 100. A tie goes to the later, and worse, grade."""
    parts = [divmod(FIGURES * count, sum(counts)) for count in counts]
    shares = [whole for whole, _ in parts]
    by_claim = sorted(range(len(parts)), key=lambda place: (parts[place][1], place), reverse=True)
    for place in by_claim[: FIGURES - sum(shares)]:
        shares[place] += 1
    return shares


@dataclass(frozen=True)
class Share:
    grade: Grade
    women: int
    figures: int

    @property
    def number(self) -> str:
        """A result that happened is never shown as none."""
        return "Under 1" if self.women and not self.figures else str(self.figures)

    @property
    def meaning(self) -> str:
        return MEANINGS[self.grade]

    @property
    def stripes(self) -> Sequence[tuple[float, ...]]:
        """Each from one x and y to another."""
        return STRIPES.get(self.grade, ())


@dataclass(frozen=True)
class Pictogram:
    counts: Sequence[int]  # Of women, by grade.

    side: ClassVar = SIDE
    width: ClassVar = SIDE * IN_A_ROW
    head: ClassVar = HEAD
    body: ClassVar = BODY

    @property
    def shares(self) -> list[Share]:
        return list(map(Share, GRADES, self.counts, out_of_a_hundred(self.counts)))

    @property
    def figures(self) -> list[tuple[Grade, int, int]]:
        """Each one's grade, and the left and top of its square."""
        grades = [share.grade for share in self.shares for _ in range(share.figures)]
        return [
            (grade, SIDE * (place % IN_A_ROW), SIDE * (place // IN_A_ROW))
            for place, grade in enumerate(grades)
        ]

    @property
    def description(self) -> str:
        shares = ", ".join(f"{each.number} {each.grade.label}" for each in self.shares)
        return f"Of {FIGURES} women: {shares}."


@chart
def as_png(figure: Figure, pictogram: Pictogram) -> None:
    """With its key beside it."""
    figure.set_size_inches(7.5, 4.2)
    figure.set_dpi(240)
    figure.set_layout_engine("none")
    height = pictogram.width
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, height * 7.5 / 4.2), ylim=(height, 0))
    axes.set_axis_off()
    for grade, left, top in pictogram.figures:
        _draw_woman(axes, grade, left, top)
    left = pictogram.width + 8
    for row, share in enumerate(pictogram.shares):
        top = 12 + 48 * row
        _draw_woman(axes, share.grade, left, top)
        heading, indent = f"{share.number} {share.grade.label}", left + SIDE + 3
        axes.text(indent, top + 10, heading, size=19, weight="bold", color=INK)
        axes.text(indent, top + 15, share.meaning, size=12, color=QUIET, va="top", wrap=True)


def _draw_woman(axes: Any, grade: Grade, left: float, top: float) -> None:
    style: dict[str, Any] = {"facecolor": COLOURS[grade], "edgecolor": INK, "linewidth": 0.6}
    x, y, radius = HEAD
    axes.add_artist(Circle((left + x, top + y), radius, **style))
    axes.add_artist(Polygon([(left + x, top + y) for x, y in BODY], **style))
    colour = "white" if grade is Grade.POOR else INK
    for x1, y1, x2, y2 in STRIPES.get(grade, ()):
        axes.plot([left + x1, left + x2], [top + y1, top + y2], colour, solid_capstyle="butt")
