import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab

from bcct_app.clinical.landmarks import clean_marking, measures
from benchmarks._torsos import (
    INKS,
    INVENTED,
    TONES,
    Conditions,
    Scar,
    Shift,
    View,
    draw,
    hard_conditions,
)

SMALL = Conditions(size=(400, 300), noise=0, mottling=0, glare=0, quality=98)


def colour_at(picture, point):
    pixel = Image.open(io.BytesIO(picture.jpeg)).getpixel(tuple(map(int, point)))
    return rgb2lab(np.divide(pixel, 255))


def test_the_same_conditions_give_the_same_picture():
    conditions = replace(hard_conditions(3), size=(200, 150))
    assert draw(INVENTED, conditions) == draw(INVENTED, conditions)


def test_the_true_marking_measures_as_the_one_drawn_over():
    marking = draw(INVENTED, SMALL).marking
    assert measures(clean_marking(marking)) == pytest.approx(measures(INVENTED), abs=1e-3)


def test_the_ink_is_under_the_true_points_of_a_tilted_picture():
    picture = draw(INVENTED, replace(SMALL, tilt_degrees=6, off_centre_cm=3))
    for name in ("notch", "scale_mark"):
        assert colour_at(picture, picture.marking[name]) == pytest.approx(INKS["blue"], abs=20)


def test_a_shift_is_painted_on_its_own_side_only():
    plain = draw(INVENTED, SMALL)
    shifted = draw(INVENTED, replace(SMALL, shift=Shift((-6, 8, 0), "image_left")))
    for side, wanted in (("image_left", (-6, 8, 0)), ("image_right", (0, 0, 0))):
        above_nipple = np.subtract(plain.marking[f"{side}_nipple"], (0, 25))
        change = colour_at(shifted, above_nipple) - colour_at(plain, above_nipple)
        assert change == pytest.approx(wanted, abs=1)
    assert shifted.colours["skin_de"] == 10


def test_a_scar_lies_along_the_returned_line():
    scarred = draw(INVENTED, replace(SMALL, scar=Scar((-15, 0, 0), width_cm=0.6)))
    plain = draw(INVENTED, SMALL)
    for point in scarred.marking["scar_line"]:
        assert colour_at(plain, point)[0] - colour_at(scarred, point)[0] > 10


@pytest.mark.parametrize("view", [View.SIDE, View.WALL, View.HALF])
def test_a_picture_to_refuse_has_no_marking(view):
    assert draw(INVENTED, replace(SMALL, view=view)).marking == {}


def test_successive_seeds_cover_every_skin_tone():
    assert [hard_conditions(seed).tone for seed in range(len(TONES))] == list(TONES)
