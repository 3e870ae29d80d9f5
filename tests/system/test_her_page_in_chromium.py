from datetime import date
from itertools import combinations
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bcct_app.patients.actions.later_operations import add_operation
from tests.conftest import ROOT
from tests.factories import ACTOR, assess
from tests.fixtures.browser import PHONE, TABLET, assert_accessible, running_off


@pytest.fixture
def crowded(clinician):
    """Her page, with twelve visits, and two operations eight days apart."""
    for year in range(2011, 2023):
        days = {"surgery_date": date(2010, 1, 1), "assessed_on": date(year, 6, 1)}
        her = assess("W" * 60, lbc=year % 5, **days).visit.patient
    add_operation(actor=ACTOR, patient=her, procedure="revision", date=date(2010, 1, 9))
    add_operation(actor=ACTOR, patient=her, procedure="mastectomy", date=date(2023, 1, 1))
    return clinician.get(her.get_absolute_url())


def show_without_scripts(page, response):
    def answer(route):
        path = urlsplit(route.request.url).path
        if path == "/":
            route.fulfill(body=response.text, headers=dict(response.headers))
        elif path.endswith(".css"):
            route.fulfill(path=ROOT / path.lstrip("/"))
        else:
            route.fulfill(status=404)

    page.route("**/*", answer)
    page.goto("http://localhost/")


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] - 2 and other[start] < one[start] + one[size] - 2
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_a_crowded_chart_is_legible_and_the_menu_works_by_keyboard(crowded, page):
    show_without_scripts(page, crowded)

    # No label of her chart is small, covers another or leaves the screen
    for size in (TABLET, PHONE):
        page.set_viewport_size(size)
        labels = page.get_by_role("img", name="Her grade over time").locator("text")
        assert {"Good", "Surgery", "Revision", "Mastectomy"} <= set(labels.all_text_contents())
        boxes = labels.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
        assert all(box["height"] >= 12 and 0 < box["left"] < box["right"] for box in boxes)
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    expect(page.get_by_role("heading", level=3)).to_have_count(3)
    assert_accessible(page)

    # When she opens the menu by keyboard, the focus goes in, and Escape brings it back
    button, merge = (
        page.get_by_role("button", name="Correct or add"),
        page.get_by_text("Merge into"),
    )
    expect(merge).to_be_hidden()
    button.press("Enter")
    expect(merge).to_be_in_viewport()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(merge).to_be_hidden()
    expect(button).to_be_focused()
    assert not running_off(page)
