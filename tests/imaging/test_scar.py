import io
import math

import numpy as np
import pytest

from bcct_app.imaging.colour import measure_colours, scar
from bcct_app.imaging.pixels import Pixels
from benchmarks._torsos import INVENTED, Conditions, Scar, Shift, draw
from tests.imaging.flat_torso import FlatTorso

LINE = [(4, 12), (6.5, 12.3), (9, 13.2)]
CLICKS = np.add(LINE, [(0, 0.3), (0.1, -0.25), (0, 0.2)]).tolist()


@pytest.fixture
def torso():
    return FlatTorso(per_cm=16)


@pytest.mark.parametrize(
    ("change", "width"),
    [((-12, 0, 0), 0.15), ((0, 9, 0), 0.3), ((10, -3, -5), 0.6), ((-3, 2, 0), 0.3)],
    ids=["fine and dark", "red", "wide and pale", "faint"],
)
def test_a_scar_is_found_near_clicks_that_miss_it(torso, change, width):
    torso.lab[torso.near(LINE, width / 2)] += change
    colours = torso.measure(scar_line=CLICKS)
    assert colours.measures["scar_de"] == pytest.approx(math.hypot(*change), rel=0.12)
    on_scar, beside = (5.25, 12.15), (5.25, 12.9)
    assert torso.shows(colours.regions["scar"], on_scar)
    assert torso.shows(colours.regions["beside_scar"], beside)
    assert not torso.shows(colours.regions["beside_scar"], on_scar)


def test_a_scar_is_compared_with_the_tinted_skin_that_it_lies_on():
    conditions = Conditions(
        size=(640, 480), shift=Shift((-6, 6, 0)), scar=Scar((-8, 6, 0), width_cm=0.5)
    )
    picture = draw(INVENTED, conditions)
    colours = measure_colours(Pixels.read(io.BytesIO(picture.jpeg)), picture.marking)
    assert colours.measures["scar_de"] == pytest.approx(10, rel=0.2)


def test_noise_shading_and_a_mole_do_not_make_a_scar(torso):
    torso.lab += np.random.default_rng(1).normal(0, 2, torso.lab.shape)
    torso.lab[..., 0] += 2 * (torso.y - 12).clip(-4, 4)
    torso.lab[torso.near([LINE[1]] * 2, 0.25)] -= (25, 0, 0)
    assert torso.measure(scar_line=CLICKS).measures["scar_de"] < 1.5


def test_the_edge_of_the_areola_is_not_a_scar_but_a_scar_along_it_is(torso):
    angles = np.linspace(-2.6, -0.5, 7)
    arc = INVENTED["image_right_nipple"] + 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert torso.measure(scar_line=arc).measures["scar_de"] < 2
    torso.lab[torso.near(arc, 0.15)] = (72, 10, 14)
    assert torso.measure(scar_line=arc).measures["scar_de"] > 10


def test_no_line_is_no_measure_and_no_reason(torso):
    colours = torso.measure()
    assert "scar_de" not in colours.measures
    assert colours.withheld == []


@pytest.mark.parametrize("line", [[(5, 12), (5, 12)], [(5, 12), (5.2, 12)], [(50, 12), (60, 12)]])
def test_a_line_that_is_too_short_or_off_the_picture_withholds_only_the_scar(torso, line):
    colours = torso.measure(scar_line=line)
    assert colours.withheld == [scar.TOO_SHORT]
    assert "skin_de" in colours.measures


def test_a_picture_too_coarse_to_show_a_scar_is_withheld():
    assert FlatTorso(per_cm=4).measure(scar_line=LINE).withheld == [scar.TOO_COARSE]
