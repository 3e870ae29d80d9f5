"""Confirming proposed points on synthetic torsos, in a real browser."""

import math

import pytest
from playwright.sync_api import expect

from bcct_app.clinical import landmarks
from benchmarks._torsos import Conditions, View
from tests.fixtures.browser import assert_accessible, choose, create_account
from tests.photographs.marker import Marker
from tests.photographs.torsos import PLAIN, RED_AND_SCARRED, torso

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def open_marking(installation, page):
    """Stores a torso and opens it for marking. Returns the marker and the true marking."""

    def store_and_open(conditions, command="web"):
        server = installation.serve(command=command)
        create_account(page, server.link)
        page.goto(f"{server.url}/photographs/new/")
        page.get_by_label("Patient identifier").fill("P1")
        page.get_by_label("for her care").check()
        file = {"name": "torso.jpg", "mimeType": "image/jpeg", "buffer": torso(conditions).jpeg}
        page.get_by_label("Facing, arms down").set_input_files(file)
        expect(page.get_by_alt_text("The chosen photograph").first).to_be_visible()
        page.get_by_role("button", name="Store photographs").click()
        if command == "serve":
            installation.wait_until("Proposal.objects.exists()")
        page.get_by_role("link", name="Measure on this photograph").click()
        marker = Marker(page, width=conditions.size[0])
        marker.wait_for_picture()
        return marker, torso(conditions).marking

    return store_and_open


def expect_prompt(page, words):
    expect(page.locator("#prompt")).to_contain_text(words)


def confirm(marker):
    expect_prompt(marker.page, "Check the proposed points")
    marker.click("The points are right")


def true_lbc(truth):
    return pytest.approx(landmarks.measures(truth)["lbc"], abs=0.5)


def test_a_workers_proposal_gives_no_grade_until_it_is_confirmed(page, open_marking):
    traced = []
    page.on("request", lambda request: request.url.endswith("/trace/") and traced.append(request))
    marker, truth = open_marking(RED_AND_SCARRED, command="serve")
    expect(page.locator("#stage .point")).to_have_count(38)
    expect(page.locator(".guide")).to_contain_text("tested on synthetic pictures only")
    assert_accessible(page)

    marker.click("Save assessment")
    expect(page.locator("#problems")).to_contain_text("confirm any that were proposed")
    expect(page.locator("#preview .badge")).to_have_count(0)
    choose(page, "Your own grade", "Fair")
    confirm(marker)
    assert marker.measures["lbc"] == true_lbc(truth)
    expect(page.locator("#stage .region.skin")).to_have_count(1)

    marker.click("Trace scar")
    page.locator("#stage").scroll_into_view_if_needed()
    marker.mark(*truth["scar_line"])
    expect(page.locator("#colours")).to_contain_text("Scar ΔE")
    expect(page.locator("#stage .region.beside_scar")).to_have_count(1)
    marker.click("Continue")
    expect(
        page.get_by_role("group", name="Scar visibility").get_by_label("Not scored")
    ).to_be_checked()
    marker.click("Save assessment")
    recorded = page.locator("#recorded")
    expect(recorded).to_contain_text("confirmed by a person")
    expect(recorded).to_contain_text("Scar ΔE")
    assert not traced


def test_moving_a_nipple_traces_that_side_again_and_keeps_what_was_placed(page, open_marking):
    marker, _ = open_marking(PLAIN)
    confirm(marker)
    proposed = marker.marking
    x, y = proposed["image_left_contour"][4]
    marker.drag([x, y], [x - 8, y + 8])
    dragged = marker.marking["image_left_contour"][4]

    x, y = proposed["image_left_nipple"]
    marker.drag([x, y], [x + 15, y - 15])
    assert marker.marking is None
    confirm(marker)
    again = marker.marking
    assert math.dist(again["image_left_nipple"], [x + 15, y - 15]) < 2
    assert dragged in again["image_left_contour"]
    assert sum(point in proposed["image_left_contour"] for point in again["image_left_contour"]) < 9
    for name in ("notch", "image_right_nipple", "image_right_contour"):
        assert again[name] == proposed[name]

    for _ in ("the confirmation", "the nipple with its tracing", "the dragged point"):
        marker.click("Undo")
    assert marker.marking == proposed


def test_it_asks_for_the_point_that_it_cannot_find_and_carries_on(page, open_marking):
    marker, truth = open_marking(Conditions(missing_nipple="image_left"))
    expect(page.locator("#doubts")).to_contain_text("Could not find her right nipple")
    expect_prompt(page, "Mark the centre of her right nipple")
    marker.mark(truth["image_left_nipple"])
    confirm(marker)
    expect(page.locator("#doubts")).to_be_empty()
    assert marker.measures["lbc"] == true_lbc(truth)


def test_a_side_view_gets_no_guess(page, open_marking):
    open_marking(Conditions(view=View.SIDE))
    expect(page.locator("#doubts")).to_contain_text("Could not find")
    expect_prompt(page, "Mark the sternal notch")
    expect(page.locator("#stage .point")).to_have_count(0)


def test_marking_goes_on_by_hand_if_the_server_cannot_trace(page, open_marking):
    page.route("**/trace/", lambda route: route.abort())
    marker, truth = open_marking(PLAIN)
    expect(page.locator("#doubts")).to_contain_text("could not")
    marker.mark(truth["notch"], truth["scale_mark"], *(truth[n] for n in landmarks.ANCHORS[1:]))
    expect_prompt(page, "the lowest point")
    marker.mark(*(landmarks.lowest_point(truth, side) for side in landmarks.SIDES))
    assert marker.measures["lbc"] == true_lbc(truth)
    assert marker.marking["origin"] == "hand"


def test_levelling_turns_the_picture_and_the_measures_but_no_point(page, open_marking):
    marker, truth = open_marking(Conditions(tilt_degrees=4))
    confirm(marker)
    before = marker.marking
    assert marker.measures["lbc"] != true_lbc(torso().marking)
    marker.click("Level")
    page.get_by_label("Degrees clockwise").fill("-3.5")
    marker.click("Turn anticlockwise")
    assert marker.marking == before | {"tilt_degrees": -4}
    assert marker.measures["lbc"] == true_lbc(torso().marking)
    (notch_x, _), (mark_x, _) = (marker.on_screen(truth[name]) for name in ("notch", "scale_mark"))
    assert notch_x == pytest.approx(mark_x, abs=3)

    # A point still goes where it is put.
    x, y = before["image_left_contour"][8]
    marker.drag([x, y], [x, y + 20])
    assert marker.marking["image_left_contour"][8] == pytest.approx([x, y + 20], abs=1.5)
    assert_accessible(page)


def test_on_a_phone_the_picture_stays_in_sight_beside_the_scores(page, open_marking):
    page.set_viewport_size(PHONE)
    marker, _ = open_marking(PLAIN)
    confirm(marker)
    expect(page.get_by_role("group", name="Scar visibility")).to_contain_text("Hard to see")
    choose(page, "Colour difference", "Poor")
    expect(page.locator("#stage img")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#stage img").bounding_box()["width"] > 0.8 * PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_on_a_phone_a_doubt_does_not_cover_the_picture(page, open_marking):
    page.set_viewport_size(PHONE)
    open_marking(Conditions(missing_nipple="image_left"))
    expect(page.locator("#doubts")).to_contain_text("Could not find")
    expect(page.locator("#doubts")).to_be_in_viewport()
    stage, doubts = (page.locator(each).bounding_box() for each in ("#stage", "#doubts"))
    assert doubts["y"] >= stage["y"] + stage["height"]
