"""Framing a torso, and turning its light into a JPEG."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bcct_app.clinical.landmarks import Marking
from benchmarks._torsos import body, light, skin
from benchmarks._torsos.canvas import Canvas, Field
from benchmarks._torsos.conditions import Conditions, View
from benchmarks._torsos.markings import CONTOURS, in_centimetres

# A larger picture is drawn at this size and enlarged, and then given its own noise.
LONGEST_DRAWN_SIDE = 1280
CAPTION = "Synthetic, not a person"
_BESIDE_BREASTS_CM = 4


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    marking: dict[str, Any]  # With `scar_line` if there is a scar. Empty if it must be refused.
    colours: dict[str, float]  # The painted `skin_l`, `skin_a`, `skin_b`, `skin_de` and `scar_de`.


def draw(marking: Marking, conditions: Conditions) -> Picture:
    """A torso over a marking, in any unit, that has a scale mark and both contours."""
    random = np.random.default_rng([conditions.seed, 1])
    points = in_centimetres(marking)
    canvas = _frame(points, conditions)
    if conditions.view is View.WALL:
        scene = light.backdrop(canvas, conditions, random)
    else:
        scene, scar_line = _torso(canvas, points, conditions, random)
        if scar_line is not None:
            points["scar_line"] = scar_line
    jpeg = _photograph(canvas, scene, conditions, random)
    if conditions.view is not View.FRONT:
        return Picture(jpeg, {}, {})
    return Picture(jpeg, _true_marking(canvas, points, conditions), _true_colours(conditions))


def _frame(points: dict[str, Any], conditions: Conditions) -> Canvas:
    shrink = min(1, LONGEST_DRAWN_SIDE / max(conditions.size))
    columns, rows = (round(shrink * side) for side in conditions.size)
    outlines = np.vstack([points[name] for name in CONTOURS])
    half_width = np.abs(outlines[:, 0]).max() + _BESIDE_BREASTS_CM + abs(conditions.off_centre_cm)
    bottom = max(outlines[:, 1].max(), points["scale_mark"][1]) + conditions.below_cm
    per_cm = float(min(columns / (2 * half_width), rows / (conditions.above_cm + bottom)))
    across = columns / 2 + conditions.off_centre_cm * per_cm
    if conditions.view is View.HALF:
        across = columns / 2 + _either_way(conditions) * (columns / 2 - per_cm)
    notch = (across, conditions.above_cm * per_cm)
    return Canvas((rows, columns), notch, per_cm, math.radians(conditions.tilt_degrees))


def _either_way(conditions: Conditions) -> int:
    return 1 if conditions.seed % 2 else -1


def _torso(
    canvas: Canvas, points: dict[str, Any], conditions: Conditions, random: np.random.Generator
) -> tuple[Field, body.Line | None]:
    # Each has its own numbers, so that adding a scar or ink leaves the rest of a picture as it was.
    for_skin, for_scar, for_ink, for_light = random.spawn(4)
    if conditions.view is View.SIDE:
        figure = body.from_the_side(points, _either_way(conditions))
    else:
        figure = body.from_the_front(points, conditions)
    colours = skin.paint_skin(canvas, figure, conditions, for_skin)
    scar_line = skin.paint_scar(canvas, colours, figure, conditions, for_scar)
    if conditions.ink and conditions.view is not View.SIDE:
        for name in ("notch", "scale_mark"):
            skin.paint_ink(canvas, colours, points[name], conditions.ink, for_ink.uniform(0, np.pi))
    relief = body.sculpt(canvas, figure, conditions)
    return light.illuminate(canvas, relief, colours, conditions, for_light), scar_line


def _photograph(
    canvas: Canvas, scene: Field, conditions: Conditions, random: np.random.Generator
) -> bytes:
    image = Image.fromarray(_srgb(scene))
    image = image.filter(ImageFilter.GaussianBlur(conditions.blur_cm * canvas.per_cm))
    levels = np.asarray(image.resize(conditions.size, Image.Resampling.BICUBIC))
    grain = random.standard_normal(levels.shape, np.float32)
    grain *= conditions.noise
    grain += levels
    image = Image.fromarray(grain.round().clip(0, 255).astype(np.uint8))
    _caption(image)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=conditions.quality)
    return file.getvalue()


def _srgb(linear: Field) -> Any:
    linear = linear.clip(0, 1)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return (255 * encoded + 0.5).astype(np.uint8)


def _caption(image: Image.Image) -> None:
    height = max(8, max(image.size) // 90)
    corner = (height // 2, image.height - height // 2)
    font = ImageFont.load_default(height)
    ImageDraw.Draw(image).text(
        corner, CAPTION, "white", font, anchor="ld", stroke_width=1, stroke_fill="dimgrey"
    )


def _true_marking(canvas: Canvas, points: dict[str, Any], conditions: Conditions) -> dict[str, Any]:
    enlarged = np.divide(conditions.size, canvas.shape[::-1])
    marking = {name: (canvas.pixels(each) * enlarged).tolist() for name, each in points.items()}
    scale_cm = round(float(points["scale_mark"][1]), 6)
    return marking | {"scale_cm": scale_cm, "image_size": list(conditions.size)}


def _true_colours(conditions: Conditions) -> dict[str, float]:
    shift = conditions.shift.lab if conditions.shift else (0, 0, 0)
    colours = {f"skin_{axis}": float(abs(each)) for axis, each in zip("lab", shift, strict=True)}
    colours["skin_de"] = math.hypot(*shift)
    if conditions.scar:
        colours["scar_de"] = math.hypot(*conditions.scar.lab)
    return colours
