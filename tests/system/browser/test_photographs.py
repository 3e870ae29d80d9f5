"""Marking drawings of known dimensions in a real browser, against a real server."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.photographs.drawings import PIXELS_PER_CM, RULER, SIZE, pixel
from tests.fixtures.browser import TABLET, assert_accessible, choose, create_account
from tests.fixtures.waiting import wait_for
from tests.photographs.marker import KNOWN, SIDES, TRUTH, Marker, drawing
from tests.system.browser.her_page import open_her_menu

TRUE_MEASURES = asymmetry.measure(**{n: p for n, p in TRUTH.items() if n != "image_size"})


@pytest.fixture
def server(installation, page):
    server = installation.serve(command="web")
    create_account(page, server.link)
    return server


@pytest.fixture
def server_files(installation):
    return lambda: [path for path in installation.data_dir.glob("files/**/*") if path.is_file()]


def assert_known(measures, cm=0.02, **instead):
    assert {name: measures[name] for name in KNOWN} == pytest.approx(KNOWN | instead, abs=cm)


def expect_grade(page, grade, within="#preview"):
    expect(page.locator(f"{within} .verdict .badge")).to_have_text(grade)


def lower(point, cm):
    return [point[0], point[1] + cm * PIXELS_PER_CM]


def test_a_local_photograph_is_measured_by_mouse_and_never_sent(page, server, server_files):
    sent = []
    page.on("request", lambda request: sent.append(request))
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Grade a patient").first.click()
    page.get_by_role("link", name="measure without uploading it").click()
    page.wait_for_load_state()
    marker = Marker(page)

    # At the size that fits.
    marker.open(drawing())
    choose(page, "Your own grade", "Poor")
    marker.mark_five_points_and_scale()
    assert_known(marker.measures)
    expect(page.locator("#stage")).to_contain_text("LBC 2.5 cm")
    marker.score("Fair", "Fair")
    expect_grade(page, "Fair")
    page.get_by_label("Patient identifier").fill("Another woman")

    # Another picture keeps nothing of the first, not even the lock on the own grade.
    marker.open(drawing(sideways=True, times=2))
    expect(page.locator("#stage .point")).to_have_count(0)
    assert not page.locator("#marking [type=radio]:checked:not([name=scale], [value=''])").count()
    expect(page.get_by_label("Patient identifier")).to_be_empty()
    choose(page, "Your own grade", "Fair")
    page.locator("#marking").evaluate("form => form.scrollIntoView()")

    # Zoomed in and panned, on this larger copy that is upright only by its EXIF orientation.
    fitted = page.locator("#stage img").bounding_box()["width"]
    marker.click("Zoom in")
    assert page.locator("#stage img").bounding_box()["width"] == pytest.approx(1.5 * fitted)
    page.mouse.move(*(under_pointer := marker.on_screen([300, 400])))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -5)
    page.keyboard.up("Control")
    wait_for(lambda: page.locator("#stage img").bounding_box()["width"] > 1.55 * fitted, "the zoom")
    assert marker.on_screen([300, 400]) == pytest.approx(under_pointer, abs=1)
    marker.drag([450, 300], [450, 330])
    marker.mark_five_points_and_scale()
    assert marker.marking["image_size"] == [2 * length for length in SIZE]
    assert_known(marker.measures)

    # Eight more clicks give all 14.
    marker.sketch_outlines()
    measures = marker.measures
    assert_known(measures)
    assert measures == pytest.approx(TRUE_MEASURES, rel=0.05, abs=0.005)

    # The grade follows a drag, and an undo.
    marker.score("Good", "Good")
    expect_grade(page, "Good")  # 0.33 × 2.5 + 1 + 0.31
    expect(page.get_by_role("group", name="Your own grade").get_by_label("Good")).to_be_disabled()
    bottom = TRUTH["image_left_contour"][4]
    marker.drag(bottom, lower(bottom, 2))
    expect_grade(page, "Fair")
    marker.click("Undo")
    expect_grade(page, "Good")
    assert_accessible(page)

    # A refusal keeps the picture and the points.
    marker.click("Save assessment")
    expect(page.locator("#problems")).to_contain_text("Patient identifier is needed")
    page.get_by_label("Patient identifier").fill("P1")
    marker.click("Save assessment")
    expect_grade(page, "Good", "#result")
    expect(page.locator("#recorded")).to_contain_text("Fair")

    # It reopens without the picture, and the points go back on a copy of another size.
    page.get_by_text("Corrections").click()
    page.get_by_role("link", name="Open the marking").click()
    expect(page.locator("#stage .point")).to_have_count(22)
    marker.open(drawing())
    assert marker.marking["notch"] == pytest.approx(TRUTH["notch"], abs=0.5)
    assert marker.measures == pytest.approx(measures, abs=1e-3)

    # In a correction, another picture goes back to the scores that are stored.
    marker.score("Fair", "Fair")
    marker.open(drawing(times=2))
    expect(page.locator("#stage .point")).to_have_count(0)
    expect(page.locator("[name=scar_word]:checked")).to_have_value("1")

    network = [each for each in sent if not each.url.startswith("blob:")]
    posts = [each for each in network if each.method != "GET"]
    assert len(posts) > 5
    assert max(len(each.url) for each in network) < 200
    assert {urlsplit(each.url).netloc for each in network} == {urlsplit(server.url).netloc}
    for request in posts:
        assert request.headers["content-type"] == "application/x-www-form-urlencoded"
        assert len(request.post_data) < 2500 < len(drawing()["buffer"]) / 10
        assert "drawing" not in request.post_data
        for marking in parse_qs(request.post_data).get("landmarks", ()):
            assert landmarks.clean_marking(json.loads(marking))
    assert not server_files()


def test_a_photograph_is_cropped_stored_and_measured_by_touch(page, server, server_files):
    page.set_viewport_size(TABLET)
    page.goto(f"{server.url}/photographs/new/")
    page.get_by_label("Patient identifier").fill("P1")
    page.get_by_label("Facing, arms down").set_input_files(drawing(sideways=True))
    page.locator("[data-grip=top]").first.hover()
    marker = Marker(page, touch=True)
    box = page.get_by_alt_text("The chosen photograph").first.bounding_box()
    middle = box["x"] + box["width"] / 2
    marker.swipe([(middle, box["y"])], [(middle, box["y"] + box["height"] / 10)])
    assert_accessible(page)
    marker.click("Store photographs")
    expect(page.locator("#problems")).to_contain_text("only with her consent")
    page.get_by_label("for her care").check()
    marker.click("Store photographs")
    expect(page.get_by_role("img", name="Facing, arms down")).to_have_attribute("height", "702")
    assert len(server_files()) == 1
    assert_accessible(page)

    page.get_by_role("link", name="Measure on this photograph").click()
    marker.wait_for_picture()
    marker.click("Mark by hand")
    marker.cut_from_top = SIZE[1] / 10
    marker.mark(TRUTH["notch"])
    fitted = page.locator("#stage img").bounding_box()["width"]
    x, y = marker.on_screen([450, 400])
    marker.swipe([(x - 100, y), (x + 100, y)], [(x - 130, y), (x + 130, y)])
    assert page.locator("#stage img").bounding_box()["width"] == pytest.approx(
        1.3 * fitted, rel=0.01
    )
    marker.mark(TRUTH["scale_mark"])
    marker.mark_breasts()
    assert_known(marker.measures, cm=0.1)
    marker.click("Skip the outlines")
    marker.score("Good", "Good")
    marker.click("Save assessment")
    expect_grade(page, "Good", "#result")
    expect(page.locator("#recorded")).to_contain_text("Marked by hand")

    page.get_by_text("Corrections").click()
    page.get_by_role("link", name="Open the marking").click()
    marker.wait_for_picture()
    # The finger lands beside the point, which moves by as much as the finger does.
    x, y = TRUTH["image_left_contour"][4]
    marker.swipe([marker.on_screen([x + 12, y])], [marker.on_screen(lower([x + 12, y], 2))])
    assert_known(marker.measures, cm=0.1, lbc=4.5)
    assert_accessible(page)
    page.get_by_label("Reason").fill("The fold was missed")
    marker.click("Save correction")
    expect_grade(page, "Fair", "#result")

    page.get_by_role("link", name="Patient P1").click()
    open_her_menu(page).get_by_role("link", name="Record or withdraw consent").click()
    marker.click("Withdraw her consent")
    expect(page.get_by_role("form", name="Her care")).to_contain_text("No consent")
    assert_accessible(page)


def test_the_keyboard_alone_marks_with_a_ruler_or_with_no_scale(page, server):
    page.goto(f"{server.url}/assessments/new/mark/")
    marker, keys = Marker(page), page.keyboard
    marker.open(drawing())
    marker.tab_to("#stage")
    marker.type_marks(TRUTH["notch"])
    marker.tab_to("[name=scale]", "Shift+Tab")
    keys.press("ArrowRight")
    marker.tab_to("#stage")
    marker.type_marks(*map(pixel, RULER))
    keys.type("4")
    keys.press("Enter")
    marker.type_marks(*(TRUTH[f"{side}_nipple"] for side in SIDES))
    marker.type_marks(*(TRUTH[f"{side}_contour"][4] for side in SIDES))
    expect(page.locator("#warning")).to_contain_text("Check the scale's points and its length")

    marker.tab_to("[data-step=scale]", "Shift+Tab")
    keys.press("Enter")
    marker.tab_to("#scale-cm")
    keys.type("10 cm")
    assert_known(marker.measures, cm=0.12)
    expect(page.locator("#warning")).to_be_empty()

    before = marker.marking
    marker.tab_to("[data-id=image_left_lowest]")
    for _ in range(2):
        keys.press("Shift+ArrowDown")
    assert marker.measures["lbc"] > KNOWN["lbc"] + 2
    keys.press("Control+z")
    assert marker.marking == before

    marker.tab_to("[name=scale]", "Shift+Tab")
    keys.press("ArrowRight")
    ratios = {name: TRUE_MEASURES[name] for name in ("plbc", "pbra", "punr", "pbce")}
    assert marker.measures == pytest.approx(ratios, abs=0.03)
