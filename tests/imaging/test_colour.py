import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bcct_app.clinical.landmarks import clean_marking
from bcct_app.imaging.colour import measure_colours, patches, regions, skin
from bcct_app.imaging.pixels import Pixels
from benchmarks._torsos import INVENTED, Conditions, Shift, draw
from tests.imaging.flat_torso import FlatTorso

SHADED = Conditions(size=(400, 300))
RIGHT_CONTOUR = INVENTED["image_right_contour"]


def skin_of(colours):
    return [colours.measures[f"skin_{axis}"] for axis in "lab"]


def measure_shaded(**conditions):
    picture = draw(INVENTED, replace(SHADED, **conditions))
    return measure_colours(Pixels.read(io.BytesIO(picture.jpeg)), clean_marking(picture.marking))


@pytest.mark.parametrize(
    ("rgb", "lab"),
    [
        ((255, 0, 0), (53.24, 80.09, 67.20)),
        ((0, 255, 0), (87.73, -86.18, 83.18)),
        ((0, 0, 255), (32.30, 79.19, -107.86)),
        ((119, 119, 119), (50.03, 0, 0)),
    ],
)
def test_colours_have_the_published_cielab_values_of_srgb(rgb, lab):
    pixels = Pixels(Image.new("RGB", (8, 8), rgb), (8, 8))
    patch = patches.Patch.sample(pixels, np.full((1, 1, 2), 4.0), spacing=1)
    assert patch.lab[0, 0] == pytest.approx(lab, abs=0.02)


@pytest.mark.parametrize("side", ["image_left", "image_right"])
@pytest.mark.parametrize("lightness", [28, 75])
def test_a_shift_is_recovered_on_either_side_of_dark_or_light_skin(side, lightness):
    torso = FlatTorso((lightness, 10, 15))
    torso.lab[torso.breast(side)] += (-4, 6, -3)
    colours = torso.measure()
    wanted = {"skin_l": 4, "skin_a": 6, "skin_b": 3, "skin_de": 7.81}
    assert colours.measures == pytest.approx(wanted, abs=0.2)
    assert colours.withheld == []


def test_a_shift_is_recovered_on_a_shaded_and_tilted_torso():
    colours = measure_shaded(shift=Shift((-6, 5, 0)), tilt_degrees=5, moles=10, glare=0.1)
    assert skin_of(colours) == pytest.approx([6, 5, 0], abs=1)


def test_a_tint_that_spreads_onto_the_chest_is_not_corrected_away():
    torso = FlatTorso()
    torso.lab[torso.breast(spread=4) & (torso.x > 0)] += (-6, 5, 0)
    assert skin_of(torso.measure()) == pytest.approx([6, 5, 0], abs=0.3)


@pytest.mark.parametrize("per_cm", [(0.25, 0, 0), (-0.1, 0.1, 0.25)])
@pytest.mark.parametrize("shift", [(0, 0, 0), (-5, 6, 0)])
def test_light_that_changes_across_the_body_is_corrected(per_cm, shift):
    torso = FlatTorso()
    torso.lab += torso.x[..., None] * per_cm
    torso.lab[torso.breast()] += shift
    assert skin_of(torso.measure()) == pytest.approx(np.abs(shift), abs=0.4)


def test_a_shadow_over_one_whole_side_does_not_pass_for_a_difference():
    torso = FlatTorso()
    torso.lab[torso.x > 0] -= (6, 0, 0)
    assert torso.measure().measures.get("skin_de", 0) < 2


def test_a_shadow_over_one_breast_and_its_shoulder_is_withheld():
    torso = FlatTorso()
    torso.lab[(torso.x > 0) & (torso.y < 25)] -= (8, 0, 0)
    assert torso.measure() == ({}, [skin.UNEVEN_LIGHT], {})


def test_mild_side_light_is_measured_and_strong_side_light_is_withheld():
    assert measure_shaded(side_light=0.15).measures["skin_de"] < 2
    assert measure_shaded(side_light=-1.5).withheld == [skin.UNEVEN_LIGHT]


def test_clothing_on_one_side_is_not_taken_for_light():
    torso = FlatTorso()
    torso.lab[(torso.x > 0) & (torso.y > 26)] = (30, 5, -30)
    assert torso.measure().measures["skin_de"] < 0.5


@pytest.mark.parametrize("radius", [1, 2.5, 4])
def test_the_areola_is_left_out_at_its_own_size(radius):
    torso = FlatTorso(areola_radius=radius)
    used = torso.measure().regions["skin"]
    x, y = INVENTED["image_right_nipple"]
    assert not torso.shows(used, (x, y - radius))
    assert torso.shows(used, (x, y - radius - 1.8))


def test_glare_moles_the_scar_and_the_edge_are_left_out():
    torso = FlatTorso()
    glare, mole, scar = (5, 14), (-12, 13), [(8, 12), (10, 12)]
    torso.lab[torso.near([glare] * 2, 1.2)] += (12, -5, -7)
    torso.lab[torso.near([mole] * 2, 0.35)] -= (20, 0, 0)
    colours = torso.measure(scar_line=scar)
    for point in (glare, mole, (9, 12), (15, 15)):
        assert not torso.shows(colours.regions["skin"], point)
    assert torso.shows(colours.regions["skin"], (5.5, 18))
    assert colours.measures["skin_de"] < 0.3


def test_neither_a_scale_nor_the_direction_of_an_outline_matters():
    torso = FlatTorso()
    torso.lab[torso.breast()] += (0, 5, 0)
    colours = torso.measure(scale_mark=None, image_right_contour=RIGHT_CONTOUR[::-2])
    assert skin_of(colours) == pytest.approx([0, 5, 0], abs=0.2)


def test_a_picture_that_was_read_smaller_gives_regions_in_its_own_pixels():
    picture = draw(INVENTED, SHADED)
    whole = Pixels.read(io.BytesIO(picture.jpeg))
    half = Pixels(whole.image.reduce(2), whole.size)
    corners = [
        np.vstack(measure_colours(p, picture.marking).regions["skin"]) for p in (whole, half)
    ]
    assert corners[1].max(axis=0) == pytest.approx(corners[0].max(axis=0), abs=4)


def test_the_result_is_small_plain_json_and_always_the_same():
    torso = FlatTorso()
    colours = torso.measure(scar_line=[(5, 12), (9, 13)])
    assert json.loads(json.dumps(colours)) == list(torso.measure(scar_line=[(5, 12), (9, 13)]))
    assert all(value == round(value, 2) for value in colours.measures.values())
    assert sum(len(ring) for rings in colours.regions.values() for ring in rings) < 300


def test_a_lowest_point_in_place_of_an_outline_withholds_the_skin_but_not_the_scar():
    colours = FlatTorso().measure(
        image_right_contour=None, image_right_lowest=(10, 23), scar_line=[(5, 12), (9, 13)]
    )
    assert list(colours.measures) == ["scar_de"]
    assert colours.withheld == [skin.NEEDS_OUTLINES]


@pytest.mark.filterwarnings("ignore:Conversion from CIE-LAB")
@pytest.mark.parametrize(
    ("colour", "reason"),
    [
        ((96, 12, 18), patches.OVEREXPOSED),
        ((6, 3, 3), patches.UNDEREXPOSED),
        ((60, 0, 0), patches.GREYSCALE),
    ],
)
def test_a_picture_without_usable_colour_is_withheld_with_one_reason(colour, reason):
    assert FlatTorso(colour).measure(scar_line=[(5, 12), (9, 13)]) == ({}, [reason], {})


@pytest.mark.parametrize(
    "contour",
    [
        np.add(RIGHT_CONTOUR, (500, 0)).tolist(),
        [(10, 20)] * 5,
        [(x, 20) for x in range(5, 10)],
        [(15, 19), (14, 22), (10, 23), (8, 22), (7, 19)],
    ],
    ids=["off the picture", "a point", "a line", "all areola"],
)
def test_an_outline_with_no_skin_in_it_is_withheld(contour):
    assert FlatTorso().measure(image_right_contour=contour).withheld == [regions.TOO_LITTLE_SKIN]


@pytest.mark.filterwarnings("error")
def test_a_scribbled_marking_is_measured_or_withheld():
    torso = FlatTorso(per_cm=5)
    random = np.random.default_rng(0)
    for reach in (1, 10, 30, 10_000):
        for count in (5, 65):
            scribble = random.uniform((1, 5), (reach + 1, reach + 5), (count, 2)).tolist()
            colours = torso.measure(image_right_contour=scribble, scar_line=scribble)
            assert len(colours.measures) == 5 or colours.withheld
            assert all(0 <= value <= 100 for value in colours.measures.values())
