from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading.grader import Grader
from bcct_app.grading.rule import Rule
from ordinal import OSVM
from tests import factories


def test_the_first_active_model_agrees_with_the_paper_in_exact_arithmetic(db):
    grader = Grader.active()
    cuts = [Fraction(cut) for cut in ("1.38", "2.52", "3.92")]
    ties = 0
    for lbc, scar, colour in product(range(81), range(0, 301, 5), range(4)):
        exact = Fraction(33 * lbc, 1000) + Fraction(scar, 100) + Fraction(31 * colour, 100)
        result = grader.grade({"lbc": lbc / 10, "scar": scar / 100, "colour": colour})
        assert result.grade == GRADES[sum(exact > cut for cut in cuts)]
        ties += exact in cuts
    assert ties > 10


@pytest.mark.parametrize("seed", range(5))
def test_a_rescaled_rule_grades_as_its_estimator_does_even_on_ties(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 4, (60, 2)).astype(float)
    y = np.digitize(X @ [1, 0.6] + random.normal(0, 0.7, 60), [1.2, 2.4, 3.6])
    fitted = OSVM().fit(X, y)
    weights = dict(zip(("lbc", "scar"), fitted.coef_, strict=True))
    rule = Rule.from_fit(weights, fitted.thresholds_, GRADES)

    assert max(map(abs, rule.weights.values())) == 1
    grid = np.array(list(product(np.arange(0, 4, 0.5), repeat=2)))
    ranks = [rule.grade(rule.score({"lbc": lbc, "scar": scar})).rank for lbc, scar in grid]
    assert ranks == fitted.predict(grid).tolist()


def test_equal_thresholds_are_not_crossed():
    assert Rule({"lbc": 1}, (1, 1 - 1e-12, 2)).is_ordered
    assert not Rule({"lbc": 1}, (1, 0.99, 2)).is_ordered


def test_a_rule_that_lacks_a_grade_names_the_others_rightly():
    rule = Rule({"lbc": 1}, (1, 2), (Grade.EXCELLENT, Grade.FAIR, Grade.POOR))
    assert [rule.grade(score) for score in (1, 1.5, 3)] == ["excellent", "fair", "poor"]


def test_the_formula_keeps_signs_and_small_weights():
    assert Rule({"lbc": 1, "bad": -0.0042}, (1,)).formula == "1.00 LBC − 0.0042 BAD"


def test_the_first_model_with_all_its_inputs_grades_and_nothing_is_imputed(db):
    factories.use_only_the_published_rule()
    assert Grader.active().grade({"lbc": 1, "scar": 0}) is None
    assert Grader.active().why_not({"lbc": 1}) == "For a grade, add Scar and Colour."

    fallback = factories.model(position=1)
    assert Grader.active().grade({"lbc": 1, "scar": 0}).model == fallback
    assert Grader.active().grade({"lbc": 1, "scar": 0, "colour": 0}).model.name == "published-rule"
