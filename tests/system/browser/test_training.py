"""The workbench on the Porto cohort, with a real server and two real workers."""

import re

from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, assert_accessible, create_account
from tests.fixtures.waiting import patience_ms


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm(page):
    """Says how many grades were to change."""
    changed = re.match(r"(\d+) of 904 stored", page.locator("#impact .lead").inner_text())[1]
    assert_accessible(page)
    press(page, "Confirm and grade again")
    expect(page.get_by_role("heading", name="Active models", exact=True)).to_be_visible()
    return int(changed)


def test_train_compare_activate_and_roll_back(installation, page, reference_dir):
    # Given the Porto cohort, and a data manager on a tablet
    installation.run("import_assessments", reference_dir / "data/porto/assessments.csv")
    installation.start("worker")
    create_account(page, installation.serve().link)
    page.set_viewport_size(TABLET)

    # When she excludes a patient, the count follows, and she trains on two measures
    follow(page, "Admin panel")
    follow(page, "Train a model")
    page.get_by_role("radio", name="oSVM: the published method").check()
    for box in page.get_by_role("checkbox", name=re.compile("^p[A-Z]")).all():
        box.uncheck()
    for name in ("LBC", "BCD"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    page.get_by_text("Choose or exclude patients").click()
    page.get_by_label("Patients to exclude").fill("PT064")
    expect(page.locator("#preview")).to_contain_text("112 patients to train on, and 1 excluded")
    assert_accessible(page)
    press(page, "Train")

    # Then the report makes the missing grade plain, and draws its three charts
    expect(page.locator("#verdict .lead")).to_contain_text(
        "Keep two-cohort-colour-1: this model would seldom or never find Excellent",
        timeout=patience_ms(90),
    )
    expect(page.locator("#verdict")).to_contain_text("never says Excellent")
    expect(page.locator("#agreement")).to_contain_text("excluded patients dropped")
    page.wait_for_load_state()
    drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert drawn == [True] * 3
    report = page.url

    # When she compares the methods, results come in cell by cell, and she can stop there
    press(page, "Compare the methods")
    errors = page.get_by_role("table", name="Error rate")
    osvm = errors.get_by_role("row", name=re.compile("^oSVM"))
    expect(osvm).not_to_contain_text(re.compile("Waiting|Running"), timeout=patience_ms(90))
    expect(osvm.get_by_role("cell").first).to_have_text(re.compile(r"0\.[23]\d / 0\.34"))
    press(page, "Stop, and keep these results")
    expect(page.get_by_role("button", name="Try the rest again")).to_be_visible()
    assert_accessible(page)

    # When she activates the model, it comes first
    page.goto(report)
    follow(page, "Activate this model")
    changed = confirm(page)
    assert changed > 0
    expect(page.get_by_text("Now active: osvm-1.")).to_be_visible()
    expect(page.locator("#active li").first).to_contain_text("osvm-1")
    assert_accessible(page)

    # When she rolls back, as many grades change back, and all three predictions are on record
    follow(page, "Roll back")
    assert confirm(page) == changed
    expect(page.locator("#active ol")).not_to_contain_text("osvm-1")
    graded_by = "{each.prediction.model.name for each in Assessment.objects.for_grading()}"
    stored = installation.python(f"print(Prediction.objects.count(), *{graded_by})")
    assert stored == f"{3 * 904} two-cohort-colour-1"
