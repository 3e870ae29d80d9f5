"""A picture at a size that is quick to analyse."""

from dataclasses import dataclass
from typing import IO, Self

from PIL import Image

# About three pixels to a millimetre of a torso, which is enough to see a scar.
LONGEST_SIDE = 2016


@dataclass(frozen=True)
class Pixels:
    image: Image.Image  # In sRGB, and no larger than LONGEST_SIDE.
    size: tuple[int, int]  # Of the whole picture. Every point is in its pixels.

    @classmethod
    def read(cls, file: IO[bytes]) -> Self:
        """From an upright picture in sRGB, as photographs are stored."""
        return cls.of(Image.open(file))

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        """It may shrink `image` itself."""
        size = image.size
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.BOX, reducing_gap=1)
        return cls(image.convert("RGB"), size)
