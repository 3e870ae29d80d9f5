"""Lighting a height field, in linear light."""

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks._torsos.body import Relief
from benchmarks._torsos.canvas import Canvas, Field, linear_rgb, ramp
from benchmarks._torsos.conditions import Conditions

# The log of a lamp's red, green and blue beside the main light's. Its luminance is about the same.
_LAMP = np.array([0.2, -0.03, -0.35], np.float32)
_SHININESS = 45
_SHADOW_GRID_CM = 0.25
_LONGEST_SHADOW_CM = 8
_WALL_BEHIND_CM = 4


def illuminate(
    canvas: Canvas, relief: Relief, skin: Field, conditions: Conditions, random: np.random.Generator
) -> Field:
    normals = np.array([-relief.slope[1], -relief.slope[0], np.ones_like(relief.height)])
    normals /= np.sqrt((normals**2).sum(axis=0))
    main = _direction(0, conditions.light_elevation)
    white = (1 - conditions.ambient) * _direct(canvas, relief, normals, main)
    white += conditions.ambient * _ambient(canvas, relief, normals)
    light = np.repeat(white[..., None], 3, axis=2)
    if conditions.side_light:
        side = _direction(np.copysign(conditions.side_angle, conditions.side_light), 10)
        colour = abs(conditions.side_light) * np.exp(conditions.side_warmth * _LAMP)
        light += _direct(canvas, relief, normals, side)[..., None] * colour

    reaching = _unevenness(canvas, conditions, random)
    light *= reaching[..., None]
    # As a camera would, set the exposure and the white balance by the subject.
    subject = light[::4, ::4][relief.breasts[::4, ::4] > 0.5]
    light *= conditions.exposure / np.median(subject, axis=0)

    shine = _shine(normals, main) * (1 + 0.2 * canvas.noise(random, 0.15))
    body = skin * light + (conditions.glare * shine * reaching)[..., None]
    wall = backdrop(canvas, conditions, random, _wall_shadow(canvas, relief, conditions))
    return wall + relief.body[..., None] * (body - wall)


def backdrop(
    canvas: Canvas, conditions: Conditions, random: np.random.Generator, lit: Field | float = 1
) -> Field:
    wall = canvas.coarse
    folds = wall.stretch(random.normal(0, random.uniform(0, 0.06), (2, 24)))
    light = lit * np.exp(conditions.falloff * wall.x / 40 + 0.04 * wall.noise(random, 25) + folds)
    return canvas.stretch(light)[..., None] * linear_rgb(conditions.backdrop)


def _direction(aside_degrees: float, up_degrees: float) -> Field:
    aside, up = np.radians([aside_degrees, up_degrees])
    towards = [np.sin(aside) * np.cos(up), -np.sin(up), np.cos(aside) * np.cos(up)]
    return np.array(towards, np.float32)


def _direct(canvas: Canvas, relief: Relief, normals: Field, towards: Field) -> Field:
    facing = np.tensordot(towards, normals, 1).clip(0)
    return facing * ramp(relief.height - _shadow_height(canvas, relief, towards), -1.2, -0.1)


def _shadow_height(canvas: Canvas, relief: Relief, towards: Field) -> Field:
    """The height below which each pixel is hidden from a light."""
    step = max(1, round(_SHADOW_GRID_CM * canvas.per_cm))
    height = np.asarray(Image.fromarray(relief.height).reduce(step))
    sideways = max(float(np.hypot(*towards[:2])), 0.01)
    hidden_below = np.full_like(height, -2)
    for distance in np.geomspace(0.3, _LONGEST_SHADOW_CM, 10):
        offset = -towards[1::-1] / sideways * distance * canvas.per_cm / step
        blocker = ndimage.shift(height, offset, order=0, mode="nearest")
        hidden_below = np.maximum(hidden_below, blocker - distance * towards[2] / sideways)
    return canvas.stretch(ndimage.gaussian_filter(hidden_below, 0.7))


def _ambient(canvas: Canvas, relief: Relief, normals: Field) -> Field:
    """Less of the room is seen from a hollow, and the floor is darker than the ceiling."""
    hollow = (canvas.blur(relief.height, 0.9) - relief.height).clip(0)
    return (0.7 + 0.3 * normals[2] - 0.12 * normals[1]) * np.exp(-0.6 * hollow)


def _shine(normals: Field, towards: Field) -> Field:
    halfway = towards + np.array([0, 0, 1], np.float32)
    facing = np.tensordot(halfway / np.linalg.norm(halfway), normals, 1)
    return facing.clip(0.5) ** _SHININESS


def _unevenness(canvas: Canvas, conditions: Conditions, random: np.random.Generator) -> Field:
    rise = conditions.falloff * canvas.x - conditions.falloff_down * (canvas.y - 18)
    light = np.exp(rise / 20)
    edge, lean, softness = random.uniform((-2, -0.25, 1), (9, 0.25, 6))
    if conditions.shadow:
        beyond = float(np.sign(conditions.shadow)) * canvas.x + float(lean) * (canvas.y - 18)
        light *= 1 - abs(conditions.shadow) * ramp(beyond, edge - softness, edge + softness)
    return light


def _wall_shadow(canvas: Canvas, relief: Relief, conditions: Conditions) -> Field:
    aside = -np.tanh(conditions.side_light) * _WALL_BEHIND_CM
    wall = canvas.coarse
    offset = np.array([1, aside]) * wall.per_cm
    silhouette = ndimage.shift(wall.stretch(relief.body), offset, order=0, mode="nearest")
    return 1 - 0.3 * wall.blur(silhouette, 1.5)
