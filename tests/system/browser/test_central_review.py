"""A folder of synthetic drawings, through two observers, to their agreement, in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from bcct_app.photographs.drawings import Figure
from tests.fixtures.browser import DESKTOP, assert_accessible, create_account, new_page
from tests.system.browser.folders import send_folder

PATIENTS, VISITS = 10, ("baseline", "year 1", "year 3")
DRAWINGS, REPEATS = 30, 3
# Whatever a person does, the page hears one of these.
COUNT_ACTIONS = """
const count = () => (sessionStorage.actions = Number(sessionStorage.actions ?? 0) + 1);
for (const name of ["keydown", "pointerdown", "wheel"]) addEventListener(name, count, true);
"""


def draw_folder(folder):
    """Returns the LBC that was drawn for each patient and visit."""
    folder.mkdir()
    drawn = {}
    for number in range(DRAWINGS):
        patient, visit = f"SYNTHETIC{number % PATIENTS}", VISITS[number // PATIENTS]
        drawn[patient, visit] = lbc = 0.3 + number / 8
        figure = Figure.measuring(
            lbc=lbc, bra=lbc + 1, unr=0.8 * lbc, scar=1, colour=1, treated_side="left"
        )
        figure.draw().save(folder / f"{patient}_{visit}.jpg", quality=90)
    return drawn


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def invite(page, queue, name):
    page.goto(queue)
    press(page, "Invite an observer")
    page.get_by_label("The observer's name").fill(name)
    press(page, "Create link")
    return page.locator(".secret").inner_text()


def read_queue(page):
    """Accepts every proposal. Returns how many actions that took."""
    press(page, "Start reading")
    page.evaluate("sessionStorage.clear()")
    for number in range(1, DRAWINGS + REPEATS + 1):
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"{number} of 33")
        expect(page.locator("#prompt")).to_contain_text("Check the proposed points")
        expect(page.get_by_role("button", name="Save and next")).to_be_enabled()
        assert "SYNTHETIC" not in page.content()
        if page.locator("#doubts").inner_text():
            page.keyboard.press("c")
        page.keyboard.press("n")
    expect(page.get_by_role("heading", name="You have finished")).to_be_visible()
    return int(page.evaluate("sessionStorage.actions"))


def test_a_folder_goes_through_two_observers_to_the_report_in_two_actions_a_photograph_at_most(
    installation, page, chromium, tmp_path
):
    drawn = draw_folder(tmp_path / "trial")
    server = installation.serve()
    create_account(page, server.link)
    send_folder(page, server.url, tmp_path / "trial", study="Synthetic trial")
    page.goto(server.url)
    expect(page.get_by_role("link", name=f"See all {DRAWINGS}")).to_be_visible()

    press(page, "Create a reading queue")
    page.get_by_label("Name").fill("Central review")
    page.get_by_label("Share that is shown twice").fill("10")
    press(page, "Create queue")
    press(page, f"Add all {DRAWINGS} found")
    queue = page.url
    for name in ("ana", "ben"):
        observer = new_page(chromium, viewport=DESKTOP)
        observer.add_init_script(COUNT_ACTIONS)
        create_account(observer, invite(page, queue, name), name)
        actions = read_queue(observer)
        assert DRAWINGS + REPEATS <= actions <= 2 * (DRAWINGS + REPEATS)

    page.goto(queue)
    press(page, "Observer agreement")
    expect(page.get_by_role("main")).to_contain_text("inflates")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Readings").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        readings = list(csv.DictReader(file))
    assert len(readings) == 2 * (DRAWINGS + REPEATS)
    for row in readings:
        assert float(row["lbc"]) == pytest.approx(drawn[row["patient_id"], row["visit"]], abs=0.4)
    graded = installation.python("print(Assessment.objects.exclude(prediction=None).count())")
    assert int(graded) == 2 * DRAWINGS
