"""Her opinion and her scores beside the grade."""

import csv
import io
import re
from html import unescape

import pytest
from scipy import stats

from bcct_app.outcomes.own_view.forms import OwnViewForm
from bcct_app.reports.blocks import Table
from tests.factories import variable, withdraw
from tests.outcomes.cases import pdf_text, prose, report, seen, table
from tests.pages.forms import words

pytestmark = pytest.mark.django_db
PAGE = "/outcomes/own-view/"
SCORES = [90, 70, 0, 64]


@pytest.fixture
def asked():
    """Four graded Good, one Poor, and one who has no grade."""
    variable("Satisfaction", "visit", maximum=100, patient_reported=True, better="higher")
    variable("Fibrosis", "visit")
    for name, opinion, score in zip("ABCD", ("excellent", "good", "poor", ""), SCORES, strict=True):
        seen(name, 24, "good", patient_opinion=opinion, visit_satisfaction=score, visit_fibrosis=1)
    seen("D", 12, "fair", patient_opinion="poor", visit_satisfaction=5)  # Her later visit counts.
    seen("E", 24, "poor", patient_opinion="good")
    seen("F", 24, patient_opinion="poor", visit_satisfaction=10)


def test_each_patient_counts_once_with_the_opinion_of_her_graded_visit(asked):
    made = report(OwnViewForm)
    crossed = table(made, "opinion", "Her opinion, by grade")
    assert crossed["Graded Good"] == ["1", "3", "1", "1", "0", "1", "67% (21% to 94%)"]
    assert crossed["Graded Poor"][:6] == ["0", "1", "0", "1", "0", "0"]
    assert crossed["Graded Fair"][:2] == ["0", "0"]
    differences = [
        row[:2] for row in table(made, "opinion", "Her opinion against the grade").values()
    ]
    assert differences == [["3", "4"], ["2", "4"], ["1", "4"], ["1", "4"], ["1", "3"], ["1", "1"]]
    assert "1 more gave no opinion at that visit." in prose(made, "headline")
    assert "largely chance" in made.answer().flags[0]
    good, poor = made.chart("opinion").drawing.bars
    assert [each.style for each in good.stretches] == ["excellent", "good", "poor"]
    assert (good.figure, poor.name, poor.detail) == ("67% †", "Graded Poor", "1 of 1")


def test_the_headline_compares_the_same_women():
    seen("A", 24, "good", patient_opinion="fair")
    seen("B", 24, "good", patient_opinion="good")
    seen("C", 24, "poor")
    expected = "50% call their result Excellent or Good Of the same 2 women, 100% are graded so."
    assert prose(report(OwnViewForm), "headline").startswith(expected)


def test_the_choices_of_outcomes_apply(asked):
    earlier = table(report(OwnViewForm, end=12), "opinion", "Her opinion, by grade")
    assert earlier["Graded Fair"][:6] == ["0", "1", "0", "0", "0", "1"]
    assert len(report(OwnViewForm, grades="predicted").answered) == 5


def test_the_interval_of_a_mean_stays_on_the_scale():
    variable("Comfort", "visit", minimum=1, maximum=5, patient_reported=True)
    seen("A", 24, "good", visit_comfort=2)
    seen("B", 24, "good", visit_comfort=4)
    assert table(report(OwnViewForm), "visit_comfort", "Comfort")["Good"][-1] == "3 (1 to 5)"


def test_a_reported_score_is_summed_up_by_grade_and_no_other_variable_is(asked):
    made = report(OwnViewForm)
    low, high = stats.ttest_1samp(SCORES, 0).confidence_interval()
    assert high > 100  # The scale ends there. It has no lower end.
    mean = f"56 ({round(low, 1):g} to 100)".replace("-", "−")
    by_grade = table(made, "visit_satisfaction", "Satisfaction")
    assert by_grade["Good"] == ["0", "4", "67 (48 to 75)", mean]
    assert by_grade["Poor"] == ["1", "0", "–", "–"]
    assert "4 gave it, and 1 did not. Higher is better." in prose(made, "visit_satisfaction")
    assert made.scores[0].boxes == [("good", 4, "67", 48, 67, 75)]
    assert "visit_fibrosis" not in made.parts


def test_a_category_of_the_patient_is_counted_and_said_to_have_no_date(clinician):
    variable("Again", categories=["Yes", "<i>No. Never"], patient_reported=True)
    seen("A", 24, "good", patient_again="<i>No. Never")
    seen("B", 24, "fair")
    made = report(OwnViewForm)
    assert table(made, "patient_again", "Again") == {
        "Yes": ["0", "0", "0", "0"],
        "<i>No. Never": ["0", "1", "0", "0"],
        "(gave none)": ["0", "0", "1", "0"],
    }
    assert "may not be from the graded visit" in prose(made, "patient_again")
    assert b"<i>No" not in clinician.get(PAGE).content


def test_a_withdrawn_assessments_view_counts_nowhere():
    variable("Pain", "visit", patient_reported=True)
    seen("A", 12, "good")
    withdraw(seen("A", 24, "good", patient_opinion="poor", visit_pain=9))
    made = report(OwnViewForm)
    assert (len(made.graded), len(made.answered), len(made.scores[0].given)) == (1, 0, 0)


def test_every_count_leads_to_as_many_patients(asked, clinician):
    page = clinician.get(PAGE).content.decode()
    links = set(re.findall(r'<a href="([^"]*figure=[^"]*)">(\d+)</a>', page))
    links |= set(re.findall(r'<a href="([^"]*figure=[^"]*)">(\d+) more gave', page))
    assert len(links) > 15
    for address, count in links:
        assert f" {count} patient" in words(clinician.get(unescape(address))), address


def test_the_list_and_the_rows_have_her_opinion_and_her_scores(asked, data_manager):
    figure = "?figure=opinion.graded.opined.acceptable.unhappy"
    listed: Table = data_manager.get(f"{PAGE}patients/{figure}").context["table"]
    [cells] = [list(map(str, row)) for row in listed.rows]
    assert (cells[0], cells[-1], listed.header[-1]) == ("C", "0", "Satisfaction")
    assert "poor" in cells
    content = data_manager.get(f"{PAGE}patients.csv{figure}").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(content))
    assert (row["patient_opinion"], float(row["visit_satisfaction"])) == ("poor", 0)


def test_the_downloads_have_the_pages_figures(asked, clinician):
    headline = "75% call their result Excellent or Good"
    for text in (
        words(clinician.get(PAGE)),
        pdf_text(clinician.get(f"{PAGE}report.pdf").getvalue()),
        clinician.get(f"{PAGE}tables.csv").getvalue().decode(),
    ):
        assert headline in text
        assert "67 (48 to 75)" in text


def test_with_nothing_to_show_the_page_says_what_to_do(clinician):
    variable("Pain", "visit", patient_reported=True)
    assert "Nobody has a grade that counts" in words(clinician.get(PAGE))
    seen("A", 24, "good")
    assert "Record it with her assessment" in words(clinician.get(PAGE))
    assert "must be a whole number" in words(clinician.get(f"{PAGE}?start=x"))
