"""What the pages draw as SVG, as pictures for a PDF. The geometry is the pages' own."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from PIL import Image

from bcct_app.clinical.alignment import ASPECT, Placement, Window
from bcct_app.pages.side_by_side.pictures import EARLIER_PEN, LATER_PEN
from bcct_app.patients.course_chart import CourseChart
from bcct_app.photographs.overlay import Scene
from bcct_app.reports.charts import COLOURS, INK, QUIET, chart

SCENE_INCHES = 4
# Darker than on the screen, since they are printed on white.
_PENS: dict[int, dict[str, Any]] = {
    EARLIER_PEN: {"color": "#c25400", "linestyle": (0, (3.5, 2.5))},
    LATER_PEN: {"color": "#0b5a94", "linestyle": "-"},
}
_BEYOND = {"": "o", "above": "^", "below": "v"}
_SCORE: dict[str, Any] = {"color": INK, "markersize": 6, "linestyle": ""}
_OPINION: dict[str, Any] = _SCORE | {"marker": "D", "markersize": 10, "markerfacecolor": "none"}


@chart
def draw_scene(figure: Figure, scene: Scene, photograph: Image.Image | None) -> None:
    figure.set_layout_engine("none")
    figure.set_size_inches(SCENE_INCHES, SCENE_INCHES / ASPECT)
    figure.set_facecolor("#f2f5f7")
    window = scene.window
    left, right = window.left, window.left + window.width
    top, bottom = window.top, window.top + window.height
    axes = _canvas(figure, (left, right), (bottom, top))
    if photograph and scene.placement:
        pixels = _through(window, photograph, scene.placement, round(SCENE_INCHES * figure.dpi))
        axes.imshow(pixels, extent=(left, right, bottom, top), aspect="auto")
    axes.axvline(0, color=QUIET, linewidth=0.5)
    for layer in scene.layers:
        pen = _PENS[layer.pen]
        if photograph:  # So that a line shows on any skin.
            pen = pen | {"path_effects": [withStroke(linewidth=2.6, foreground="#ffffffaa")]}
        for line in layer.lines:
            axes.plot(*np.transpose(line), linewidth=1.5, **pen)
        for line in layer.levels:
            axes.plot(*np.transpose(line), linewidth=0.7, **pen)
        for line in layer.points:
            axes.plot(*np.transpose(line), linewidth=1.2, **(pen | {"linestyle": "-"}))


@chart
def draw_course(figure: Figure, course: CourseChart) -> None:
    figure.set_layout_engine("none")
    key_height = 24
    figure.set_size_inches(course.width / 96, (course.height + key_height) / 96)
    axes = _canvas(figure, (0, course.width), (course.height + key_height, 0))
    _draw_frame(axes, course)
    points = course.points
    axes.plot([each.x for each in points], [each.y for each in points], color=INK, linewidth=1.5)
    for opinion in course.opinions:
        axes.plot(opinion.x, opinion.y, **_OPINION)
    for point in points:
        fill = "white" if point.is_early else INK
        axes.plot(point.x, point.y, marker=_BEYOND[point.beyond], markerfacecolor=fill, **_SCORE)
    keys = [Line2D([], [], label="Score", marker="o", **_SCORE)]
    if course.has_early_points:
        keys.append(Line2D([], [], label="Early", marker="o", markerfacecolor="white", **_SCORE))
    if course.has_points_beyond:
        keys.append(Line2D([], [], label="Off the scale", marker="v", **_SCORE))
    if course.opinions:
        keys.append(Line2D([], [], label="Her own opinion", **_OPINION))
    figure.legend(handles=keys, loc="lower right", ncols=4, frameon=False, borderaxespad=0)


def _draw_frame(axes: Any, course: CourseChart) -> None:
    """The grades' bands, the dates and her operations."""

    def write(x: float, y: float, text: str, align: str = "center", colour: str = INK) -> None:
        axes.text(x, y, text, ha=align, va="center", color=colour, fontsize=9)

    for band in course.bands:
        edges, colour = (band.top, band.top + band.height), COLOURS[band.grade]
        axes.fill_between([course.left, course.right], *edges, color=colour, alpha=0.2, lw=0)
        axes.fill_between([course.left - 5, course.left], *edges, color=colour, lw=0)
        write(course.left - 10, band.name_y, band.grade.label, "right")
    for band in course.bands[1:]:
        axes.hlines(band.top, course.left, course.right, color=QUIET, linewidth=0.5)
    for tick in course.thresholds:
        write(course.left - 10, tick.position, tick.text, "right", QUIET)
    for tick in course.dates:
        axes.vlines(tick.position, course.bottom, course.bottom + 5, color=QUIET, linewidth=0.7)
        write(tick.position, course.bottom + 15, tick.text, colour=QUIET)
    for flag in course.flags:
        xs, ys = [flag.text_x, flag.x, flag.x], [17, course.top, course.bottom]
        axes.plot(xs, ys, color=INK, linewidth=0.8, linestyle="--")
        write(flag.text_x, 8, flag.text)


def _canvas(figure: Figure, across: tuple[float, float], down: tuple[float, float]) -> Any:
    axes = figure.add_axes((0, 0, 1, 1), xlim=across, ylim=down, autoscale_on=False)
    axes.set_axis_off()
    return axes


def _through(window: Window, photograph: Image.Image, placement: Placement, width: int) -> Any:
    """Only what shows in the window, so that the file holds nothing more of her than the page."""
    step = window.width / width
    reduction = max(int(step / placement.scale), 1)  # Or fine detail would turn to noise.
    a, b, c, d, e, f = placement.matrix
    to_frame = np.array([[a, c, e], [b, d, f], [0, 0, 1]]) @ np.diag([reduction, reduction, 1])
    from_output = np.array([[step, 0, window.left], [0, step, window.top], [0, 0, 1]])
    back = np.linalg.solve(to_frame, from_output)[:2].ravel().tolist()
    source = photograph.convert("RGB").reduce(reduction).convert("RGBA")
    size = (width, round(width / ASPECT))
    return source.transform(size, Image.Transform.AFFINE, back, Image.Resampling.BICUBIC)
