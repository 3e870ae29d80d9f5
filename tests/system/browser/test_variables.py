from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, choose, create_account
from tests.system.browser.test_clinician import follow


def test_a_unit_defines_a_variable_records_it_and_erases_it(installation, page):
    # Given a new installation
    page.set_viewport_size(TABLET)
    create_account(page, installation.serve(command="web").link)
    follow(page, "Admin panel")
    follow(page, "Own variables")

    # When a category is defined, the form asks for nothing that only a number has
    follow(page, "Define a variable")
    page.get_by_label("Label").fill("Fibrosis")
    choose(page, "It belongs to", "The visit")
    choose(page, "It is", "A number")
    page.get_by_label("Unit").fill("cm")
    expect(page.get_by_label("Categories")).to_be_hidden()
    choose(page, "It is", "A category")
    expect(page.get_by_label("Unit")).to_be_hidden()
    page.get_by_label("Categories").fill("None\nMild\nMarked")
    follow(page, "Define", "button")
    variables = page.url

    # Then it is on the assessment's form, folded away, and on the result
    follow(page, "Grade a patient")
    page.get_by_label("Patient identifier").fill("0012")
    page.get_by_label("LBC (cm)").fill("1,2")
    expect(page.get_by_label("Fibrosis")).to_be_hidden()
    page.get_by_text("More about this visit").click()
    page.get_by_label("Fibrosis").select_option("Mild")
    follow(page, "Save assessment", "button")
    result = page.url
    expect(page.locator("#recorded")).to_contain_text("FibrosisMild")

    # When an administrator deletes it, its values go too
    page.goto(variables)
    follow(page, "Delete")
    page.get_by_label("Its column name").fill("visit_fibrosis")
    follow(page, "Delete with its values", "button")
    page.goto(result)
    expect(page.locator("#recorded")).not_to_contain_text("Mild")
    for file in installation.data_dir.glob("bcct.sqlite3*"):
        assert b'"Mild"' not in file.read_bytes()
