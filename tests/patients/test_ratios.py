"""A ratio never outlives the length that it was worked out from."""

import pytest

from tests.api.clients import Api
from tests.clinical.markings import FIVE_POINTS
from tests.exchange.files import load, plan, text
from tests.factories import DAY, assess, correct, fresh, model
from tests.pages.forms import correction, words


@pytest.fixture
def on_the_ratio(db):
    """Models that prefer pLBC to LBC, and grade the two differently."""
    model({"lbc": 1.0}, position=0)
    model({"plbc": 1000.0}, position=0)


def test_after_a_marking_is_removed_the_typed_length_decides_the_grade(clinician, on_the_ratio):
    assessment = assess("0012", lbc=None, landmarks=FIVE_POINTS)
    url = assessment.get_absolute_url()
    assert (assessment.lbc, assessment.prediction.grade) == (2, "poor")
    clinician.post(f"{url}unmark/", {"reason": "Badly marked", "revision": assessment.revision})
    assert fresh(assessment).measures.keys() == {"lbc", "bra", "unr", "scar", "colour"}
    clinician.post(f"{url}correct/", correction(assessment, lbc="0.3"))
    prediction = fresh(assessment).prediction
    assert (prediction.inputs, prediction.grade) == ({"lbc": 0.3}, "excellent")


def test_the_form_drops_a_ratio_that_was_left_as_it_stood_and_says_so(clinician, on_the_ratio):
    assessment = assess("0012", lbc=2, plbc=0.2)
    url, form = assessment.get_absolute_url(), correction(assessment, lbc="0.3", plbc="0.2")
    note = "pLBC goes, since it came from the old LBC."
    assert note in clinician.post(f"{url}preview/", form).text
    assert note in words(clinician.post(f"{url}correct/", form, follow=True))
    assert fresh(assessment).prediction.inputs == {"lbc": 0.3}


def test_so_does_the_api(on_the_ratio):
    assessment = assess(lbc=2, plbc=0.2)
    change = {"lbc": 0.3, "reason": "A slip"}
    reply = Api().patch(f"assessments/{assessment.public_id}/", change, if_match='"1"').json()
    assert (reply["plbc"], reply["prediction"]["predicted_grade"]) == (None, "excellent")
    assert "pLBC goes, since it came from the old LBC." in reply["warnings"]


def test_a_file_drops_a_ratio_that_it_lacks_and_is_warned_of_one_that_it_repeats(on_the_ratio):
    assessment = assess(lbc=2, plbc=0.2)
    repeating = plan(text("patient_id,assessed_on,lbc,plbc", f"P1,{DAY},0.3,0.2"))
    assert any("gives the old pLBC" in each for each in repeating.remarks.warnings)
    load(text("patient_id,assessed_on,lbc", f"P1,{DAY},0.3"), update=True)
    assert fresh(assessment).plbc is None


def test_a_ratio_that_is_corrected_too_or_has_another_length_stays(db):
    corrected = correct(assess(lbc=2, plbc=0.2, bra=2, pbra=0.1), lbc=0.3, plbc=0.03)
    assert (corrected.plbc, corrected.pbra) == (0.03, 0.1)


def test_a_correction_that_the_grade_does_not_use_says_so(clinician, on_the_ratio):
    assessment = assess("0012", lbc=1.2, plbc=0.2)
    form = correction(assessment, plbc="0.2", bra="3")
    page = clinician.post(f"{assessment.get_absolute_url()}correct/", form, follow=True)
    assert "The grade does not use BRA. It comes from pLBC." in words(page)
