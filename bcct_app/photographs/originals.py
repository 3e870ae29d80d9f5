"""Reading a JPEG, PNG or HEIC file, a part at a time, as upright and opaque sRGB pixels."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any

import numpy as np
import pillow_heif
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from bcct_app.photographs import colour_spaces
from bcct_app.photographs.colour_spaces import Conversion

Box = tuple[int, int, int, int]  # Left, top, right and bottom.

_JPEG_START = b"\xff\xd8\xff"
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_GREY_TYPES = (0, 4)
_TURN_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)
_PILLOW_BYTES = 4  # For each pixel that it holds.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, LookupError, struct.error)


@dataclass(frozen=True)
class Original:
    """A file whose header has been read. Its pixels are decoded when the first are asked for."""

    saved_size: tuple[int, int]
    cut_as_saved: Callable[[Box], Image.Image]
    to_srgb: Conversion
    orientation: int = 1  # As in EXIF.
    is_lossless: bool = False
    bytes_per_pixel: float = _PILLOW_BYTES  # Of memory, at the peak of decoding.
    jpeg: JpegImagePlugin.JpegImageFile | None = None

    @property
    def size(self) -> tuple[int, int]:
        """When upright."""
        width, height = self.saved_size
        return (height, width) if self.orientation in _SIDEWAYS else (width, height)

    def reduced(self, side: int) -> "Original":
        """To use in its place. A JPEG can be decoded straight to as little as an eighth."""
        if self.jpeg is None:
            return self
        with _refusing_damage():
            self.jpeg.draft(None, (side, side))
        return replace(self, saved_size=self.jpeg.size)

    def cut(self, box: Box) -> Image.Image:
        """This part of the upright picture."""
        with _refusing_damage():
            part = self.cut_as_saved(self._as_saved(box))
        if self.orientation in _TURN_BY_ORIENTATION:
            part = part.transpose(_TURN_BY_ORIENTATION[self.orientation])
        return _on_white(part, self.to_srgb)

    def _as_saved(self, box: Box) -> Box:
        left, top, right, bottom = box
        width, height = self.size
        if self.orientation in (2, 3, 6, 7):
            left, right = width - right, width - left
        if self.orientation in (3, 4, 7, 8):
            top, bottom = height - bottom, height - top
        if self.orientation in _SIDEWAYS:
            return top, left, bottom, right
        return left, top, right, bottom


def open_original(file: IO[bytes]) -> Original:
    """By its content, whatever its name. Of several pictures in one file, the main one."""
    file.seek(0)
    start = file.read(12)
    file.seek(0)
    with _refusing_damage():
        if start.startswith(_JPEG_START):
            return _open_jpeg(file)
        if start.startswith(_PNG_START):
            return _open_png(file)
        if pillow_heif.get_file_mimetype(start).startswith(("image/heic", "image/heif")):
            return _open_heic(file)
    raise ValidationError("This file is not a JPEG, PNG or HEIC image. Save a copy as a JPEG.")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise ValidationError("This image is damaged or incomplete. Copy it again.") from None


def _open_jpeg(file: IO[bytes]) -> Original:
    image = JpegImagePlugin.JpegImageFile(file)
    exif = _exif(image.info)
    to_srgb = colour_spaces.from_profile(image.info.get("icc_profile"), image.mode)
    to_srgb = to_srgb or _colours_by_exif(exif)
    cost = _bytes_per_jpeg_pixel(image)
    turn = _orientation(exif)
    return Original(image.size, image.crop, to_srgb, turn, bytes_per_pixel=cost, jpeg=image)


def _bytes_per_jpeg_pixel(image: JpegImagePlugin.JpegImageFile) -> float:
    """Until a progressive file's last scan, libjpeg also holds two bytes for every sample."""
    if not image.info.get("progressive"):
        return _PILLOW_BYTES
    samples = [across * down for _, across, down, _ in image.layer]
    return _PILLOW_BYTES + 2 * sum(samples) / max(1, *samples)


def _open_png(file: IO[bytes]) -> Original:
    chunks = _png_header_chunks(file)
    if b"acTL" in chunks:  # Pillow would set aside whole frames before its size could be checked.
        raise ValidationError("This PNG is an animation. Save a copy as a still picture.")
    file.seek(0)
    image = PngImagePlugin.PngImageFile(file)
    exif = _exif(image.info)
    to_srgb = _colours_of_png(image.info, chunks) or _colours_by_exif(exif)
    return Original(image.size, image.crop, to_srgb, _orientation(exif), is_lossless=True)


def _png_header_chunks(file: IO[bytes]) -> dict[bytes, bytes]:
    """Those before the pixels, by name. Pillow's own reading drops cICP."""
    file.seek(len(_PNG_START))
    stream = PngImagePlugin.ChunkStream(file)
    chunks: dict[bytes, bytes] = {}
    while True:
        name, start, length = stream.read()
        if name == b"IDAT":
            return chunks
        chunks[name] = file.read(min(length, 16))  # All that is wanted of any.
        file.seek(start + length + 4)  # Past its checksum.


def _colours_of_png(info: dict[Any, Any], chunks: dict[bytes, bytes]) -> Conversion | None:
    """In the order of precedence that the PNG specification gives."""
    codes = chunks.get(b"cICP")
    if codes and (by_codes := colour_spaces.from_codes(codes[0], codes[1])):
        return by_codes
    # Not by the image's mode: Pillow opens 16-bit grey with transparency as RGBA.
    mode = "L" if chunks[b"IHDR"][9] in _PNG_GREY_TYPES else "RGB"
    if by_profile := colour_spaces.from_profile(info.get("icc_profile"), mode):
        return by_profile
    if "srgb" in info:
        return colour_spaces.from_srgb
    return colour_spaces.from_png_chunks(info.get("chromaticity"), info.get("gamma"))


def _open_heic(file: IO[bytes]) -> Original:
    """libheif turns it by its irot and imir. Its EXIF only repeats them, and so is not obeyed."""
    heic = pillow_heif.open_heif(file)
    mode = "RGB" if heic.mode.startswith("RGB") else "L"
    to_srgb = colour_spaces.from_profile(heic.info.get("icc_profile"), mode)
    if codes := heic.info.get("nclx_profile"):
        primaries, transfer = codes["color_primaries"], codes["transfer_characteristics"]
        to_srgb = to_srgb or colour_spaces.from_codes(primaries, transfer)
    to_srgb = to_srgb or _colours_by_exif(_exif(heic.info))
    cost = _bytes_per_heic_pixel(heic)
    return Original(heic.size, partial(_cut_heic, heic), to_srgb, bytes_per_pixel=cost)


def _bytes_per_heic_pixel(heic: pillow_heif.HeifFile) -> float:
    """As measured by benchmarks/pictures.py. libheif makes a whole copy at each of its steps."""
    cost = 10.0 if heic.info.get("chroma") in (422, 444) else 5.0
    if heic.info["bit_depth"] > 8:
        cost *= 1.6
    if heic.has_alpha:
        cost *= 1.5
    return cost


def _cut_heic(heic: pillow_heif.HeifFile, box: Box) -> Image.Image:
    """Straight from libheif's pixels, since `to_pillow` would copy them all."""
    left, top, right, bottom = box
    rows = heic.data[top * heic.stride : bottom * heic.stride]
    size = (heic.size[0], bottom - top)
    strip = Image.frombytes(heic.mode, size, rows, "raw", heic.mode, heic.stride)
    if heic.premultiplied_alpha:
        strip = strip.convert(heic.mode.upper())
    return strip.crop((left, 0, right, bottom - top))


def _exif(info: dict[Any, Any]) -> Image.Exif:
    """Not `getexif`, which mixes in an orientation from XMP that viewers and browsers ignore."""
    exif = Image.Exif()
    with suppress(*_DAMAGE):
        exif.load(info.get("exif") or b"")
    return exif


def _orientation(exif: Image.Exif) -> int:
    with suppress(*_DAMAGE):
        return exif.get(ExifTags.Base.Orientation, 1)
    return 1


def _colours_by_exif(exif: Image.Exif) -> Conversion:
    """A camera set to Adobe RGB embeds no profile: it writes R03, or a colour space of 2."""
    space, index = None, None
    with suppress(*_DAMAGE, TypeError):
        space = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
        index = exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
    # An editor that converts to sRGB sets the space to 1, and may leave R03 behind.
    if space == 2 or (index == "R03" and space != 1):
        return colour_spaces.from_adobe_rgb()
    return colour_spaces.from_srgb


def _on_white(part: Image.Image, to_srgb: Conversion) -> Image.Image:
    if part.mode.startswith("I"):
        part = _in_8_bits(part)
    if not part.has_transparency_data:
        return to_srgb(part)
    part = part.convert("RGBA")
    white = Image.new("RGB", part.size, "white")
    return Image.composite(to_srgb(part), white, part.getchannel("A"))


def _in_8_bits(grey: Image.Image) -> Image.Image:
    """Pillow's own conversion clips 16-bit grey, and does not scale it."""
    levels = np.asarray(grey)
    image = Image.fromarray((levels >> 8).astype(np.uint8))
    if "transparency" in grey.info:
        image.putalpha(Image.fromarray(levels != grey.info["transparency"]))
    return image
