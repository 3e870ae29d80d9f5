import pytest

from bcct_app.clinical.harris import GRADES
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from tests import factories

pytestmark = pytest.mark.django_db


def explain(from_panel=(), **measures):
    return Explanation(Grader.active().grade(measures), measures, from_panel)


def test_it_gives_each_contribution_and_the_distance_to_either_grade():
    explanation = explain(lbc=1.2, scar=1, colour=1)
    assert [part.points for part in explanation.arithmetic.lines] == ["0.40", "1.00", "0.31"]
    assert list(explanation.distances) == [
        "0.33 less would be Excellent.",
        "Over 0.81 more would be Fair.",
    ]
    assert not explanation.is_borderline


def test_a_distance_is_that_between_the_printed_score_and_the_printed_threshold():
    factories.model(thresholds=(1.004, 2, 3), position=0)
    assert next(explain(lbc=1.106).distances) == "0.11 less would be Excellent."


def test_a_score_on_a_threshold_is_borderline_and_takes_the_better_grade():
    explanation = explain(lbc=1, scar=1.05, colour=0)
    assert (explanation.result.grade, explanation.is_borderline) == ("excellent", True)
    assert list(explanation.distances) == ["Any more would be Good."]


def test_a_score_just_past_a_threshold_is_not_printed_as_equal_to_it():
    assert explain(lbc=1, scar=1.0504, colour=0).score == "1.3804"


def test_the_marker_lies_in_the_band_of_the_grade_however_extreme_the_score():
    for lbc in (0, 4.1, 4.3, 7.5, 7.8, 11.8, 12, 25):
        explanation = explain(lbc=lbc, scar=0, colour=0)
        band = explanation.scale.bands[explanation.result.grade.rank]
        assert band.start < explanation.scale.marker["position"] < band.end


@pytest.mark.parametrize(
    ("measures", "warning"),
    [
        ({"lbc": 3, "scar": 0, "colour": 0}, "An LBC of 3 cm"),
        ({"lbc": 0, "scar": 0, "colour": 3}, "The colour is scored Poor"),
        ({"lbc": 13, "scar": 0, "colour": 0}, "millimetres"),
    ],
)
def test_it_warns_of_a_grade_that_deserves_doubt(measures, warning):
    [given] = explain(**measures).warnings
    assert warning in given


def test_it_does_not_warn_of_a_grade_that_fits_its_measures():
    assert explain(lbc=2.9, scar=1, colour=1).warnings == []
    assert explain(lbc=5, scar=3, colour=3).warnings == []


def test_it_warns_when_the_model_lacks_a_grade():
    factories.model(thresholds=(1, 2), grades=GRADES[:3], position=0)
    assert any("never gives Poor" in warning for warning in explain(lbc=9).warnings)


def test_the_next_grade_skips_one_that_has_no_room():
    factories.model(thresholds=(1, 1, 3), position=0)
    assert list(explain(lbc=0.5).distances) == ["Over 0.50 more would be Fair."]


def test_a_grade_that_needs_an_impossible_measure_is_not_offered():
    factories.model(thresholds=(-0.5, 2, 26), position=0)
    good, fair = explain(lbc=1), explain(lbc=3)

    assert [*good.distances, *fair.distances] == [
        "Over 1.00 more would be Fair.",
        "1.00 less would be Good.",
    ]
    assert good.scale.bands[0].scores == good.scale.bands[3].scores == "Never given"
    assert good.warnings == ["This model never gives Excellent or Poor, whatever the measures."]


def test_thresholds_on_a_small_scale_get_more_decimals():
    factories.model({"plbc": 1}, thresholds=(0.0081, 0.1404, 0.2246), position=0)
    assert explain(plbc=0.1).scale.bands[1].scores == "Over 0.008, up to 0.140"


def test_only_one_clinicians_scores_are_called_noisy():
    assert "noisier" in explain(lbc=1, scar=1, colour=0.4).single_rater_note
    assert not explain(lbc=1, scar=1.2, colour=0.4).single_rater_note
    assert not explain(["scar", "colour"], lbc=1, scar=1, colour=1).single_rater_note
