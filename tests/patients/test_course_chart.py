import random
from datetime import date, timedelta
from itertools import pairwise

import pytest

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading.grader import Grader
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.course import Course
from bcct_app.patients.course_chart import LINE_HEIGHT, CourseChart, spread
from bcct_app.patients.models import Assessment
from tests import factories
from tests.factories import ACTOR, assess

pytestmark = pytest.mark.django_db


def chart(thresholds=(1, 2, 3), grades=GRADES, width=316):
    """Through a model whose score is the LBC."""
    grader = Grader([factories.model(thresholds=thresholds, grades=grades)])
    course = Course.of(Assessment.objects.by_date().for_grading(), grader, fewest=1)
    return CourseChart(course, width, 240)


def yearly(*lengths, **values):
    for year, lbc in enumerate(lengths, start=2012):
        assessment = assess(assessed_on=date(year, 1, 1), lbc=lbc, **values)
    return assessment.visit.patient


def operate(patient, procedure, *days):
    for day in days:
        add_operation(actor=ACTOR, patient=patient, procedure=procedure, date=day)


@pytest.mark.parametrize(
    ("thresholds", "grades", "named"),
    [
        ((1, 2, 3), GRADES, "excellent good fair poor"),
        ((1, 1.01, 9), GRADES, "excellent good fair poor"),
        ((1, 1, 3), GRADES, "excellent fair poor"),
        ((2, 2, 2), GRADES, "excellent poor"),
        ((-3, -2, 1), GRADES, "excellent good fair poor"),
        ((2,), (Grade.GOOD, Grade.FAIR), "good fair"),
    ],
)
def test_each_point_lies_in_its_grades_band_whatever_the_model(thresholds, grades, named):
    yearly(0, 1, 1.005, 2, 2.5, 3.1, 6, 25)
    drawn = chart(thresholds, grades)
    bands = {band.grade: band for band in drawn.bands}
    assert list(bands) == named.split()
    assert len(drawn.points) == 8
    for point in drawn.points:
        band = bands[point.reading.scoring.grade]
        assert band.top <= point.y <= band.top + band.height + 1e-9
    assert [point.y for point in drawn.points] == sorted(point.y for point in drawn.points)
    labels = sorted([*(b.name_y for b in drawn.bands), *(t.position for t in drawn.thresholds)])
    assert all(lower - upper >= LINE_HEIGHT - 2 for upper, lower in pairwise(labels))


def test_visits_operations_and_years_share_one_true_axis_of_time():
    for day in (date(2020, 1, 1), date(2020, 4, 10), date(2022, 9, 27)):  # Days 0, 100 and 1,000.
        patient = assess(assessed_on=day, surgery_date=date(2019, 9, 23)).visit.patient
    operate(patient, "revision", date(2021, 5, 15))
    drawn = chart()
    first, second, third = (point.x for point in drawn.points)

    def days(x):
        return round(1000 * (x - first) / (third - first))

    assert days(second) == 100
    assert [(flag.text, days(flag.x)) for flag in drawn.flags] == [
        ("Surgery", -100),
        ("Revision", 500),
    ]
    assert [(tick.text, days(tick.position)) for tick in drawn.dates] == [
        ("2020", 0),
        ("2021", 366),
        ("2022", 731),
    ]


def test_an_extreme_score_is_marked_at_the_edge_and_leaves_the_bands_as_they_were():
    yearly(10.5)
    bands = chart((10, 11, 12)).bands
    yearly(10.5, 0, 25)
    drawn = chart((10, 11, 12))
    assert [point.beyond for point in drawn.points] == ["", "above", "below"]
    assert drawn.bands == bands


def test_a_score_a_little_past_the_last_threshold_is_drawn_where_it_is():
    yearly(2, 3, 5)
    two, three, five = (point.y for point in chart().points)
    assert five - three == pytest.approx(2 * (three - two))


def test_two_visits_on_one_day_stand_one_above_the_other_under_named_months():
    assess(visit="morning", lbc=1)
    assess(visit="afternoon", lbc=2)
    drawn = chart()
    one, other = drawn.points
    assert one.x == other.x == pytest.approx((drawn.left + drawn.right) / 2)
    assert one.y < other.y
    assert "Jan 2024" in [tick.text for tick in drawn.dates]


@pytest.mark.parametrize("years", [1, 2, 5, 12, 30, 70])
def test_any_span_of_time_has_dates_that_can_be_read(years):
    assess(surgery_date=factories.DAY - timedelta(days=365 * years))
    places = [tick.position for tick in chart().dates]
    assert len(places) >= 2
    assert all(right - left > 35 for left, right in pairwise(places))


def test_only_dated_and_graded_visits_are_points_and_early_ones_are_told_apart():
    patient = yearly(1, 1, 1, 1, surgery_date=date(2012, 6, 1))
    assess(assessed_on=None)
    assess(assessed_on=date(2013, 9, 9), lbc=None, bra=1)
    operate(patient, "mastectomy", date(2014, 6, 1))
    drawn = chart()
    assert [(each.reading.visit.date.year, each.is_early) for each in drawn.points] == [
        (2013, True),
        (2014, False),
    ]
    assert drawn.points[-1].x < drawn.flags[-1].x < drawn.right


def test_operations_are_numbered_where_their_names_would_not_fit():
    patient = yearly(1, 1, surgery_date=date(2005, 1, 1))
    operate(patient, "revision", *(date(2005, 1, day) for day in (2, 3, 4)))
    assert [flag.text for flag in chart().flags] == ["1", "2", "3", "4"]
    assert [flag.text for flag in chart(width=600).flags] == ["Surgery", *["Revision"] * 3]


def test_her_opinion_is_marked_in_its_band_if_the_model_has_that_grade():
    assess(assessed_on=date(2020, 1, 1), patient_opinion="fair")
    assess(assessed_on=date(2021, 1, 1), patient_opinion="poor")
    drawn = chart((2,), (Grade.GOOD, Grade.FAIR))
    assert drawn.opinions == [(Grade.FAIR, drawn.points[0].x, drawn.bands[1].middle)]


def test_labels_that_fit_are_spread_within_their_row_and_never_overlap():
    assert spread([10, 50], [10, 10], 0, 100) == [10, 50]
    generator = random.Random(0)
    for _ in range(200):
        wanted = sorted(generator.randrange(100) for _ in range(5))
        sizes = [generator.randrange(1, 21) for _ in wanted]
        edges = [0]
        for centre, size in zip(spread(wanted, sizes, 0, 100), sizes, strict=True):
            edges += [centre - size / 2, centre + size / 2]
        assert [*edges, 100] == sorted([*edges, 100])
