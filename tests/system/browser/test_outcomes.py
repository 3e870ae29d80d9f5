from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, assert_accessible, create_account
from tests.outcomes.cases import pdf_text

ROWS = """patient_id,surgery_date,assessed_on,visit,arm,lbc,scar,colour,grade
A1,2018-01-10,2019-02-10,year 1,Boost,1.2,1,1,good
A1,2018-01-10,2021-02-10,year 3,Boost,3.5,2,1,fair
A2,2018-01-10,2019-02-10,year 1,Boost,3.2,2,1,fair
B1,2018-01-10,2019-02-10,year 1,Control,0.4,0,0,excellent
B2,2018-01-10,2019-02-10,year 1,Control,1.0,1,0,good
"""
TOLD_TO_WAIT = """async (selector) => {
  document.querySelector(selector).click();
  await new Promise((resolve) => setTimeout(resolve, 500));
  return document.querySelector("#counting p").checkVisibility();
}"""


def test_a_surgeon_reads_the_results_and_follows_them_to_a_patients_pdf(
    installation, page, tmp_path
):
    def follow(name):
        page.get_by_role("link", name=name, exact=True).click()

    # Given a small synthetic trial, on a tablet
    (file := tmp_path / "trial.csv").write_text(ROWS)
    installation.run("import_assessments", file, "--length-unit=cm", "--score-scale=0-3")
    create_account(page, installation.serve(command="web").link)
    page.set_viewport_size(TABLET)

    # When she narrows the results to a window, and then asks for a change, the window is kept
    follow("Outcomes")
    expect(page.get_by_label("Model")).to_be_hidden()
    page.get_by_label("To month").fill("23")
    page.get_by_label("Second visit").select_option(label="year 3")
    page.get_by_role("button", name="Show the change").click()
    expect(page.locator("#change")).to_contain_text("to her visit labelled “year 3”")
    expect(page.locator("#all")).to_contain_text("3 of 4 graded")
    assert_accessible(page)

    # When a page is slow to come she is told so, but not when she only jumps within this one
    assert page.evaluate(TOLD_TO_WAIT, "button[formaction]") is False
    page.route("**/compare/", lambda route: route.fulfill(status=204), times=1)  # It never comes.
    assert page.evaluate(TOLD_TO_WAIT, "a[href$='/compare/']") is True

    # When she compares the arms and their change, a figure leads to its patient and her PDF
    follow("compare two groups")
    expect(page.get_by_role("heading", name="Boost against Control")).to_be_visible()
    follow("the change from baseline")
    page.get_by_label("Baseline visit").select_option(label="year 1")
    page.get_by_label("Change in").select_option(label="LBC")
    expect(page.get_by_label("Model")).to_be_hidden()
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#effects")).to_contain_text("2.30 (no interval)")
    expect(page.locator("img.chart")).not_to_have_js_property("naturalWidth", 0)
    assert_accessible(page)
    follow("Two groups compared")
    page.locator("#grades").get_by_role("link", name="2", exact=True).first.click()
    expect(page.locator("tbody th")).to_have_text(["A1", "A2"])
    follow("A2")
    follow("Open")
    with page.expect_download() as download:
        follow("one-page PDF")
    assert "Patient A2" in pdf_text(download.value.path().read_bytes())
