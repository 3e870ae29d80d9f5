"""A chart as a picture, for a PDF."""

import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.conf import settings
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon

from bcct_app.outcomes.charts.shapes import Bars, Chart, Plot
from bcct_app.reports.blocks import Block, Picture, Text
from bcct_app.reports.charts import COLOURS, INK, QUIET, chart

_LAST_LETTER = "\u04ff"  # The chart's font has Latin, Greek and Cyrillic.
_FILLS = {grade.value: colour for grade, colour in COLOURS.items()}
_FILLS |= {"plain": QUIET, "inner": "#cfdfea", "outer": "#eaf0f5"}
_POINTS: dict[str, dict[str, Any]] = {
    "plain": {"marker": "o", "color": "#14508c"},
    "small": {"marker": "o", "color": QUIET, "markerfacecolor": "white"},
    "outside": {"marker": "o", "color": "#a63a0a"},
}
_ANCHORS = {"start": "left", "middle": "center", "end": "right"}


def blocks(shown: Chart) -> Iterator[Block]:
    draw = _bars if isinstance(shown.drawing, Bars) else _plot
    stamp = "Synthetic data" if settings.DEMO else ""
    picture = partial(draw, shown.title, shown.drawing, stamp=stamp)
    yield Picture("chart", shown.title, picture, millimetres_high=200)
    if isinstance(shown.drawing, Plot) and shown.drawing.key:
        yield Text(" · ".join(map(str, shown.drawing.key)), "hint")
    yield from shown.notes


def can_be_drawn(text: str) -> bool:
    return all(letter <= _LAST_LETTER or letter in "…−" for letter in text)


def _axes(figure: Figure, title: str, **limits: Any) -> Any:
    axes = figure.add_subplot(**limits)
    axes.spines[["top", "right"]].set_visible(False)
    if can_be_drawn(title):
        axes.set_title(textwrap.fill(title, 60), loc="left", fontsize=11, pad=14, parse_math=False)
    return axes


@chart
def _bars(figure: Figure, title: str, drawing: Bars) -> None:
    rows = range(len(drawing.bars))
    figure.set_size_inches(7.5, min(1.3 + 0.38 * len(rows), 12))
    axes = _axes(figure, title, xlim=(0, 100), ylim=(len(rows) - 0.4, -0.5))
    axes.xaxis.set_major_formatter("{x:.0f}%")
    names = []
    for row, bar in enumerate(drawing.bars):
        for style, start, length in bar.stretches:
            axes.barh(row, length, 0.55, start, color=_FILLS[style])
        if bar.interval:
            axes.plot(bar.interval, [row + 0.38] * 2, color=INK, linewidth=1.5)
        axes.text(102, row, f"{bar.figure}  {bar.detail}", va="center", fontsize=9)
        name = bar.name if can_be_drawn(bar.name) else f"Row {row + 1}"
        names.append("\n".join(textwrap.wrap(name, 28, max_lines=2, placeholder="…")))
    axes.set_yticks(rows, names, parse_math=False, fontsize=9)
    if drawing.is_stacked:
        keys = [Patch(color=colour, label=grade.label) for grade, colour in COLOURS.items()]
        figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False)


@chart
def _plot(figure: Figure, title: str, plot: Plot) -> None:
    axes = _axes(figure, title, xlim=(0, 100), ylim=(100, 0), xlabel=plot.across)
    axes.set_xticks(*zip(*plot.ticks, strict=True))
    axes.set_yticks(*zip(*plot.levels, strict=True))
    for band in plot.bands:
        axes.add_patch(Polygon(band.corners, fc=_FILLS[band.style], ec="#8fa3b1", label=band.name))
    if plot.overall:
        axes.axhline(plot.overall[0], color=INK, linewidth=1, ls="--", label=plot.overall[1])
    if plot.path:
        axes.plot(*zip(*plot.path, strict=True), color=QUIET, linewidth=1)
    for point in plot.points:
        if point.interval:
            axes.plot([point.x] * 2, point.interval, color=QUIET, linewidth=1.5)
        axes.plot(point.x, point.y, clip_on=False, zorder=3, **_POINTS[point.style])
        if point.label and can_be_drawn(point.label.text):
            text, right, down, anchor, leader = point.label
            offset = {"xytext": (0.7 * right, -0.7 * down), "textcoords": "offset points"}
            style = {"ha": _ANCHORS[anchor], "fontsize": 8, "parse_math": False}
            axes.annotate(text, (point.x, point.y), **offset, **style)
            if leader:
                offset["xytext"] = (0.7 * leader[0], -0.7 * leader[1])
                line = {"arrowstyle": "-", "color": QUIET, "linewidth": 0.7, "shrinkA": 0}
                axes.annotate("", (point.x, point.y), **offset, arrowprops=line)
    if plot.has_small:
        axes.plot([], [], linestyle="", label=plot.small, **_POINTS["small"])
    if plot.bands or plot.has_small:
        figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=8)
