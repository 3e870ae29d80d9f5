"""Charts as PNG, which a page under a strict content security policy and a PDF can both show."""

import io
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from itertools import combinations, product
from typing import Any, Concatenate, ParamSpec

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from bcct_app.clinical.agreement import Limits
from bcct_app.clinical.harris import GRADES, Grade

INK, QUIET = "#1c2a33", "#4d5d69"
# The stylesheet's colours. Each grade has a shape too.
COLOURS = dict(zip(GRADES, ("#14508c", "#a6cfee", "#f8cb85", "#a63a0a"), strict=True))
MARKERS = dict(zip(GRADES, "os^D", strict=True))

_PLOTS_IN_A_ROW = 4

_drawing = threading.Lock()  # Matplotlib's fonts are shared, and the server has many threads.
Arguments = ParamSpec("Arguments")


def chart(draw: Callable[Concatenate[Figure, Arguments], None]) -> Callable[..., bytes]:
    """Give `draw` a figure, and return the PNG. `stamp` is printed on it, to travel with it."""

    @wraps(draw)
    def as_png(*args: Any, stamp: str = "", **kwargs: Any) -> bytes:
        with _drawing:
            figure = Figure(figsize=(7.5, 3.6), dpi=180, layout="constrained")
            draw(figure, *args, **kwargs)
            if stamp:
                figure.suptitle(stamp, x=0.99, ha="right", fontsize=9, color=COLOURS[Grade.POOR])
            png = io.BytesIO()
            figure.savefig(png, format="png", metadata={"Software": None})
        return png.getvalue()

    return as_png


@chart
def scores_by_grade(
    figure: Figure,
    scores: np.ndarray,
    ranks: np.ndarray,
    thresholds: Sequence[float],
    given: Sequence[Grade],
) -> None:
    """A row of points for each reference grade, over the stretch of score that each grade gets."""
    axes = _axes(figure, "Score", "Reference grade")
    heights = ranks + np.random.default_rng(0).uniform(-0.28, 0.28, len(ranks))
    _scatter(axes, np.column_stack([scores, heights]), ranks)
    ends = np.r_[scores, thresholds]
    room = 0.1 * np.ptp(ends) or 1
    edges = [ends.min() - room, *thresholds, ends.max() + room]
    for threshold in thresholds:
        axes.axvline(threshold, color=INK, linewidth=1, linestyle="--")
    if edges == sorted(edges):
        for grade, low, high in zip(given, edges, edges[1:], strict=False):
            axes.axvspan(low, high, color=COLOURS[grade], alpha=0.16, linewidth=0, zorder=0)
            if high - low > 0.07 * (edges[-1] - edges[0]):
                axes.text((low + high) / 2, -0.68, grade.label, ha="center", color=INK)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(len(GRADES) - 0.5, -0.6))
    axes.set_yticks(range(len(GRADES)), [grade.label for grade in GRADES])


@chart
def feature_space(
    figure: Figure,
    points: np.ndarray,
    ranks: np.ndarray,
    labels: Sequence[str],
    weights: np.ndarray,
    thresholds: Sequence[float],
) -> None:
    """Patients on two or three measures, with the lines or planes `weights @ x = threshold`."""
    figure.set_size_inches(7.5, 5)
    room = 0.04 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    box = np.column_stack([points.min(axis=0) - room, points.max(axis=0) + room])
    cuts = []
    for level in thresholds:
        cut = cut_through(box, weights, level)
        if len(cut):
            cuts.append(cut)
    if len(labels) == 2:
        axes = _axes(figure, *labels)
        for cut in cuts:
            axes.plot(*cut.T, color=INK, linewidth=1, linestyle="--")
    else:
        axes = figure.add_subplot(projection="3d", proj_type="ortho", computed_zorder=False)
        axes.set(xlabel=labels[0], ylabel=labels[1], zlabel=labels[2], zlim=box[2])
        axes.zaxis.labelpad = 14
        axes.locator_params(nbins=5)
        axes.set_box_aspect((1, 1, 0.85), zoom=1.05)
        axes.view_init(*_nearly_edge_on(weights * np.ptp(box, axis=1) / (1, 1, 0.85)))
        for cut in cuts:
            axes.add_collection3d(Poly3DCollection([cut], fc=(QUIET, 0.15), ec=QUIET))
    _scatter(axes, points, ranks)
    axes.set(xlim=box[0], ylim=box[1])
    figure.legend(title="Reference grade", loc="outside right center", frameon=False)


@chart
def reliability(figure: Figure, stated: Sequence[float], observed: Sequence[float]) -> None:
    axes = _axes(figure, "Chance stated (%)", "How often it came true (%)")
    axes.plot([0, 100], [0, 100], color=QUIET, linewidth=1, linestyle="--", label="Ideal")
    percents = 100 * np.array([stated, observed])
    axes.plot(*percents, "o-", color=COLOURS[Grade.EXCELLENT], label="This model", clip_on=False)
    axes.set(xlim=(0, 100), ylim=(0, 100))
    axes.legend(frameon=False)


@chart
def ensemble_size(figure: Figure, errors: Mapping[str, Sequence[float]], chosen: int) -> None:
    """Each fusion's error with 1, 2, 3… members."""
    axes = _axes(figure, "Members in the ensemble", "Cross-validated error (%)")
    styles = ((COLOURS[Grade.EXCELLENT], "-"), (COLOURS[Grade.POOR], ":"))
    for (name, curve), (colour, line) in zip(errors.items(), styles, strict=False):
        sizes = np.arange(1, len(curve) + 1)
        axes.plot(sizes, 100 * np.array(curve), color=colour, linestyle=line, label=name)
    axes.axvline(chosen, color=INK, linewidth=1, linestyle="--", label=f"Chosen: {chosen}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)


@chart
def threshold_scale(
    figure: Figure, bands: Sequence[tuple[Grade, float, float, str]], position: float, label: str
) -> None:
    """Each band is a grade, its start and end in percent, and the threshold at its end."""
    figure.set_size_inches(7.5, 0.85)
    axes = figure.add_subplot(xlim=(0, 100), ylim=(-0.75, 2.2))
    axes.set_axis_off()
    for grade, start, end, threshold in bands:
        axes.fill_between([start, end], 0, 1, facecolor=COLOURS[grade], edgecolor="white")
        if end - start > 9:
            ink = "white" if grade in (Grade.EXCELLENT, Grade.POOR) else INK
            axes.text((start + end) / 2, 0.47, grade.label, ha="center", va="center", color=ink)
        if end > start:
            axes.text(end, -0.15, threshold, ha="center", va="top", color=INK)
    axes.plot(position, 1.2, "v", markersize=8, color=INK)
    axes.text(min(max(position, 9), 91), 1.6, label, ha="center", color=INK, weight="bold")


@chart
def bland_altman(figure: Figure, plots: Sequence[tuple[str, np.ndarray, Limits]]) -> None:
    """A small plot for each title, its values (cases by two) and their limits of agreement."""
    rows = math.ceil(len(plots) / _PLOTS_IN_A_ROW)
    height = 0.8 + 1.7 * rows
    figure.set_size_inches(7.5, height)
    figure.set_layout_engine("none")  # Fitting so many axes takes longer than drawing them.
    margins = {"left": 0.1, "right": 0.99, "top": 1 - 0.45 / height, "bottom": 0.6 / height}
    grid = figure.add_gridspec(rows, _PLOTS_IN_A_ROW, wspace=0.42, hspace=0.42, **margins)
    bias: dict[str, Any] = {"color": INK, "linewidth": 1}
    limit: dict[str, Any] = {"color": COLOURS[Grade.POOR], "linewidth": 1, "linestyle": "--"}
    for place, (title, values, limits) in enumerate(plots):
        axes = figure.add_subplot(grid[place])
        axes.set_title(title, fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=7)
        axes.locator_params(nbins=4)
        points = values.mean(axis=1), values[:, 0] - values[:, 1]
        opacity = 0.7 if len(values) < 200 else 0.3
        axes.plot(*points, "o", color=COLOURS[Grade.EXCELLENT], markersize=3, mew=0, alpha=opacity)
        axes.axhline(limits.bias.value, **bias)
        for level in (limits.lower, limits.upper):
            axes.axhline(level, **limit)
    figure.supxlabel("Mean of the two readings", fontsize=9, x=0.1, ha="left", y=0.1 / height)
    figure.supylabel("Difference", fontsize=9, x=0.01)
    keys = [Line2D([], [], label="Bias", **bias), Line2D([], [], label="95% limits", **limit)]
    figure.legend(handles=keys, loc="lower right", ncols=2, frameon=False, fontsize=9)


def cut_through(box: np.ndarray, weights: np.ndarray, level: float) -> np.ndarray:
    """The corners, in order, of the part of `weights @ x = level` inside a box of shape (p, 2)."""
    crossings = []
    for one, other in combinations(np.array(list(product(*box))), 2):
        here, there = weights @ one - level, weights @ other - level
        if np.count_nonzero(one != other) == 1 and (here <= 0) != (there <= 0):
            crossings.append(one + (other - one) * here / (here - there))
    corners = np.array(crossings)
    if len(corners) < 3:
        return corners
    offsets = (corners - corners.mean(axis=0)) / np.ptp(box, axis=1)
    flat = offsets @ np.linalg.svd(offsets)[2][:2].T
    return corners[np.argsort(np.arctan2(*flat.T))]


def _nearly_edge_on(normal: np.ndarray) -> tuple[float, float]:
    """The elevation and azimuth from which parallel planes hide the fewest patients."""
    elevation, azimuths = np.radians(16), np.radians(np.r_[-70:-19:5, -160:-109:5])
    across = np.cos(elevation) * (normal[0] * np.cos(azimuths) + normal[1] * np.sin(azimuths))
    facing = abs(across + normal[2] * np.sin(elevation)) / (np.linalg.norm(normal) or 1)
    return np.degrees(elevation), np.degrees(azimuths[abs(facing - 0.12).argmin()])


def _axes(figure: Figure, across: str, up: str) -> Any:
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _scatter(axes: Any, points: np.ndarray, ranks: np.ndarray) -> None:
    for grade in GRADES:
        own = points[ranks == grade.rank]
        if len(own):
            style = {"marker": MARKERS[grade], "markerfacecolor": COLOURS[grade], "color": INK}
            axes.plot(*own.T, linestyle="", markersize=5, mew=0.5, label=grade.label, **style)
