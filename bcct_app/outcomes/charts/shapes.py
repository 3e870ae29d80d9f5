"""What a chart is made of. Places are in percent, so that text keeps its size on any screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from bcct_app.reports.blocks import Link, Text


class Stretch(NamedTuple):
    style: str  # A grade, or "plain".
    start: float
    length: float


class Bar(NamedTuple):
    name: str
    stretches: Sequence[Stretch]
    figure: str
    url: str
    detail: str = ""
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Bars:
    template: ClassVar = "outcomes/charts/bars.html"

    bars: Sequence[Bar]

    @property
    def is_stacked(self) -> bool:
        return any(bar.interval for bar in self.bars)


class Label(NamedTuple):
    """Text beside a point, so many pixels to its right and below it."""

    text: str
    right: float
    down: float
    anchor: Literal["start", "middle", "end"] = "middle"
    leader: tuple[int, int] | None = None  # Where a line from the point ends, if it needs one.


class Point(NamedTuple):
    x: float  # From the left.
    y: float  # From the top.
    description: str
    url: str
    style: Literal["plain", "small", "outside"]
    label: Label | None = None
    interval: tuple[float, float] | None = None


class Band(NamedTuple):
    style: Literal["inner", "outer"]
    name: str
    corners: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Plot:
    """Shares, from none at the bottom to all at the top."""

    template: ClassVar = "outcomes/charts/plot.html"
    levels: ClassVar = [(100 - share, f"{share}%") for share in range(0, 101, 25)]

    across: str
    ticks: Sequence[tuple[float, str]]
    points: Sequence[Point]
    small: str  # What a hollow point means.
    bands: Sequence[Band] = ()
    overall: tuple[float, str] | None = None  # A level line's height, and its name.
    path: Sequence[tuple[float, float]] = ()
    key: Sequence[Link] = ()  # The points in words, where they are few.

    @property
    def has_small(self) -> bool:
        return any(point.style == "small" for point in self.points)


@dataclass(frozen=True)
class Chart:
    title: str
    drawing: Bars | Plot
    notes: Sequence[Text] = ()


def height_of(share: float) -> float:
    return 100 * (1 - share)
