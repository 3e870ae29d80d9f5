"""Coloured rectangles, saved in the ways that cameras save."""

import io
import struct

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from bcct_app.photographs import pictures


def quarters():
    """No turn or mirroring leaves it the same."""
    image = Image.new("RGB", (600, 400), "red")
    for colour, box in (("lime", (300, 0, 600, 200)), ("blue", (0, 200, 300, 400))):
        image.paste(colour, box)
    return image


def heic_file(image, **options):
    """An orientation in `exif` is also written as irot and imir, as a phone writes it."""
    file = io.BytesIO()
    pillow_heif.encode(image.mode, image.size, image.tobytes(), file, quality=90, **options)
    file.seek(0)
    return file


def long_orientation(orientation):
    """EXIF in which it is a LONG, and not the SHORT that the standard asks for."""
    entry = struct.pack("<HHII", ExifTags.Base.Orientation, 4, 1, orientation)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, 1) + entry + bytes(4)


def stored(file, *crop):
    return Image.open(io.BytesIO(pictures.prepare(file, pictures.Crop(*crop)).content))


def difference(one, other):
    """In levels, on average."""
    assert one.size == other.size
    return np.abs(np.asarray(one, int) - np.asarray(other)).mean()
