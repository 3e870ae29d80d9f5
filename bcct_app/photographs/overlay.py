"""Drawing markings, alone or over their photograph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from bcct_app.clinical import alignment, asymmetry, landmarks
from bcct_app.clinical.alignment import Placement, Window
from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import Marking
from bcct_app.photographs.models import Photograph

Line = Sequence[Point]

PENS = 5  # The stylesheet gives each a colour and a dash.
# About a point, in units of its size. There are fewer than pens, so that twenty pairings differ.
_SHAPES = (
    ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0), (0, -1.3)),
    ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)),
    ((0, -1.4), (1.2, 0.7), (-1.2, 0.7), (0, -1.4)),
    ((0, 1.4), (1.2, -0.7), (-1.2, -0.7), (0, 1.4)),
)
_DOTS = (*landmarks.ANCHORS, *landmarks.LOWEST_POINTS, "scale_mark")
_POINT_SIZE = 0.013  # As a share of a window's width.


@dataclass(frozen=True)
class Layer:
    """One marking, as lines to draw."""

    place: int
    marking: Marking
    point_size: float

    @property
    def pen(self) -> int:
        return self.place % PENS

    @property
    def lines(self) -> list[Line]:
        marking = self.marking
        outlines = [
            asymmetry.curve(marking[each]) for each in landmarks.CONTOURS if each in marking
        ]
        return outlines + [marking[name] for name in ("ruler", "scar_line") if name in marking]

    @property
    def points(self) -> list[Line]:
        points = [self.marking[name] for name in _DOTS if name in self.marking]
        points += self.marking.get("ruler", ())
        return [self._shape(point, self.point_size) for point in points]

    @property
    def levels(self) -> list[Line]:
        """From each breast's lowest point to the midline, along what the marker took as level.

        In the picture's own pixels, only these show that two markers turned it differently.
        """
        level = landmarks.levelled(self.marking)
        lines = []
        for side in landmarks.SIDES:
            x, y = landmarks.lowest_point(level, side)
            if contour := level.get(f"{side}_contour"):
                x, y = max(asymmetry.curve(contour), key=lambda point: point[1])
            lines.append(asymmetry.turned([(x, y), (level["notch"][0], y)], -self.tilt_degrees))
        return lines

    @property
    def key(self) -> list[Line]:
        """Its shape, for the legend."""
        return [self._shape((46, 10), 5)]

    @property
    def tilt_degrees(self) -> float:
        return self.marking.get("tilt_degrees", 0)

    def _shape(self, point: Point, size: float) -> Line:
        corners = _SHAPES[self.place % len(_SHAPES)]
        return [(point[0] + size * x, point[1] + size * y) for x, y in corners]


@dataclass(frozen=True)
class Scene:
    """Markings in the levelled frame of `alignment`, perhaps over the photograph of one."""

    window: Window
    layers: Sequence[Layer]
    photograph: Photograph | None = None
    placement: Placement | None = None  # The photograph's.

    @classmethod
    def of(cls, marking: Marking, photograph: Photograph | None) -> Self:
        (placement,) = alignment.placements([marking])
        moved = placement.moved(marking)
        window = Window.around([moved])
        return cls(window, [layer_in(window, 0, moved)], photograph, placement)

    @classmethod
    def unmarked(cls, photograph: Photograph) -> Self:
        """All of it, as it was taken."""
        width = max(photograph.width, alignment.ASPECT * photograph.height)
        left, top = photograph.width - width, photograph.height - width / alignment.ASPECT
        return cls(Window(left / 2, top / 2, width), [], photograph, Placement((0, 0), 0, 1))

    @property
    def view_box(self) -> str:
        window = self.window
        return _numbers([window.left, window.top, window.width, window.height])

    @property
    def transform(self) -> str:
        assert self.placement
        return f"matrix({_numbers(self.placement.matrix)})"

    @property
    def midline(self) -> list[Line]:
        return [[(0, 0), (0, self.window.top + self.window.height)]]


def layer_in(window: Window, place: int, marking: Marking) -> Layer:
    return Layer(place, marking, _POINT_SIZE * window.width)


def svg_path(lines: Iterable[Line]) -> str:
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in line) for line in lines)


def _numbers(numbers: Iterable[float]) -> str:
    return " ".join(f"{number:.7g}" for number in numbers)
