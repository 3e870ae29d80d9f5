"""Turning an uploaded file into pixels that are upright, cropped and free of metadata."""

import hashlib
import io
import threading
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from django.core.exceptions import ValidationError
from PIL import Image, PpmImagePlugin

from bcct_app.imaging.pixels import Pixels
from bcct_app.photographs.originals import Box, Original, open_original

MOST_MEGABYTES = 25
MOST_MEGAPIXELS = 52  # A "50-megapixel" camera's files hold a little more.
SHORTEST_SIDE = 200
LONGEST_SIDE = 65_500  # All that a JPEG can hold.
PREVIEW_SIDE = 1200
THUMBNAIL_SIDE = 360
ENDINGS = (".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".hif")

_MOST_MEGABYTES_DECODING = 420
_STRIP_PIXELS = 2**18
# The page asks for four previews at once, and each can take hundreds of megabytes.
_ONE_AT_A_TIME = threading.Lock()

# A block that holds a whole picture goes back to the system when it is freed. glibc would keep
# Pillow's usual 16 MB blocks, for each of the server's threads.
Image.core.set_block_size(256 * 2**20)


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
    original_sha256: str = ""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def prepare(file: IO[bytes], crop: Crop = WHOLE) -> Picture:
    """It is slow for a large picture, so call it outside a transaction."""
    with _ONE_AT_A_TIME:
        image, is_lossless = _read(file, crop)
        picture = _as_png(image) if is_lossless else _as_jpeg(image)
    return replace(picture, original_sha256=digest(file))


def cropped_size(file: IO[bytes], crop: Crop = WHOLE) -> tuple[int, int]:
    """What `prepare` would give, with those of its refusals that need only the header."""
    left, top, right, bottom = kept_box(file, crop)
    return right - left, bottom - top


def kept_box(file: IO[bytes], crop: Crop) -> Box:
    """The part of the upright picture that `prepare` would keep, in pixels."""
    return _box(_open_within_limits(file).size, crop)


def pixels(file: IO[bytes]) -> Pixels:
    """For analysing a file that is not stored, with the refusals of `prepare`."""
    with _ONE_AT_A_TIME:
        image, _ = _read(file, WHOLE)
        return Pixels.of(image)


def digest(file: IO[bytes]) -> str:
    """What a file is known by, whatever its name and crop."""
    require_within_size(file.seek(0, io.SEEK_END))
    file.seek(0)
    return hashlib.sha256(file.read()).hexdigest()


def require_within_size(length: int) -> None:
    if length > MOST_MEGABYTES * 2**20:
        raise ValidationError(f"This file is over {MOST_MEGABYTES} MB. Save a smaller copy.")


def preview(file: IO[bytes], side: int = PREVIEW_SIDE) -> Picture:
    """A small copy of what `prepare` would crop, with the same refusals.

    A crop must be chosen on this. A browser may turn the same file another way, or not show it.
    """
    with _ONE_AT_A_TIME:
        image, _ = _read(file, WHOLE)
        image.thumbnail((side, side))
        return _as_jpeg(image)


def thumbnail(file: IO[bytes]) -> Picture:
    """As `preview`, but smaller and several times as quick, for a contact sheet."""
    with _ONE_AT_A_TIME:
        image, _ = _read(file, WHOLE, enough=THUMBNAIL_SIDE)
        image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        return _as_jpeg(image)


def _read(file: IO[bytes], crop: Crop, *, enough: int | None = None) -> tuple[Image.Image, bool]:
    """The finished pixels, and whether the file was lossless.

    They wait in a nameless file until the original's are freed, so that memory never holds both.
    Its format, PPM, has no room for metadata.
    """
    with TemporaryFile() as waiting:
        original = _open_within_limits(file)
        if enough:
            original = original.reduced(enough)
        is_lossless = original.is_lossless
        _write_ppm(original, _box(original.size, crop), waiting)
        del original
        waiting.seek(0)
        image = PpmImagePlugin.PpmImageFile(waiting)
        image.load()
    return image, is_lossless


def _open_within_limits(file: IO[bytes]) -> Original:
    """Reads the header alone, so that a refusal is quick."""
    require_within_size(file.seek(0, io.SEEK_END))
    original = open_original(file)
    width, height = original.size
    if width * height > MOST_MEGAPIXELS * 10**6:
        raise ValidationError(
            f"This image has over {MOST_MEGAPIXELS} megapixels. Save a smaller copy."
        )
    affordable = int(_MOST_MEGABYTES_DECODING / original.bytes_per_pixel)
    if width * height > affordable * 10**6:
        raise ValidationError(
            f"This image is saved in a way that needs too much memory above {affordable} "
            "megapixels. Save a smaller copy, or an ordinary JPEG."
        )
    if max(width, height) > LONGEST_SIDE:
        raise ValidationError(f"This image is over {LONGEST_SIDE:,} pixels long. Crop a copy.")
    return original


def _box(size: tuple[int, int], crop: Crop) -> Box:
    if not all(0 <= edge <= 100 for edge in crop):
        raise ValidationError("Each edge of the crop must be between 0 and 100%.")
    width, height = size
    left, right = (round(width * share / 100) for share in (crop.left, 100 - crop.right))
    top, bottom = (round(height * share / 100) for share in (crop.top, 100 - crop.bottom))
    if min(right - left, bottom - top) < SHORTEST_SIDE:
        way_out = "Crop less, or choose a larger copy." if any(crop) else "Choose a larger copy."
        raise ValidationError(
            f"The picture must be at least {SHORTEST_SIDE} pixels each way. {way_out}"
        )
    return left, top, right, bottom


def _write_ppm(original: Original, box: Box, file: IO[bytes]) -> None:
    """In strips, since turning, converting and flattening each make a copy."""
    left, top, right, bottom = box
    file.write(b"P6 %d %d 255\n" % (right - left, bottom - top))
    rows = _STRIP_PIXELS // original.size[0]
    for row in range(top, bottom, rows):
        strip = original.cut((left, row, right, min(row + rows, bottom)))
        file.write(strip.tobytes())


def _as_png(image: Image.Image) -> Picture:
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=3)
    return Picture(content.getvalue(), "png", image.size)


def _as_jpeg(image: Image.Image) -> Picture:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=95, subsampling=0)
    return Picture(content.getvalue(), "jpg", image.size)
