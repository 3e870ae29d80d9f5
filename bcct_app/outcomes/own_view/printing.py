"""The pictogram as a picture, for a PDF."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from bcct_app.clinical.harris import Grade
from bcct_app.outcomes.own_view.pictogram import BODY, HEAD, SIDE, STRIPES, Pictogram
from bcct_app.reports.charts import COLOURS, INK, QUIET, chart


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
