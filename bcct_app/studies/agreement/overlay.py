"""Markings drawn over their photograph, in its own pixels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import Marking
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose

PENS = 5  # The stylesheet gives each a colour and a dash.
# About a point, in units of its size. There are fewer than pens, so that twenty pairings differ.
_SHAPES = (
    ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0), (0, -1.3)),
    ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)),
    ((0, -1.4), (1.2, 0.7), (-1.2, 0.7), (0, -1.4)),
    ((0, 1.4), (1.2, -0.7), (-1.2, -0.7), (0, 1.4)),
)
_POINT_SIZE = 0.009  # As a share of the picture's longer side.
_DOTS = (*landmarks.ANCHORS, *landmarks.LOWEST_POINTS, "scale_mark")


@dataclass(frozen=True)
class Layer:
    """One marking, as SVG paths."""

    place: int
    marking: Marking
    point_size: float

    @property
    def pen(self) -> int:
        return self.place % PENS

    @property
    def lines(self) -> str:
        marking = self.marking
        outlines = [
            asymmetry.curve(marking[each]) for each in landmarks.CONTOURS if each in marking
        ]
        return _path([*outlines, *(marking.get(name, ()) for name in ("ruler", "scar_line"))])

    @property
    def points(self) -> str:
        points = [self.marking[name] for name in _DOTS if name in self.marking]
        points += self.marking.get("ruler", ())
        return _path(self._shape(point, self.point_size) for point in points)

    @property
    def levels(self) -> str:
        return _path(self._levels())

    @property
    def key(self) -> str:
        """Its shape, for the legend."""
        return _path([self._shape((46, 10), 5)])

    @property
    def tilt_degrees(self) -> float:
        return self.marking.get("tilt_degrees", 0)

    def _shape(self, point: Point, size: float) -> list[Point]:
        corners = _SHAPES[self.place % len(_SHAPES)]
        return [(point[0] + size * x, point[1] + size * y) for x, y in corners]

    def _levels(self) -> Iterator[Sequence[Point]]:
        """From each breast's lowest point to the midline, along what the marker took as level.

        The points are the picture's own, so only these show that the markers turned it differently.
        """
        level = landmarks.levelled(self.marking)
        for side in landmarks.SIDES:
            x, y = landmarks.lowest_point(level, side)
            if contour := level.get(f"{side}_contour"):
                x, y = max(asymmetry.curve(contour), key=lambda point: point[1])
            yield asymmetry.turned([(x, y), (level["notch"][0], y)], -self.tilt_degrees)


@dataclass(frozen=True)
class Overlay:
    photograph: Photograph
    is_shown: bool
    layers: Sequence[Layer | None]  # None where there is no marking.

    @classmethod
    def of(cls, photograph: Photograph, markings: Iterable[Marking | None]) -> "Overlay":
        # Adjudication is part of the review, so it ends with her consent to that.
        is_shown = consent.viewable(Purpose.REVIEW).filter(pk=photograph.pk).exists()
        size = _POINT_SIZE * max(photograph.width, photograph.height)
        layers = [
            Layer(place, marking, size) if marking else None
            for place, marking in enumerate(markings)
        ]
        return cls(photograph, is_shown, layers)


def _path(lines: Iterable[Iterable[Point]]) -> str:
    drawn = [" ".join(f"{x:.1f},{y:.1f}" for x, y in line) for line in lines]
    return "".join(f"M{line}" for line in drawn if line)
