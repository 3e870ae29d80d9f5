"""Schematic drawings of known dimensions, for the demonstration and the tests.

They are plain shapes, and no evidence of accuracy. Lengths are in cm from the sternal notch.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from bcct_app.clinical import asymmetry
from bcct_app.clinical.asymmetry import Point
from bcct_app.photographs.models import View

PIXELS_PER_CM = 15
SIZE = (900, 780)
NOTCH = (450, 150)
RULER = ((27, 12), (27, 22))
_SMOOTHING = 2  # Pillow draws jagged lines, so draw larger and reduce.

_BACKDROP, _BODY, _LINE, _INK = "#dbe6ee", "#ead9c8", "#8d7561", "#1c2a33"
# A breast's outline from its outer end, as shares of its width and of its drop from the ends.
_SHAPE = (
    *((0.98, 0), (1.02, 0.34), (1.02, 0.66), (0.88, 0.91), (0.64, 1)),
    *((0.4, 0.91), (0.19, 0.66), (0.07, 0.34), (0.03, 0)),
)
_ENDS_AT = 12
_TRUNK = ((5, -10), (5.5, -4), (9, -1.8), (17, 0.8), (18, 9), (17, 26), (15.5, 35), (17, 43))
_ARM_DOWN = ((17.2, 4), (20, 9), (21.5, 25), (22, 44))
_ARM_UP = ((15, 6), (17.5, -1), (20.5, -14))


@dataclass(frozen=True)
class Breast:
    nipple: tuple[float, float] = (11, 20.5)  # Outwards and down.
    depth: float = 25.5
    width: float = 17
    scar: float = 0  # These two run from 0 to 3.
    colour: float = 0

    @property
    def contour(self) -> list[tuple[float, float]]:
        return [(self.width * x, _ENDS_AT + (self.depth - _ENDS_AT) * y) for x, y in _SHAPE]


@dataclass(frozen=True)
class Figure:
    image_left: Breast
    image_right: Breast

    @classmethod
    def measuring(
        cls, *, lbc: float, bra: float, unr: float, scar: float, colour: float, treated_side: str
    ) -> "Figure":
        """A figure with exactly these measures, whose treated breast is drawn up and outwards."""
        aside = math.sqrt(max(bra**2 - unr**2, 0))
        depth = 25.5 + lbc / 2
        nipple = (11 - aside / 2, depth - 4.5 + min(unr - lbc, 0) / 2)
        untreated = Breast(nipple, depth)
        moved = (nipple[0] + aside, nipple[1] - unr)
        treated = Breast(moved, depth - lbc, 17 - lbc / 5, scar, colour)
        return cls(untreated, treated) if treated_side == "left" else cls(treated, untreated)

    @property
    def landmarks(self) -> dict[str, Any]:
        """The true marking of the front view, in its pixels."""
        marking: dict[str, Any] = {
            "notch": pixel((0, 0)),
            "scale_mark": pixel((0, asymmetry.USUAL_SCALE_CM)),
            "image_size": list(SIZE),
        }
        for side, outwards in (("image_left", -1), ("image_right", 1)):
            breast = getattr(self, side)
            nipple, *contour = map(pixel, _facing(outwards, [breast.nipple, *breast.contour]))
            marking |= {f"{side}_nipple": nipple, f"{side}_contour": contour}
        return marking

    def draw(self, view: View = View.FRONT) -> Image.Image:
        sheet = _Sheet()
        if view in (View.FRONT, View.FRONT_ARMS_UP):
            self._from_the_front(sheet, arms_up=view == View.FRONT_ARMS_UP)
        elif view == View.LEFT_SIDE:
            _from_the_side(sheet, self.image_right, forwards=-1)
        else:
            _from_the_side(sheet, self.image_left, forwards=1)
        # On her chest, since a page may show no more than what was marked.
        sheet.text((-8, 4), "Synthetic drawing,")
        sheet.text((8, 4), "not a person")
        return sheet.image.reduce(_SMOOTHING)

    def _from_the_front(self, sheet: "_Sheet", *, arms_up: bool) -> None:
        for outwards in (-1, 1):
            sheet.limb(_facing(outwards, _ARM_UP if arms_up else _ARM_DOWN))
        trunk = asymmetry.curve(_TRUNK)
        sheet.fill([*trunk, *_facing(-1, trunk[::-1])], _BODY)
        lift = 2 if arms_up else 0
        for outwards, breast in ((-1, self.image_left), (1, self.image_right)):
            sheet.line(_facing(outwards, asymmetry.curve([(0, 0), (2, -0.9), (10, -0.3)])))
            (x, y), *outline = _facing(outwards, [breast.nipple, *asymmetry.curve(breast.contour)])
            _draw_breast(sheet, breast, [(x, y - lift) for x, y in outline], (x, y - lift))
        if not arms_up:
            sheet.dot((0, 0), 0.22, _INK)
            sheet.dot((0, asymmetry.USUAL_SCALE_CM), 0.22, _INK)
            (x, top), (_, bottom) = RULER
            sheet.fill([(x, top), (x + 2, top), (x + 2, bottom), (x, bottom)], "white")
            for y in range(top, bottom + 1):
                sheet.line([(x, y), (x + (0.7 if (y - top) % 5 else 1.4), y)], _INK, 0.08)
            sheet.text((x + 0.6, bottom + 1.4), f"{bottom - top} cm")


def pixel(point: Point) -> list[float]:
    return [origin + PIXELS_PER_CM * cm for origin, cm in zip(NOTCH, point, strict=True)]


def _facing(direction: int, points: Iterable[Point]) -> list[Point]:
    return [(direction * x, y) for x, y in points]


def _from_the_side(sheet: "_Sheet", breast: Breast, *, forwards: int) -> None:
    front = asymmetry.curve([(3, -10), (3.5, -2), (7, 8), (8, 24), (7.5, 34), (8.5, 43)])
    back = asymmetry.curve([(-11, 43), (-9, 33), (-12, 12), (-9, -1), (-7, -10)])
    sheet.fill(_facing(forwards, [*front, *back]), _BODY)
    sheet.limb(_facing(forwards, [(-3, 5), (-1.5, -3), (1, -14)]))
    height, depth, reach = breast.nipple[1] - 2, breast.depth - 2, breast.width - 2
    profile = [(6, 5), (10.5, height * 0.66), (reach, height), (11, depth - 0.2), (3, depth - 3)]
    outline = _facing(forwards, asymmetry.curve(profile))
    _draw_breast(sheet, breast, outline, (forwards * (reach - 1.3), height))


def _draw_breast(sheet: "_Sheet", breast: Breast, outline: Sequence[Point], nipple: Point) -> None:
    tint = breast.colour
    sheet.fill(outline, (round(234 - 3 * tint), round(217 - 12 * tint), round(200 - 12 * tint)))
    sheet.line(outline)
    sheet.dot(nipple, 1.4, "#c9a48f")
    sheet.dot(nipple, 0.35, _LINE)
    if breast.scar:
        x, y = nipple
        inwards = math.copysign(1, -x)
        scar = [(x + inwards * across, y - up) for across, up in ((1, 4.4), (3, 3.7), (4.4, 2))]
        sheet.line(asymmetry.curve(scar), "#b5776b", 0.05 + 0.1 * breast.scar)


class _Sheet:
    """A picture that is drawn on in centimetres."""

    def __init__(self) -> None:
        self.image = Image.new("RGB", (SIZE[0] * _SMOOTHING, SIZE[1] * _SMOOTHING), _BACKDROP)
        self.pen = ImageDraw.Draw(self.image)
        self.cm = PIXELS_PER_CM * _SMOOTHING

    def fill(self, points: Iterable[Point], colour: Any) -> None:
        self.pen.polygon(list(map(self._at, points)), colour)

    def line(self, points: Iterable[Point], colour: str = _LINE, width: float = 0.15) -> None:
        self.pen.line(list(map(self._at, points)), colour, round(width * self.cm), joint="curve")

    def dot(self, centre: Point, radius: float, colour: str) -> None:
        self.pen.circle(self._at(centre), radius * self.cm, colour)

    def limb(self, points: Sequence[Point]) -> None:
        for point in asymmetry.curve(asymmetry.curve(points)[::2]):
            self.dot(point, 3.2, "#e0cbb7")

    def text(self, centre: Point, words: str) -> None:
        self.pen.text(self._at(centre), words, _INK, ImageFont.load_default(self.cm), anchor="mm")

    def _at(self, point: Point) -> tuple[float, float]:
        x, y = pixel(point)
        return x * _SMOOTHING, y * _SMOOTHING
