"""An observer's page, on synthetic drawings, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import assert_accessible, create_account
from tests.photographs.marker import KNOWN, TRUTH, Marker

SET_UP = """
import io
from bcct_app.photographs import pictures, storing
from bcct_app.studies import observers
from tests.factories import ACTOR
from tests.photographs.marker import drawing
from tests.studies.factories import queue

picture = pictures.prepare(io.BytesIO(drawing()["buffer"]))
visits = [
    storing.add_photographs(
        actor=ACTOR, values={{"patient_id": name}}, pictures={{"front": picture}},
        consents=["care", "review"],
    )
    for name in ("P1", "P2")
]
{more}
print(observers.invite_observer(actor=ACTOR, queue=queue(*visits, **{settings}), name="Ana"))
"""


@pytest.fixture
def start_reading(installation, page):
    def start(more="", **settings):
        path = installation.python(SET_UP.format(more=more, settings=settings))
        create_account(page, installation.serve(command="web").url + path, "ana")
        page.get_by_role("link", name="Start reading").click()
        expect_case(page, "1 of 2")
        return Marker(page)

    return start


def expect_case(page, count):
    expect(page.get_by_role("heading", level=1)).to_contain_text(count)
    expect(page.get_by_role("button", name="Save and next")).to_be_enabled()


def stored(installation, expression):
    return json.loads(installation.python(f"import json; print(json.dumps({expression}))"))


def test_by_hand_a_key_saves_only_a_whole_marking_and_a_slip_can_be_taken_back(
    installation, page, start_reading
):
    marker = start_reading(shows_proposals=False, scale_cm=20)
    expect(page.locator("#stage .point")).to_have_count(0)
    page.keyboard.press("x")
    expect_case(page, "2 of 2")
    page.keyboard.press("p")
    expect_case(page, "1 of 2")
    expect(page.get_by_text("You said that this one cannot be measured.")).to_be_visible()

    marker.mark(TRUTH["notch"])
    page.keyboard.press("n")
    expect(page.locator("#warning")).to_have_text("Finish marking first.")
    marker.mark(TRUTH["scale_mark"])
    marker.mark_breasts()
    assert_accessible(page)
    page.keyboard.press("n")
    expect_case(page, "2 of 2")
    (lbc,) = stored(installation, "[each.lbc for each in Assessment.objects.all()]")
    assert lbc == pytest.approx(KNOWN["lbc"] * 20 / 25, abs=0.2)


def test_a_proposal_in_doubt_takes_a_second_key_and_a_held_key_takes_only_one_picture(
    installation, page, start_reading
):
    doubted = """
from tests.photographs.marker import TRUTH
points = {name: TRUTH[name] for name in TRUTH.keys() - {"image_size", "scale_cm"}}
for each in Photograph.objects.all():
    Proposal.objects.create(photograph=each, landmarks=points, doubts=[["notch", "faint"]])
"""
    marker = start_reading(doubted)
    expect(page.locator("#doubts")).to_contain_text("hard to see")
    page.keyboard.press("n")
    expect(page.locator("#warning")).to_contain_text("in doubt")
    page.keyboard.press("c")
    page.keyboard.down("n")
    expect_case(page, "2 of 2")

    marker.click("The points are right")
    page.keyboard.down("n")  # Still held, so the browser marks it as a repeat.
    page.keyboard.up("n")
    page.keyboard.press("x")
    expect(page.get_by_role("heading", name="You have finished")).to_be_visible()
    origins = "[(each.landmarks or {}).get('origin') for each in Reading.objects.order_by('place')]"
    assert stored(installation, origins) == ["proposal", None]


# However slow this machine is, the page seems to have come at once. Then the key bounces.
PRESS_AGAIN = """
performance.now = () => 0;
new MutationObserver((_, observer) => {
  if (!document.querySelector("#stage img[src]")) return;
  observer.disconnect();
  const press = new KeyboardEvent("keydown", { key: "x", bubbles: true });
  setTimeout(() => document.body.dispatchEvent(press), 100);
}).observe(document, { childList: true, subtree: true });
"""


def test_a_double_press_does_not_answer_for_the_next_picture(installation, page, start_reading):
    start_reading(shows_proposals=False)
    page.add_init_script(PRESS_AGAIN)
    page.keyboard.press("x")
    expect_case(page, "2 of 2")
    page.wait_for_timeout(200)
    assert stored(installation, "Reading.objects.done().count()") == 1


def test_keys_save_from_the_rulers_length_and_answer_a_query(installation, page, start_reading):
    marker = start_reading(shows_proposals=False, scale="ruler", scale_cm=None)
    marker.mark(TRUTH["notch"], [60, 300], [60, 500])
    page.keyboard.type("9")
    page.keyboard.press("Enter")
    marker.mark_breasts()
    marker.click("Scale")
    page.locator("#scale-cm").fill("90")
    page.keyboard.press("n")
    expect(page.locator("#queries")).to_contain_text("scale")
    expect(page.locator("#queries kbd")).to_be_visible()
    page.keyboard.press("c")
    page.keyboard.press("n")
    expect_case(page, "2 of 2")
    assert stored(installation, "Reading.objects.marked().get().landmarks['scale_cm']") == 90


def test_a_picture_that_never_loads_does_not_hold_up_the_queue(page, start_reading):
    start_reading()
    page.route("**/picture/", lambda route: route.fulfill(status=404), times=1)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("If it still fails")
    expect(page.get_by_role("button", name="Save and next")).to_be_disabled()
    page.get_by_role("button", name="Cannot be measured").click()
    expect_case(page, "2 of 2")
