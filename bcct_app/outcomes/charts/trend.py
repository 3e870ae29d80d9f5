"""The share that is Excellent or Good, by year of surgery."""

import math

from bcct_app.outcomes.charts.shapes import Chart, Label, Plot, Point, height_of
from bcct_app.outcomes.report.groups import SMALL_GROUP, Rows, percent
from bcct_app.reports.blocks import Text

MOST_TICKS = 6  # As many years, or labels of points, as fit across a phone.
SHORTER_FOLLOW_UP = (
    "Recent years have had shorter follow-up, so they may look better than they will."
)


def chart(rows: Rows) -> Chart | None:
    """Each row is named for its year, if it has one."""
    years = {int(name): group for name, group in rows if name.isdigit() and group.graded}
    if not years:
        return None
    span = range(min(years), max(years) + 1)

    def place(year: int) -> float:
        return 100 * (year - span.start + 0.4) / len(span)

    points = []
    for year, group in years.items():
        share = group.acceptable.share_of(group.graded)
        label = Label(percent(share.value), 9, -7, "start")
        point = Point(
            x=place(year),
            y=height_of(share.value),
            description=f"{year}: {group.in_words}",
            url=group.graded.url,
            style="small" if group.is_small else "plain",
            label=label if len(span) <= MOST_TICKS else None,
            interval=(height_of(share.high), height_of(share.low)),
        )
        points.append(point)
    step = math.ceil(len(span) / MOST_TICKS)
    plot = Plot(
        across="Year of surgery",
        ticks=[(place(year), str(year)) for year in span[::-step]],
        points=points,
        small=f"Under {SMALL_GROUP} graded: may be largely chance",
        path=[(point.x, point.y) for point in points],
    )
    title = "Excellent or Good by year, with 95% intervals"
    return Chart(title, plot, [Text(SHORTER_FOLLOW_UP, "warning")])
