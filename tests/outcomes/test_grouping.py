"""The page's headline, its choice of grouping, and the chart that each grouping has."""

import html
import re
from datetime import date

import pytest
from statsmodels.stats.proportion import proportion_confint

from bcct_app.outcomes import counting
from bcct_app.outcomes.bands import Bands
from bcct_app.outcomes.charts.labels import labelled, short_names
from bcct_app.outcomes.charts.shapes import Bars, Point
from bcct_app.outcomes.forms import ComparisonForm
from bcct_app.patients.actions.variables import delete_variable
from bcct_app.patients.models import Patient, Source, Visit
from tests import factories
from tests.factories import ACTOR, variable
from tests.outcomes.cases import SURGERY, month, pdf_pages, pdf_text, report, seen, table

pytestmark = pytest.mark.django_db


def store(kind, **results):
    """Synthetic patients: for each name, how many are Good and how many there are."""
    for name, (good, size) in results.items():
        listed = {kind: factories.term(kind, name)}
        patients = Patient.objects.bulk_create(
            Patient(identifier=f"{name}-{number}", surgery_date=SURGERY, **listed)
            for number in range(size)
        )
        grades = ["good"] * good + ["poor"] * (size - good)
        Visit.objects.bulk_create(
            Visit(patient=her, date=month(24), grade=grade, grade_source=Source.IMPORT)
            for her, grade in zip(patients, grades, strict=True)
        )


def places(made, by="surgeon"):
    rows = table(made, by, "The funnel plot, in order of name")
    return {name: place for name, (_, place) in rows.items()}


def sizes(made, by):
    return [(name, cells[0]) for name, cells in table(made, by, "Grades").items()]


def test_the_headline_keeps_the_cautions_that_change_how_it_reads(trial, settings):
    answer = report().answer()
    assert (answer.figure, answer.words) == ("63%", "Excellent or Good")
    assert [*map(str, answer.lines)] == [
        "5 of 8 graded (95% interval 31% to 86%).",
        "No grade for 2.",
        "Revision or mastectomy in 2.",
    ]
    assert answer.flags == [
        *("Not adjusted for case mix", "20% missing"),
        *("1 undated, and may be early", "Fewer than 30 graded"),
    ]
    settings.DEMO = True
    flags = report(grades="predicted").answer().flags
    assert {"Synthetic data", "Predicted grades can flatter"} <= {*flags}


def test_a_comparison_leads_with_its_answer(trial):
    answer = report(ComparisonForm, end=23).answer()
    assert answer.figure == "75% against 100%"
    assert "−25.0 points" in answer.lines[0]
    assert "could be chance" in answer.lines[1]
    assert answer.lines[2] == "Revision or mastectomy: 2 of 5 against 0 of 4."
    store("centre", East=(10, 40), West=(35, 40))
    centres = {"first": "East", "second": "West"}
    keys = {side: factories.term("centre", name).public_id for side, name in centres.items()}
    assert "more than chance" in report(ComparisonForm, **keys).answer().lines[1]


def test_her_opinion_is_that_of_the_counted_visit_and_has_its_own_denominator():
    seen("A", 12, "good", patient_opinion="poor", arm="Boost")
    seen("A", 36, "good", patient_opinion="good")
    seen("B", 12, "good", patient_opinion="fair", arm="Boost")
    seen("C", 12, "good", patient_opinion="good", arm="Control")
    seen("C", 36, "good")
    made = report()
    assert str(made.answer().lines[-1]) == "Her own opinion: 1 of 2 (50%) Excellent or Good."
    assert [cells[-1] for cells in table(made, "arm", "Grades").values()] == ["1 of 2 (50%)", "–"]
    assert "Her own opinion" in made.listing(made.results).header


def test_a_page_counts_only_the_grouping_that_it_shows(trial, clinician, monkeypatch):
    counted, results = [], counting.results
    monkeypatch.setattr(counting, "results", lambda *args: counted.append(1) or results(*args))
    sections = clinician.get("/outcomes/?by=arm").context["sections"]
    assert [each.name for each in sections] == ["arm", "all", "cautions", "method"]
    assert len(counted) == 1


@pytest.mark.parametrize("by", ["all", "surgeon", "arm", "year", "time", "change"])
@pytest.mark.one_database
def test_each_chart_and_headline_leads_to_patients_and_is_in_the_pdf(trial, clinician, by):
    seen("other", 14, "good", surgeon="Dr Two", patient_opinion="good")
    page = clinician.get("/outcomes/", {"by": by}).text
    above, _, _ = page.partition('class="card folds"')
    headline, chart = above.split('id="chart"')
    made = report()
    for part in (headline, chart):
        keys = re.findall(r'figure=([^"]+)"', part)
        assert keys
        assert all(made.behind(key) for key in keys)
    pdf = clinician.get("/outcomes/report.pdf", {"section": by}).getvalue()
    assert sum(len(each.images) for each in pdf_pages(pdf)) == 1
    assert "6 of 9 graded" in pdf_text(pdf)


def test_an_older_bookmark_of_a_change_still_shows_the_change(trial, clinician):
    assert clinician.get("/outcomes/?before=12m&after=36m").context["sections"][0].name == "change"


def test_categories_keep_their_own_order_and_stay_out_of_addresses(clinician):
    site = variable("Site", categories=["Upper", "Unused", "<b>Central"])
    seen("A", 14, "good", patient_site="<b>Central")
    seen("B", 14, "poor", patient_site="Upper")
    seen("C", 14, "good")
    by = str(site.public_id)
    assert sizes(report(), by) == [("Upper", "1"), ("<b>Central", "1"), ("(not recorded)", "1")]
    page = clinician.get("/outcomes/", {"by": by}).text
    links = re.findall(r'href="([^"]+figure=[^"]+)"', page)
    assert "<b>Central" not in page
    assert not re.search("upper|central|site", " ".join(links), re.IGNORECASE)
    first = html.unescape(next(link for link in links if f"figure={by}" in link))
    assert [str(row[0]) for row in clinician.get(first).context["table"].rows] == ["B"]

    delete_variable(actor=ACTOR, variable=site, erasing=True)
    assert "Group by: that choice no longer exists" in clinician.get(first, follow=True).text


def test_a_visits_variable_is_read_at_the_counted_visit():
    by = str(variable("Fibrosis", "visit").public_id)
    seen("A", 12, "good", visit_fibrosis=0)
    seen("A", 36, "good", visit_fibrosis=2)
    seen("B", 12, "good", visit_fibrosis=0)
    seen("C", 12, "good")
    seen("ungraded", 12, visit_fibrosis=2)
    assert sizes(report(), by) == [
        *(("0", "1"), ("2", "1"), ("(not recorded)", "1"), ("(no counted visit)", "1"))
    ]
    assert sizes(report(end=23), by)[0] == ("0", "2")


def test_bands_have_round_edges_and_a_value_on_an_edge_is_in_the_band_above():
    ages = Bands.of([*range(35, 80), 999], "years")
    assert ages.names == [
        *("Under 40 years", "40 to under 50 years", "50 to under 60 years"),
        *("60 to under 70 years", "70 years or more"),
    ]
    assert [ages.name_of(age)[:2] for age in (49.9, 50, 999)] == ["40", "50", "70"]
    ratios = Bands.of([0.12, 0.3, 0.55])
    assert ratios.name_of(0.3) == "0.3 to under 0.4"
    assert Bands.of([-1.5, 0.5]).name_of(-0.1) == "−0.5 to under 0"
    assert Bands.of([2.5, 2.5], "cm").names == ["2.5 cm"]


def test_the_trend_has_each_years_interval_and_leaves_a_gap_for_an_empty_year():
    for name, year, grade in (("A", 2014, "good"), ("B", 2014, "poor"), ("C", 2016, "good")):
        seen(name, 14, grade, surgery_date=date(year, 5, 1))
    seen("undated", 14, "good", surgery_date=None)
    chart = report().chart("year")
    first, last = chart.drawing.points
    low, high = proportion_confint(1, 2, method="wilson")
    assert (first.y, last.y) == (50, 0)
    assert first.interval == pytest.approx((100 - 100 * high, 100 - 100 * low))
    assert sorted(year for _, year in chart.drawing.ticks) == ["2014", "2015", "2016"]
    assert "shorter follow-up" in chart.notes[0].text


def test_a_funnel_is_in_order_of_name_and_never_flags_or_names_a_small_group():
    store("surgeon", Eve=(150, 200), Dee=(0, 29), Cat=(15, 40), Bea=(40, 40), Ann=(21, 40))
    made = report()  # 226 of 349. SciPy gives 15 or fewer of 40 a chance of 0.0004, and 21 of 0.07.
    assert list(places(made).items()) == [
        *(("Ann", "Within the limits"), ("Bea", "Above the 99.8% limit")),
        *(("Cat", "Below the 99.8% limit"), ("Dee", "Too few to judge")),
        ("Eve", "Above the 95% limit"),
    ]
    chart = made.chart("surgeon")
    small = chart.drawing.points[3]
    assert (small.style, small.label) == ("small", None)
    assert "Cat" in chart.notes[0].text
    assert "Dee" not in chart.notes[0].text
    assert "not a ranking" in chart.notes[1].text


def test_those_within_the_limits_are_named_all_or_none(clinician):
    def names():
        return [
            point.label and point.label.text for point in report().chart("centre").drawing.points
        ]

    store("centre", East=(20, 35), North=(45, 60))
    assert names() == ["East", "North"]
    store("centre", South=(45, 60))  # On top of North, so that each needs a line to its name.
    assert names() == ["East", "North", "South"]
    east, north, south = (point.label for point in report().chart("centre").drawing.points)
    assert not east.leader
    assert len({north.leader, south.leader} - {None}) == 2
    # Shortened, these two cannot be told apart.
    store("centre", **{f"Hospital de Santa Maria {n}": (25, 40) for n in (1, 2)})
    assert names() == ["a", "b", "c", "d", "e"]
    text = pdf_text(clinician.get("/outcomes/report.pdf?section=centre").getvalue())
    assert "(c) Hospital de Santa Maria 2: 25 of 40" in text


@pytest.mark.parametrize("good", [0, 30])
def test_nobody_is_outside_a_funnel_where_all_have_one_result(good):
    store("centre", North=(good, 30), South=(good, 30))
    assert {*places(report(), "centre").values()} == {"Within the limits"}
    assert "are within the limits" in report().chart("centre").notes[0].text


def test_a_user_limited_to_centres_is_set_only_against_those(limited):
    store("centre", North=(30, 40), South=(10, 40), West=(40, 40))
    two = limited("North", "South").get("/outcomes/?by=centre")
    assert two.context["chart"].drawing.overall == (50, "All shown here: 50%")
    assert "West" not in two.text
    one = limited("North").get("/outcomes/?by=centre").context["chart"]
    assert isinstance(one.drawing, Bars)
    assert "needs two centres" in one.notes[0].text


@pytest.mark.one_database
def test_of_fifty_surgeons_only_those_outside_are_named_and_any_name_prints(clinician):
    odd = "$\\x$ <i>"
    store("surgeon", **{f"{'Long ' * 15}{n}": (20 + n % 5, 30) for n in range(48)})
    store("surgeon", **{odd: (5, 35), "医生": (15, 60)})
    points = report().chart("surgeon").drawing.points
    assert [point.label.text for point in points if point.label] == [odd, "医生"]
    assert "<i>" not in clinician.get("/outcomes/?by=surgeon").text
    assert "Below the 99.8%" in pdf_text(
        clinician.get("/outcomes/report.pdf?section=surgeon").getvalue()
    )


def test_a_name_keeps_clear_of_a_neighbours_point():
    left, right = Point(83, 20.5, "", "", "plain"), Point(87, 22, "", "", "plain")
    for point in labelled([left, right], {0: "Surgeon A", 1: "Surgeon B"}):
        assert point.label.leader
        assert abs(point.label.down - 4) >= 17  # Level with them, it would lie over the other.


def test_a_name_is_shortened_only_as_far_as_it_stays_unmistakable():
    names = ["Hospital de Braga", "Hospital de Santa Maria Maior", "Hospital de Santa Maria Menor"]
    assert short_names(names) == ["Braga", "", ""]
