"""On synthetic torsos. `benchmarks/proposals.py` has the rates."""

import io
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import ANCHORS, CONTOURS
from bcct_app.imaging import prior
from bcct_app.imaging.doubts import PICTURE, Cause, Doubt
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.proposing import propose
from benchmarks._torsos import INKS, INVENTED, Conditions, Ink, View, draw, held_out_markings
from scripts.fit_prior import fit

PLAIN = Conditions(size=(640, 480))
NOTHING = ({}, [Doubt(PICTURE, Cause.NOT_FOUND)])


def torso(drawn_over=INVENTED, **conditions):
    picture = draw(drawn_over, replace(PLAIN, **conditions))
    return Pixels.read(io.BytesIO(picture.jpeg)), picture.marking


def only(marking, *names):
    return {name: marking[name] for name in names}


def lbc(marking):
    return landmarks.measures(landmarks.clean_marking(marking))["lbc"]


def cm_apart(found, truth, name):
    return math.dist(found[name], truth[name]) * landmarks.cm_per_pixel(truth)


def whole(image):
    return Pixels(image, image.size)


@pytest.fixture(scope="module")
def plain():
    return torso()


@pytest.mark.parametrize(
    "conditions",
    [
        {},
        {"skin": (30, 9, 13), "ink": Ink("sticker", INKS["white"], 1.2)},
        {"skin": (78, 8, 13), "backdrop": (86, 0, 3), "ink": Ink("cross", INKS["black"], 1.4)},
        {"side_light": 1, "arm_gap_cm": -1, "moles": 12, "quality": 60},
        {"size": (600, 900), "below_cm": 20, "off_centre_cm": 3},
    ],
    ids=["plain", "dark skin", "pale on pale", "side light and moles", "portrait"],
)
def test_an_inked_torso_needs_no_click(conditions):
    pixels, truth = torso(**conditions)
    found, doubts = propose(pixels)
    assert max(cm_apart(found, truth, name) for name in (*ANCHORS, "scale_mark")) < 0.3
    assert lbc(found) == pytest.approx(1.5, abs=0.3)
    assert doubts == []


@pytest.mark.usefixtures("reference_dir")
def test_notch_and_nipples_are_enough_for_real_outlines():
    errors = []
    for marking in held_out_markings()[:8]:
        pixels, truth = torso(marking, ink=None)
        found, _ = propose(pixels, only(truth, *ANCHORS))
        errors.append(abs(lbc(found | only(truth, "scale_mark", "scale_cm")) - lbc(truth)))
    assert max(errors) < 0.5
    assert np.median(errors) < 0.15


def test_without_ink_the_notch_is_asked_for_and_the_rest_follows():
    pixels, truth = torso(ink=None)
    found, doubts = propose(pixels)
    assert found.keys() == {"image_left_nipple", "image_right_nipple"}
    assert doubts == [Doubt("notch", Cause.NOT_FOUND)]

    found, doubts = propose(pixels, only(truth, "notch"))
    assert found.keys() == {*ANCHORS, *CONTOURS}
    assert doubts == []


def test_a_missing_nipple_is_asked_for_and_the_other_side_is_traced():
    pixels, _ = torso(missing_nipple="image_left")
    found, doubts = propose(pixels)
    assert found.keys() == {"notch", "scale_mark", "image_right_nipple", "image_right_contour"}
    assert Doubt("image_left_nipple", Cause.NOT_FOUND) in doubts


def test_known_points_are_kept_even_where_the_picture_disagrees(plain):
    pixels, truth = plain
    known = {
        "image_left_nipple": np.add(truth["image_left_nipple"], (12.345, -9)).tolist(),
        "image_right_lowest": [400, 400],
        "scale_cm": 20,
    }
    found, _ = propose(pixels, known)
    assert only(found, *known) == known
    assert "image_left_contour" in found
    assert "image_right_contour" not in found


def test_a_ruler_is_not_given_a_scale_mark_too(plain):
    found, _ = propose(plain[0], {"ruler": [[10, 10], [10, 110]], "scale_cm": 10})
    assert found.keys() == {*ANCHORS, *CONTOURS, "ruler", "scale_cm"}


def test_an_outline_passes_through_a_dragged_point(plain):
    pixels, truth = plain
    dragged = np.add(landmarks.lowest_point(truth, "image_left"), (0, 20)).tolist()
    found, _ = propose(pixels, only(truth, *ANCHORS), {"image_left_contour": [dragged]})
    assert dragged in found["image_left_contour"]
    assert len(found["image_left_contour"]) == landmarks.KNOTS


@pytest.mark.parametrize("view", [View.SIDE, View.WALL, View.HALF])
@pytest.mark.parametrize("seed", [0, 1])
def test_what_is_not_a_whole_torso_from_the_front_is_not_guessed_at(view, seed):
    pixels, _ = torso(view=view, seed=seed, moles=8)
    assert propose(pixels) == NOTHING


@pytest.mark.parametrize("turn", ["ROTATE_90", "ROTATE_180", "ROTATE_270"])
def test_a_torso_that_is_not_upright_is_not_guessed_at(plain, turn):
    assert propose(whole(plain[0].image.transpose(Image.Transpose[turn]))) == NOTHING


def test_an_outline_with_no_edge_to_follow_is_doubted(plain):
    blank = whole(Image.new("RGB", PLAIN.size, (190, 145, 125)))
    _, doubts = propose(blank, only(plain[1], *ANCHORS))
    assert doubts == [Doubt(name, Cause.FAINT) for name in CONTOURS]


def test_a_breast_whose_lower_edge_is_cropped_off_is_doubted(plain):
    pixels, truth = plain
    _, lowest = landmarks.lowest_point(truth, "image_left")
    cropped = pixels.image.crop((0, 0, pixels.size[0], int(lowest) - 8))
    _, doubts = propose(whole(cropped), only(truth, *ANCHORS))
    assert "image_left_contour" in [doubt.part for doubt in doubts]


def test_a_picture_that_was_read_smaller_gives_points_in_its_own_pixels(plain):
    pixels, truth = plain
    found, _ = propose(Pixels(pixels.image, (3200, 2400)))
    assert found["notch"] == pytest.approx(np.multiply(truth["notch"], 5), abs=10)
    assert lbc(found) == pytest.approx(1.5, abs=0.3)


def test_a_proposal_is_plain_json_and_always_the_same(plain):
    assert json.loads(json.dumps(propose(plain[0]).landmarks)) == propose(plain[0]).landmarks


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(64, 64), (2000, 64), (64, 2000), (400, 300)])
def test_noise_and_stray_clicks_give_finite_points_or_none(size):
    random = np.random.default_rng(0)
    pixels = whole(Image.fromarray(random.integers(0, 256, (*size[::-1], 3), np.uint8)))
    assert propose(pixels) == NOTHING
    for reach in (0, 60, 400, 1_000_000):
        for names in (ANCHORS, ANCHORS[:1], ANCHORS[1:], ("scale_mark", ANCHORS[1])):
            known = {name: random.uniform(0, reach, 2).tolist() for name in names}
            found, doubts = propose(pixels, known)
            assert all(np.isfinite(points).all() for points in found.values())
            assert only(found, *known) == known
            assert doubts


def test_a_doubt_names_her_side_and_the_pictures():
    doubt = Doubt("image_left_nipple", Cause.FAINT)
    assert "her right nipple (on the left of the picture)" in doubt.sentence


def test_the_prior_is_what_the_script_fits(reference_dir):
    fitted = fit(reference_dir / "data/porto/landmarks.csv")
    shipped = json.loads(prior.FILE.read_text())
    assert fitted.keys() == shipped.keys()
    for name, values in fitted.items():
        assert np.allclose(values, shipped[name], atol=1e-4), name
