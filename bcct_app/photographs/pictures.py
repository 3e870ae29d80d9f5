"""Turning an uploaded file into pixels that are upright, cropped and free of metadata."""

import io
import struct
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, NamedTuple

from django.core.exceptions import ValidationError
from PIL import ExifTags, Image, ImageCms, JpegImagePlugin, PngImagePlugin

MOST_MEGABYTES = 25
MOST_MEGAPIXELS = 52  # A "50-megapixel" camera's files hold a little more.
SHORTEST_SIDE = 200

_READERS = {
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    b"\x89PNG\r\n\x1a\n": PngImagePlugin.PngImageFile,
}
_TURN_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, struct.error)


class Crop(NamedTuple):
    """The percentage to cut from each edge of the upright picture."""

    top: float = 0
    right: float = 0
    bottom: float = 0
    left: float = 0


WHOLE = Crop()


@dataclass(frozen=True)
class Picture:
    content: bytes
    extension: str
    size: tuple[int, int]


def prepare(file: IO[bytes], crop: Crop = WHOLE) -> Picture:
    """It is slow for a large picture, so call it outside a transaction."""
    try:
        image = _open(file)
        kind, profile = image.format, image.info.get("icc_profile")
        # One name for every stage, so that each large copy is freed as the next is made.
        image = _upright(image)
        image = _cropped(image, crop)
    except _DAMAGE:
        raise ValidationError("This image is damaged or incomplete. Copy it again.") from None
    image = _in_srgb(image, profile)
    image.info = {}
    content = io.BytesIO()
    if kind == "PNG":
        image.save(content, "PNG", compress_level=3)
        return Picture(content.getvalue(), "png", image.size)
    image.save(content, "JPEG", quality=95, subsampling=0)
    return Picture(content.getvalue(), "jpg", image.size)


def _open(file: IO[bytes]) -> Image.Image:
    """Reads the header alone, so that a refusal is quick."""
    if file.seek(0, io.SEEK_END) > MOST_MEGABYTES * 2**20:
        raise ValidationError(f"This file is over {MOST_MEGABYTES} MB. Save a smaller copy.")
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    reader = next((each for magic, each in _READERS.items() if start.startswith(magic)), None)
    if reader is None:
        raise ValidationError("This file is not a JPEG or PNG image. Save a copy as one of those.")
    image = reader(file)
    if image.width * image.height > MOST_MEGAPIXELS * 10**6:
        raise ValidationError(
            f"This image has over {MOST_MEGAPIXELS} megapixels. Save a smaller copy."
        )
    return image


def _upright(image: Image.Image) -> Image.Image:
    """By EXIF alone. Pillow also obeys XMP, which the browser that showed the crop does not."""
    exif, turn = Image.Exif(), None
    with suppress(*_DAMAGE):
        exif.load(image.info.get("exif", b""))
        turn = _TURN_BY_ORIENTATION.get(exif.get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _cropped(image: Image.Image, crop: Crop) -> Image.Image:
    if not all(0 <= edge <= 100 for edge in crop):
        raise ValidationError("Each edge of the crop must be between 0 and 100%.")
    left, right = (round(image.width * share / 100) for share in (crop.left, 100 - crop.right))
    top, bottom = (round(image.height * share / 100) for share in (crop.top, 100 - crop.bottom))
    if min(right - left, bottom - top) < SHORTEST_SIDE:
        raise ValidationError(
            f"The picture must be at least {SHORTEST_SIDE} pixels each way. "
            "Crop less, or choose a larger copy."
        )
    return image.crop((left, top, right, bottom))


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Raters judge colour, and dropping a phone's wide profile unapplied would dull the skin."""
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257).convert("L")  # 16-bit grey.
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # A browser ignores a bad profile too.
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            image = converted or image
    return image if image.mode == "RGB" else image.convert("RGB")
