"""One synthetic figure, pictured from different places. The arithmetic here is not the product's.

A point is a complex number of centimetres from the notch, with the imaginary part downwards.
"""

import cmath
import math
from datetime import date
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from bcct_app.photographs import pictures, storing
from bcct_app.photographs.models import Purpose, View
from tests.factories import ACTOR, assess
from tests.photographs.factories import image_file

YEAR_1, YEAR_2, YEAR_3 = (date(year, 3, 14) for year in (2022, 2023, 2024))
NIPPLES = (-10 + 20j, 11 + 19j)
# Painted on the skin, far from any marking: a green spot on each side, and a red face.
SPOTS, FACE = (-7 + 6j, 9 + 15j), -14j
_OUTLINE = (17 + 12j, 17.5 + 19j, 11 + 25j, 4 + 21j, 1 + 13j)


class Camera(NamedTuple):
    pixels_per_cm: float
    notch: complex
    tilt_degrees: float  # The clockwise turn that levels its picture.
    size: tuple[int, int]

    def pixel(self, point):
        at = self.notch + point * cmath.rect(self.pixels_per_cm, -math.radians(self.tilt_degrees))
        return [at.real, at.imag]

    def marking(self, lift=0.0, *, scale=True):
        """With her left breast, on the picture's right, drawn up by `lift` centimetres."""
        marking = {
            "notch": self.pixel(0),
            "image_left_nipple": self.pixel(NIPPLES[0]),
            "image_right_nipple": self.pixel(NIPPLES[1] - lift * 1j),
            "image_left_contour": [self.pixel(-each.conjugate()) for each in _OUTLINE],
            "image_right_contour": [self.pixel(each - lift * 1j) for each in _OUTLINE],
            "tilt_degrees": self.tilt_degrees,
            "image_size": list(self.size),
        }
        return marking | {"scale_mark": self.pixel(25j), "scale_cm": 25} if scale else marking

    def picture(self):
        image = Image.new("RGB", self.size, "tan")
        for point, colour in ((SPOTS[0], "lime"), (SPOTS[1], "lime"), (FACE, "red")):
            ImageDraw.Draw(image).circle(self.pixel(point), self.pixels_per_cm, colour)
        return pictures.prepare(image_file(image, "PNG"))


NEAR = Camera(30, 760 + 500j, 7, (1500, 1500))
FAR = Camera(11, 410 + 230j, -12, (900, 640))


def photographed(camera, day, patient_id="P1"):
    visit = storing.add_photographs(
        actor=ACTOR,
        values={"patient_id": patient_id, "assessed_on": day},
        pictures={View.FRONT: camera.picture()},
        consents=list(Purpose),
    )
    return visit.photographs.latest("pk")


def marked(camera, day, lift=0.0, *, scale=True, stored=True, patient_id="P1", **values):
    marking = camera.marking(lift, scale=scale)
    if stored:
        marking["photograph"] = str(photographed(camera, day, patient_id).public_id)
    return assess(patient_id, assessed_on=day, landmarks=marking, lbc=None, **values)


def where(image, colour, tolerance=50):
    """The pixels that are of this colour, as complex numbers."""
    distances = np.abs(np.asarray(image.convert("RGB"), int) - colour).max(axis=2)
    rows, columns = np.nonzero(distances < tolerance)
    return columns + 0.5 + 1j * (rows + 0.5)


def assert_coincide(earlier, later, pen):
    """Two drawn pictures have the spots in the same pixels, and where the later's marking says."""
    found = []
    for image in (earlier, later):
        green, middle = where(image, (0, 255, 0)), image.width / 2
        found.append([green[green.real < middle].mean(), green[green.real > middle].mean()])
        assert not len(where(image, (255, 0, 0), tolerance=30)), "Her face is in the picture."
    assert np.abs(np.subtract(*found)).max() < 1.5
    left, right = found[1]
    per_cm = (right - left) / (SPOTS[1] - SPOTS[0])
    assert abs(math.degrees(cmath.phase(per_cm))) < 0.4, "It is not level."
    drawn = where(later, pen, tolerance=35)
    for point in (0, *NIPPLES):
        expected = left + (point - SPOTS[0]) * per_cm
        around = drawn[np.abs(drawn - expected) < 1.5 * abs(per_cm)]
        assert abs(around.mean() - expected) < 2.5
