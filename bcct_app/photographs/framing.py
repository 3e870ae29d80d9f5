"""Cutting her face from a picture by its confirmed marking, before any of it is stored."""

from typing import IO, Any

from django.core.exceptions import ValidationError

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.clinical.landmarks import Marking
from bcct_app.photographs import pictures
from bcct_app.photographs.pictures import Crop, Picture

# What is kept above the notch, as a share of the drop from it to the higher nipple: about 3 cm.
NECK_SHARE = 0.15


def cut(file: IO[bytes], marking: Marking, frame: Crop) -> tuple[Picture, dict[str, Any]]:
    """The picture within `frame` and below her neck, and the marking in that picture's pixels.

    `marking` is from `clean_marking`, and was made on a copy of the whole picture, of any size.
    """
    size = pictures.cropped_size(file)
    if not _has_shape(marking, size):
        raise ValidationError("The points were marked on another picture. Take or choose it again.")
    crop = frame._replace(top=max(frame.top, _above_neck(marking)))
    left, top, right, bottom = pictures.kept_box(file, crop)

    moved = _moved(marking, times=size[0] / marking["image_size"][0], origin=(left, top))
    moved["image_size"] = [right - left, bottom - top]
    # A ruler may hang beside her head. Its points still give the scale once it is cut off.
    on_her = {name: value for name, value in moved.items() if name != "ruler"}
    if not landmarks.lies_within(on_her, (right - left, bottom - top)):
        raise ValidationError("The crop cuts off a marked point. Crop less, or move the point.")
    return pictures.prepare(file, crop), moved


def _has_shape(marking: Marking, size: tuple[int, int]) -> bool:
    if "image_size" not in marking:
        return False
    width, height = marking["image_size"]
    return bool(abs(width / height * size[1] / size[0] - 1) < 0.002)


def _above_neck(marking: Marking) -> float:
    """As a percentage of the picture's height."""
    notch = marking["notch"][1]
    higher_nipple = min(marking[f"{side}_nipple"][1] for side in landmarks.SIDES)
    neck = notch - NECK_SHARE * abs(higher_nipple - notch)
    return float(100 * neck / marking["image_size"][1])


def _moved(marking: Marking, *, times: float, origin: asymmetry.Point) -> dict[str, Any]:
    """One factor for both axes, so that every measure stays what it was."""

    def move(value: Any) -> Any:
        if isinstance(value[0], list):
            return [move(point) for point in value]
        return [value[0] * times - origin[0], value[1] * times - origin[1]]

    points = {name: move(marking[name]) for name in landmarks.POINTS if name in marking}
    return {**marking, **points}
