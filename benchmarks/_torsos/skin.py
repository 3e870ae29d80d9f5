"""The mannequin's own colours, as reflectance in linear RGB."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from bcct_app.clinical.asymmetry import curve
from benchmarks._torsos.body import Breast, Figure, Line
from benchmarks._torsos.canvas import Canvas, Field, linear_rgb, ramp
from benchmarks._torsos.conditions import Conditions, Ink, Lab, Shift

NIPPLE_RADIUS = 0.5
_PEN_WIDTH = 0.2
# Blood and pigment take more green and blue than red.
_BLOTCH = np.array([0.75, 1.1, 1.15], np.float32)


def paint_skin(
    canvas: Canvas, figure: Figure, conditions: Conditions, random: np.random.Generator
) -> Field:
    skin = np.full((*canvas.shape, 3), linear_rgb(conditions.skin))
    for side, breast in figure.breasts.items():
        if conditions.shift and conditions.shift.side == side:
            _paint_shift(canvas, skin, breast, conditions.skin, conditions.shift)
        if side != conditions.missing_nipple:
            _paint_areola(canvas, skin, breast, conditions, random)
    for _ in range(conditions.moles):
        centre = random.uniform((-16, -2), (16, 38))
        darker = random.uniform(0.25, 0.6) * np.array([1.1, 0.9, 0.8])
        _tint(canvas, skin, centre, random.triangular(0.06, 0.1, 0.35), darker)
    if conditions.navel:
        _tint(
            canvas,
            skin,
            [figure.navel, np.add(figure.navel, (0, 0.5))],
            0.6,
            [0.36, 0.3, 0.28],
            0.5,
        )
    broad = canvas.coarse.noise(random, 3) + canvas.coarse.noise(random, 0.8)
    blotches = 0.6 * canvas.stretch(broad) + 0.5 * canvas.noise(random, 0.2)
    return skin * (1 + conditions.mottling * blotches[..., None] * _BLOTCH)


def paint_scar(
    canvas: Canvas, skin: Field, figure: Figure, conditions: Conditions, random: np.random.Generator
) -> Line | None:
    """Paints the scar, if there is one, and returns five points along its middle."""
    scar, shift = conditions.scar, conditions.shift
    if scar is None or scar.side not in figure.breasts:
        return None
    line = _scar_line(figure.breasts[scar.side], conditions.areola_cm / 2, random)
    beside = np.array(conditions.skin, float)
    if shift and shift.side == scar.side:
        beside += shift.lab
    change = linear_rgb(beside + scar.lab) / linear_rgb(beside)
    _tint(canvas, skin, curve(line.tolist())[::2], scar.width_cm / 2, change)
    return line


def paint_ink(canvas: Canvas, skin: Field, centre: Line, ink: Ink, turn: float) -> None:
    part, window = canvas.around(centre, ink.across_cm)
    if ink.shape == "cross":
        stroke = ink.across_cm / 2 * np.array([np.cos(turn), np.sin(turn)])
        strokes = (stroke, stroke[::-1] * (-1, 1))
        distances = [part.distance_to([centre - each, centre + each]) for each in strokes]
        depth: Field = _PEN_WIDTH / 2 - np.minimum(*distances)
    else:
        depth = ink.across_cm / 2 - part.distance_to(centre)
    opacity = 1 if ink.shape == "sticker" else 0.92
    skin[window] += opacity * part.cover(depth)[..., None] * (linear_rgb(ink.colour) - skin[window])


def _paint_shift(canvas: Canvas, skin: Field, breast: Breast, colour: Lab, shift: Shift) -> None:
    part, window = canvas.around(breast.contour, shift.spread_cm + 1)
    share = ramp(part.depth_in(breast.contour) + shift.spread_cm, -0.75, 0.75)
    change = linear_rgb(np.add(colour, shift.lab)) - linear_rgb(colour)
    skin[window] += share[..., None] * change


def _paint_areola(
    canvas: Canvas, skin: Field, breast: Breast, conditions: Conditions, random: np.random.Generator
) -> None:
    def darkened(strength: float) -> Field:
        lightness, a, b = conditions.skin
        colour = (lightness * (1 - 0.18 * strength), a + strength * lightness / 11, b - strength)
        return linear_rgb(colour) / linear_rgb(conditions.skin)

    radius = conditions.areola_cm / 2 * random.uniform(0.92, 1.08)
    part, window = canvas.around(breast.nipple, radius + 1.5)
    distance = part.distance_to(breast.nipple + random.normal(0, 0.06, 2))
    distance *= 1 + 0.04 * part.noise(random, 1.5)
    softness = random.uniform(0.1, 0.4)
    # An areola near the edge of the breast is partly out of sight.
    on_breast = part.cover(part.depth_in(breast.outline))
    share = ramp(distance, radius + softness, radius - softness) * on_breast
    skin[window] *= 1 + share[..., None] * (darkened(conditions.areola_contrast) - 1)
    _tint(canvas, skin, breast.nipple, NIPPLE_RADIUS, darkened(random.uniform(0.4, 1)), 0.15)


def _scar_line(breast: Breast, areola_radius: float, random: np.random.Generator) -> Line:
    """A gentle arc, clear of the areola and of the breast's edge."""
    region = shapely.make_valid(shapely.Polygon(breast.outline)).buffer(-1.2)
    room = region.difference(shapely.Point(breast.nipple).buffer(areola_radius + 1.2))
    steps = np.linspace(-1, 1, 5)[:, None]
    low, high = breast.contour.min(axis=0), breast.contour.max(axis=0)
    while True:
        turn = random.uniform(0, np.pi)
        along = random.uniform(1.5, 3.5) * np.array([np.cos(turn), np.sin(turn)])
        bow = random.uniform(-0.2, 0.2) * along[::-1] * (-1, 1)
        line = random.uniform(low, high) + steps * along + steps**2 * bow
        if room.contains(shapely.LineString(line)):
            return line


def _tint(
    canvas: Canvas, skin: Field, line: ArrayLike, radius: float, by: ArrayLike, softness: float = 0
) -> None:
    """Multiplies the colour within a radius of a point or a line."""
    part, window = canvas.around(line, radius + softness)
    depth = radius - part.distance_to(line)
    share = ramp(depth, -softness, softness) if softness else part.cover(depth)
    skin[window] *= 1 + share[..., None] * (np.asarray(by, np.float32) - 1)
