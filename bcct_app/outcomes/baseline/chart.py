"""The picture of a change from baseline."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from bcct_app.clinical import intervals
from bcct_app.outcomes.charts.printing import can_be_drawn
from bcct_app.reports.charts import INK, QUIET, chart

_STYLES = (("#14508c", "o", "First group"), ("#a63a0a", "s", "Second group"))


@chart
def changes_by_group(
    figure: Figure, names: Sequence[str], changes: Sequence[Sequence[float]], label: str
) -> None:
    """A row for each group: a point for each patient, over their mean and its interval."""
    figure.set_size_inches(4.8, 2.9)  # Small, so that a phone can read its text.
    figure.set_dpi(240)
    axes = figure.add_subplot(xlabel=f"Change in {label}", ylim=(1.55, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    axes.axvline(0, color=QUIET, linewidth=1, linestyle="--")
    chance, titles = np.random.default_rng(0), []
    for row, (name, own, (colour, marker, plainly)) in enumerate(
        zip(names, changes, _STYLES, strict=True)
    ):
        heights = row + chance.uniform(-0.3, 0.1, len(own))
        axes.plot(own, heights, marker, color=colour, alpha=0.45, markersize=4, mew=0)
        mean = intervals.mean(own)
        axes.plot([mean.low, mean.high], [row + 0.27] * 2, color=INK, linewidth=2)
        axes.plot(mean.value, row + 0.27, "D", color=INK, markersize=6)
        lines = textwrap.wrap(name if can_be_drawn(name) else plainly, 16, max_lines=3)
        titles.append("\n".join([*lines, f"n = {len(own):,}"]))
    axes.set_yticks([0, 1], titles, parse_math=False)
    axes.set_title("← Better", loc="left", fontsize=10, color=QUIET)
    axes.set_title("Worse →", loc="right", fontsize=10, color=QUIET)
