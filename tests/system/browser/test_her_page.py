from itertools import combinations

from playwright.sync_api import expect

from tests.fixtures.browser import PHONE, TABLET, assert_accessible, create_account

CROWDED = """
from datetime import date
from bcct_app.audit.trail import Named
from bcct_app.patients.actions.assessments import record_assessment
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Source

actor = Named("user:tester")
for year in range(2011, 2023):
    values = {"patient_id": "W" * 60, "surgery_date": date(2010, 1, 1), "lbc": year % 5}
    values["assessed_on"] = date(year, 6, 1)
    assessment, _ = record_assessment(actor=actor, values=values, grade_source=Source.IMPORT)
her = assessment.visit.patient
add_operation(actor=actor, patient=her, procedure="revision", date=date(2010, 1, 9))
add_operation(actor=actor, patient=her, procedure="mastectomy", date=date(2023, 1, 1))
print(her.get_absolute_url())
"""


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] - 2 and other[start] < one[start] + one[size] - 2
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_a_crowded_chart_is_legible_and_the_menu_works_by_keyboard(installation, page):
    # Given a patient with twelve visits, and two operations eight days apart
    server = installation.serve(command="web")
    address = installation.run("shell", "--no-imports", "--command", CROWDED).stdout.strip()
    create_account(page, server.link)
    page.goto(server.url + address)

    # Then no label of her chart is small, covers another or leaves the screen
    for size in (TABLET, PHONE):
        page.set_viewport_size(size)
        labels = page.get_by_role("img", name="Her grade over time").locator("text")
        assert {"Good", "Surgery", "Revision", "Mastectomy"} <= set(labels.all_text_contents())
        boxes = labels.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
        assert all(box["height"] >= 12 and 0 < box["left"] < box["right"] for box in boxes)
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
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
