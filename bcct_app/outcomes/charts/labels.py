"""Names beside a plot's points, wherever a phone has room for them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from bcct_app.outcomes.charts.shapes import Label, Point

LONGEST = 14
WIDTH, HEIGHT, LETTER, LINE, DOT = 270, 256, 7.5, 14, 6  # In pixels, on a phone.
CROWDED = 4 * DOT
LEADERS = (24, 40, 58, 80)  # Their lengths.
DIRECTIONS = (45, -45, 135, -135, 90, -90, 20, -20, 160, -160, 70, -70, 110, -110)  # In degrees.


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def is_on_the_plot(self) -> bool:
        is_across = self.left >= 0 and self.right <= WIDTH
        return is_across and self.top >= -2 * LINE and self.bottom <= HEIGHT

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
    written: list[_Box] = []
    for position, name in names.items():
        if not name:
            continue
        centre = centres[position]
        places = list(_led_away(name))
        # In a crowd, a name with no line to its point could be read as another's.
        if sum(math.dist(centre, other) < CROWDED for other in centres) == 1:
            places = [*_beside(name), *places]
        for label in places:
            box, line = _box(centre, label), _line(centre, label)
            if not box.is_on_the_plot or any(map(box.meets, taken)):
                continue
            if not any(part.meets(other) for part in line for other in written):
                points[position] = points[position]._replace(label=label)
                taken += [box, *line]
                written.append(box)
                break
    return points


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1].rstrip()}…"


def _pixels(point: Point) -> tuple[float, float]:
    return point.x * WIDTH / 100, point.y * HEIGHT / 100


def _beside(name: str) -> Iterator[Label]:
    yield from (Label(name, 0, -11), Label(name, 0, 20))
    yield from (Label(name, 10, 4, "start"), Label(name, -10, 4, "end"))
    yield from (Label(name, 4, -11, "end"), Label(name, 4, 20, "end"))


def _led_away(name: str) -> Iterator[Label]:
    """Nearest first."""
    for length, degrees in product(LEADERS, DIRECTIONS):
        angle = math.radians(degrees)
        right, down = round(length * math.cos(angle)), round(length * math.sin(angle))
        if right >= 0:
            yield Label(name, right + 3, down + 4, "start", (right, down))
        else:
            yield Label(name, right - 3, down + 4, "end", (right, down))


def _box(centre: tuple[float, float], label: Label) -> _Box:
    x, y = centre
    width = LETTER * len(label.text)
    left = x + label.right - width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    bottom = y + label.down + 3
    return _Box(left, bottom - LINE, left + width, bottom)


def _line(centre: tuple[float, float], label: Label) -> list[_Box]:
    """Its leader, as a row of specks."""
    if not label.leader:
        return []
    (x, y), (right, down) = centre, label.leader
    specks = [(x + right * tenth / 10, y + down * tenth / 10) for tenth in range(1, 11)]
    return [_Box(x - 1, y - 1, x + 1, y + 1) for x, y in specks]
