from playwright.sync_api import expect

from tests.fixtures.browser import PHONE, TABLET, assert_accessible, create_account, running_off
from tests.outcomes.cases import pdf_text

ROWS = """patient_id,surgery_date,assessed_on,visit,arm,surgeon,lbc,scar,colour,grade
A1,2018-01-10,2019-02-10,year 1,Boost,Dr One,1.2,1,1,good
A1,2018-01-10,2021-02-10,year 3,Boost,Dr One,3.5,2,1,fair
A2,2018-01-10,2019-02-10,year 1,Boost,Dr One,3.2,2,1,fair
B1,2018-01-10,2019-02-10,year 1,Control,Dr Two,0.4,0,0,excellent
B2,2018-01-10,2019-02-10,year 1,Control,Dr Two,1.0,1,0,good
"""
WORDS = r"""() => {
  const count = (element) => element.innerText.match(/\S+/g).length;
  const main = document.querySelector("main");
  const menus = [...main.querySelectorAll("select")].filter((menu) => menu.checkVisibility());
  return menus.reduce((words, menu) => words - count(menu), count(main));
}"""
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

    def show(**choices):
        for label, choice in choices.items():
            page.get_by_label(label.replace("_", " "), exact=True).select_option(label=choice)
        with page.expect_navigation():
            page.get_by_role("button", name="Show", exact=True).click()

    def assert_read_at_a_glance(most_words, *answers):
        for part in ("#headline", "#question", *answers):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate(WORDS) <= most_words
        page.set_viewport_size(PHONE)
        assert not running_off(page)
        page.set_viewport_size(TABLET)

    # Then the answer, the choice of groups and a chart are on the first screen, and no table is
    follow("Outcomes")
    expect(page.locator("#headline")).to_contain_text("50% Excellent or Good")
    expect(page.get_by_role("table")).to_have_count(0)
    assert_read_at_a_glance(125, "#chart")

    # When she audits a year by surgeon, a point in the funnel leads to its patients
    show(Group_by="Surgeon", Year="Seen in 2019")
    expect(page.locator("#headline")).to_contain_text("3 of 4 graded")
    assert_read_at_a_glance(200, ".plot")
    assert_accessible(page)
    page.get_by_role("link", name="Dr One: 1 of 2 Excellent or Good").click()
    expect(page.locator("tbody th")).to_have_text(["A1", "A2"])

    # When she opens an older bookmark of a change, its window is kept
    page.goto(page.url.partition("patients/")[0] + "?end=23#change")
    show(Second_visit="year 3")
    expect(page.locator("#chart")).to_contain_text("to her visit labelled “year 3”")
    expect(page.locator("#headline")).to_contain_text("3 of 4 graded")

    # When a page is slow to come she is told so, but not when she only jumps within this one
    assert page.evaluate(TOLD_TO_WAIT, "a.skip") is False
    page.route("**/compare/?*", lambda route: route.fulfill(status=204), times=1)  # It never comes.
    assert page.evaluate(TOLD_TO_WAIT, "a[href*='/compare/']") is True

    # When she compares the arms and their change, each leads with its answer
    follow("Compare two groups")
    expect(page.locator("#headline")).to_contain_text("50% against 100%")
    assert_read_at_a_glance(175, "#chart")
    follow("the change from baseline")
    page.get_by_text("Other choices").click()
    page.get_by_label("To month").fill("")
    page.get_by_label("Change in").select_option(label="LBC")
    expect(page.get_by_label("Model")).to_be_hidden()
    show(Baseline_visit="year 1")
    expect(page.locator("#effects")).to_contain_text("2.30 (no interval)")
    expect(page.locator("img.chart")).not_to_have_js_property("naturalWidth", 0)
    assert_read_at_a_glance(300)
    assert_accessible(page)

    # And a figure leads to its patient and her PDF
    follow("Two groups compared")
    page.locator("#grades summary").click()
    page.locator("#grades").get_by_role("link", name="2", exact=True).first.click()
    expect(page.locator("tbody th")).to_have_text(["A1", "A2"])
    follow("A2")
    page.locator("a.assessed").click()
    page.locator("#report > summary").click()
    with page.expect_download() as download:
        follow("One-page PDF")
    assert "Patient A2" in pdf_text(download.value.path().read_bytes())
