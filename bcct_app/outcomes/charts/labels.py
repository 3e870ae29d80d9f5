"""Names beside a plot's points, wherever every screen has room for them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product, starmap
from typing import NamedTuple

from bcct_app.outcomes.charts.shapes import Label, Point

LONGEST = 14
# In pixels. The widths run from a phone's to a desktop's.
WIDTHS, HEIGHT, HEADROOM = (270, 400, 600, 816), 256, 28
LETTER, LINE, DOT = 7.5, 14, 5
CROWDED, CLEAR = 24, 16  # From a point to the next, and from a name to another's point.
LEADERS = range(24, 170, 16)  # Their lengths.
DIRECTIONS = (-90, 90, -45, 45, -135, 135, 70, 110, -20, 20, -160, 160)  # In degrees.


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
    screens = [_Screen(points, width) for width in WIDTHS]
    for position, name in names.items():
        if not name:
            continue
        places = list(_led_away(name))
        # In a crowd, a name with no line to its point could be read as another's.
        if not screens[0].is_crowded(position):
            places = [*_beside(name), *places]
        for label in places:
            if all(screen.has_room(position, label) for screen in screens):
                points[position] = points[position]._replace(label=label)
                for screen in screens:
                    screen.write(position, label)
                break
    return points


class _Screen:
    """What is where, on a plot of one width. Points spread with the width, and names do not."""

    def __init__(self, points: Sequence[Point], width: int) -> None:
        self.width = width
        self.centres = [(point.x * width / 100, point.y * HEIGHT / 100) for point in points]
        self.names: list[_Box] = []
        self.lines: list[_Box] = []

    def is_crowded(self, position: int) -> bool:
        centre = self.centres[position]
        return sum(math.dist(centre, other) < CROWDED for other in self.centres) > 1

    def has_room(self, position: int, label: Label) -> bool:
        centre = self.centres[position]
        box = _box(centre, label)
        if box.left < 0 or box.right > self.width or box.top < -HEADROOM or box.bottom > HEIGHT:
            return False
        others = [_around(other, CLEAR) for other in self.centres if other != centre]
        if any(map(box.meets, [*others, *self.names, *self.lines])):
            return False
        apart = [_around(other, DOT) for other in self.centres if math.dist(centre, other) > CLEAR]
        return not any(starmap(_Box.meets, product(_line(centre, label), [*self.names, *apart])))

    def write(self, position: int, label: Label) -> None:
        self.names.append(_box(self.centres[position], label))
        self.lines += _line(self.centres[position], label)


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1].rstrip()}…"


def _around(centre: tuple[float, float], reach: float) -> _Box:
    x, y = centre
    return _Box(x - reach, y - reach, x + reach, y + reach)


def _beside(name: str) -> Iterator[Label]:
    yield from (Label(name, 0, -11), Label(name, 0, 20))
    yield from (Label(name, 10, 4, "start"), Label(name, -10, 4, "end"))
    yield from (Label(name, 4, -11, "end"), Label(name, 4, 20, "end"))


def _led_away(name: str) -> Iterator[Label]:
    """Nearest first."""
    for length, degrees in product(LEADERS, DIRECTIONS):
        angle = math.radians(degrees)
        right, down = round(length * math.cos(angle)), round(length * math.sin(angle))
        if right == 0:
            yield Label(name, 0, down + (12 if down > 0 else -4), "middle", (0, down))
        if right >= 0:
            yield Label(name, right + 3, down + 4, "start", (right, down))
        if right <= 0:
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
    count = math.ceil(math.hypot(right, down) / (2 * DOT))
    specks = [(x + right * step / count, y + down * step / count) for step in range(1, count + 1)]
    return [_around(speck, 1) for speck in specks]
