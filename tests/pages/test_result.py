"""An assessment's page: its one caution, what weighs most, and its rounding."""

import random
import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pytest

from bcct_app.api.rest.grades import graded
from bcct_app.clinical.cautions import LONGEST_BRIEF, Doubt
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.presenters import Outcome
from bcct_app.patients.wording import told_apart
from tests import factories
from tests.clinical.markings import FIVE_POINTS
from tests.factories import ACTOR, assess, correct, fresh, withdraw
from tests.pages.forms import correction, words

pytestmark = pytest.mark.django_db

OUTLINES = {"plbc": 0.03, "punr": 0.04, "pbce": 0.1, "pbcd": 0.04, "pbod": 0.18}


def explain(weights=None, thresholds=(1, 2, 3), **measures):
    grader = Grader([factories.model(weights, thresholds)]) if weights else Grader.active()
    return Explanation(grader.grade(measures), measures)


def number(text):
    return Decimal(text.split()[0].replace("−", "-"))


def test_the_most_serious_caution_is_shown_and_the_api_keeps_its_order(clinician):
    assessment = assess(lbc=3.2998, scar=0, colour=0, surgery_date=date(2023, 9, 1))
    page = words(clinician.get(assessment.get_absolute_url()))
    glance, folded = page.split("3 more cautions")

    assert "Excellent may be too kind: lower outlines 3.3 cm apart." in glance
    for other in ("models disagree", "under 12 months", "Coding assumed, not validated here"):
        assert other in folded
        assert other not in glance
    assert "3.2998" not in page
    reply = graded(Outcome(assessment))
    starts = [warning[:10] for warning in reply["warnings"][1:]]
    assert starts == ["The active", "An LBC of ", "This visit"]
    assert reply["warnings"][2].startswith("An LBC of 3.2998 cm is typical")
    assert reply["prediction"]["inputs"]["lbc"] == 3.2998
    assert 'value="3.2998"' in clinician.get(f"{assessment.get_absolute_url()}correct/").text


def test_each_caution_has_a_wording_short_enough_for_the_first_screen():
    undated = assess("A", assessed_on=None, lbc=13.04, scar=3, colour=None)
    add_operation(
        actor=ACTOR, patient=undated.visit.patient, procedure="mastectomy", date=date(2024, 1, 1)
    )
    cases = [
        fresh(undated),
        assess("B", lbc=3.5, scar=0, colour=3, surgery_date=date(2023, 9, 1)),
        assess("C", lbc=None, landmarks=FIVE_POINTS | {"scale_cm": 5}),
    ]
    factories.model(thresholds=(1, 2), grades=GRADES[:3], position=0)
    cases.append(assess("D"))
    cautions = [caution for case in cases for caution in Outcome(case).cautions]

    unseen = {Doubt.SYNTHETIC_MODEL, Doubt.TILT, Doubt.UNUSED_REFERENCE}
    assert {caution.doubt for caution in cautions} == set(Doubt) - unseen
    assert max(len(caution.brief.split()) for caution in cautions) <= LONGEST_BRIEF
    assert Outcome(cases[0]).cautions[0].brief == "LBC of 13.0 cm is unusually large. Check it."


def test_a_result_with_no_grade_says_why_and_opens_its_corrections(clinician):
    assessment = assess(surgery_date=date(2023, 9, 1))
    withdraw(assessment)
    response = clinician.get(assessment.get_absolute_url())
    assert "No grade This assessment has been withdrawn." in words(response)
    assert '<details id="corrections" open>' in response.text
    assert not re.search("Weighs most|Early|caution", words(response))


def test_a_long_message_is_said_once_and_folds_after_its_first_sentence(clinician):
    assessment = assess("0012", bra=2)
    address = assessment.get_absolute_url()
    page = clinician.post(f"{address}correct/", correction(assessment, bra="3"), follow=True).text
    assert page.count("Correction saved.") == 1
    assert "Correction saved. More</summary><p>The grade does not use BRA." in page
    assert "Correction saved." not in clinician.get(address).text


@pytest.mark.parametrize(
    ("measures", "said"),
    [
        ({"lbc": 3.2998}, "Lower breast outline: 3.3 cm apart"),
        ({"lbc": 1.2, "scar": 2, "colour": 1}, "Scar: clearly visible"),
        ({"lbc": 0.2, "scar": 0, "colour": 1.67}, "Skin colour: clearly different (1.7 of 3)"),
        ({"lbc": 4, "scar": 0, "colour": 0}, "Lower breast outline: 4.0 cm apart"),
        ({"lbc": 0.5, "scar": 0, "colour": 0}, "No measure weighs much"),
        ({"lbc": 0.8}, "Lower breast outline: 0.8 cm apart"),
        (OUTLINES | {"plbc": 0.14, "lbc": 3.56}, "Lower breast outline: 3.6 cm apart"),
        (OUTLINES | {"pbcd": 0.25}, "Outline length: 25% difference"),
    ],
)
def test_what_weighs_most_is_in_plain_words(measures, said):
    assert explain(**measures).heaviest == said


@pytest.mark.parametrize(
    ("weights", "measures"),
    [
        ({"bod": 0.1, "unr": 1}, {"bod": 35, "unr": 3}),  # Everyone has that BOD.
        ({"lbc": -1, "unr": 0.5}, {"lbc": 6, "unr": 3}),
        ({"lbc": 1, "plbc": -20, "unr": 1}, {"lbc": 6, "plbc": 0.25, "unr": 3}),
        ({"lbc": 0.7, "unr": 0.5, "punr": 10}, {"lbc": 3, "unr": 3, "punr": 0.15}),
    ],
)
def test_the_largest_term_is_not_always_what_weighs_most(weights, measures):
    assert explain(weights, **measures).heaviest == "Nipple height: 3.0 cm apart"


def test_a_measure_is_not_rounded_across_a_threshold(clinician):
    assert explain(lbc=2.24).heaviest.endswith("2.24 cm apart")  # 2.2 would be Good.
    assert explain(lbc=2.26).heaviest.endswith("2.3 cm apart")
    assert "LBC of 7.03 cm is outside" in next(explain(lbc=7.0312).cautions).text
    assess(assessed_on=date(2023, 1, 1), lbc=2.23, scar=None)
    page = words(clinician.get(assess(lbc=2.24, scar=None).get_absolute_url()))
    assert "LBC 2.23 cm 2.24 cm" in page
    assert "2.2 cm" not in page


def test_a_page_rounds_a_caution_whose_digits_the_api_keeps(clinician):
    assessment = assess(lbc=13.0412, scar=None)
    assert "13.04" not in words(clinician.get(assessment.get_absolute_url())).split("Arithmetic")[0]
    sent = " ".join(graded(Outcome(assessment))["warnings"])
    assert "LBC of 13.041 cm is unusually large" in sent
    assert "LBC of 13.041 cm is outside" in sent


def test_the_first_screen_has_no_score_and_the_limit_of_a_grade_is_not_folded_away(clinician):
    page = clinician.get(assess().get_absolute_url()).text
    glance, folds = re.sub(r"<[^>]+>", "", page).split("Arithmetic")
    for figure in ("Score 1.71", "2.52"):
        assert figure in folds
        assert figure not in glance
    assert "supports clinical judgement" in page.rpartition("</details>")[2]


def test_a_query_about_the_scale_is_not_rounded_into_what_is_usual():
    assessment = assess(lbc=None, landmarks=FIVE_POINTS | {"scale_cm": 15})
    assert "are 12.9 cm from the notch, where 13 to" in Outcome(assessment).marking_queries[0]


def test_the_printed_arithmetic_adds_up_for_every_built_in_model():
    chance = random.Random(1)
    for model in Grader.active().models:
        for _ in range(60):
            inputs = {n: chance.uniform(0, MEASURES[n].maximum / 8) for n in model.features}
            explanation = Explanation(Grader([model]).grade(inputs), inputs)
            total = number(explanation.arithmetic.rounding or "0")
            for line in explanation.arithmetic.lines:
                points = number(line.points)
                product = number(line.value) * number(line.weight)
                assert product.quantize(points, ROUND_HALF_UP) == points
                total += points
            assert total == number(explanation.score)


def test_values_that_round_alike_are_still_told_apart(clinician):
    assessment = assess(lbc=1.21, bra=2.2998)
    correct(assessment, lbc=1.24)
    history = words(clinician.get(f"{assessment.visit.patient.get_absolute_url()}history/"))
    assert "LBC: 1.21 cm → 1.24 cm" in history
    assert "BRA: 2.2998 cm" in history
    assert told_apart("panel_scar", 1.31, 1.33) == ("1.31", "1.33")
