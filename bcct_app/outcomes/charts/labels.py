"""Names beside a plot's points, wherever a phone has room for them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bcct_app.outcomes.charts.shapes import Label, Point

LONGEST = 14
WIDTH, HEIGHT, LETTER, LINE, DOT = 270, 256, 7.5, 14, 6  # In pixels, on a phone.


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "_Box") -> bool:
        is_beside = self.right <= other.left or other.right <= self.left
        return not (is_beside or self.bottom <= other.top or other.bottom <= self.top)


def short_names(names: Sequence[str]) -> list[str]:
    """Long names lose the first words that all share. One that is then ambiguous is left empty."""
    words = [name.split() for name in names]
    if max(map(len, names)) > LONGEST:
        while all(len(own) > 1 and own[0] == words[0][0] for own in words):
            words = [own[1:] for own in words]
    short = [_cut(" ".join(own)) for own in words]
    return [name if short.count(name) == 1 else "" for name in short]


def labelled(points: Sequence[Point], names: Mapping[int, str]) -> list[Point]:
    """`names` is by each point's position. Where room runs out, the first in it are served."""
    points = list(points)
    centres = [_pixels(point) for point in points]
    taken = [_Box(x - DOT, y - DOT, x + DOT, y + DOT) for x, y in centres]
    for position, name in names.items():
        overlapping = sum(math.dist(centres[position], other) < 1.5 * DOT for other in centres)
        if not name or overlapping > 1:  # There, a name could be read as another's.
            continue
        for label, box in _places(points[position], name):
            if box.left >= 0 and box.right <= WIDTH and not any(map(box.meets, taken)):
                points[position] = points[position]._replace(label=label)
                taken.append(box)
                break
    return points


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1].rstrip()}…"


def _pixels(point: Point) -> tuple[float, float]:
    return point.x * WIDTH / 100, point.y * HEIGHT / 100


def _places(point: Point, name: str) -> Iterator[tuple[Label, _Box]]:
    x, y = _pixels(point)
    width = LETTER * len(name)
    for label, left in (
        (Label(name, 0, -11), x - width / 2),
        (Label(name, 0, 20), x - width / 2),
        (Label(name, 10, 4, "start"), x + 10),
        (Label(name, -10, 4, "end"), x - 10 - width),
        (Label(name, 4, -11, "end"), x + 4 - width),
        (Label(name, 4, 20, "end"), x + 4 - width),
    ):
        bottom = y + label.down + 3
        yield label, _Box(left, bottom - LINE, left + width, bottom)
