"""The yardsticks against the Porto cohort, from which they come."""

import csv
from collections import defaultdict

import numpy as np
import pytest

from bcct_app.clinical.yardsticks import PORTO, marking_error, unknown_error
from bcct_app.grading.grader import Grader


@pytest.fixture(scope="module")
def photographs(reference_dir):
    """Each patient's eight rows."""
    rows = defaultdict(list)
    text = (reference_dir / "data/porto/assessments.csv").read_text()
    for row in csv.DictReader(text.lower().splitlines()):
        rows[row["patient_id"]].append(row)
    return list(rows.values())


def table(photographs, name):
    return np.array([[float(row.get(name, 0)) for row in rows] for rows in photographs])


def between_operators(values):
    one, other = np.triu_indices(8, 1)
    return values[:, one] - values[:, other]


def test_each_yardstick_is_the_cohorts_to_two_digits(photographs):
    excellent = [rows for rows in photographs if rows[0]["grade"] == "excellent"]
    for name, (usual, error) in PORTO.items():
        differences = between_operators(table(photographs, name))
        assert error == pytest.approx(1.96 * np.sqrt(np.mean(differences**2)), rel=0.05), name
        assert usual == pytest.approx(np.median(table(excellent, name)), rel=0.05), name


@pytest.mark.django_db
def test_another_operators_marking_is_seldom_called_a_change(photographs):
    for model in Grader.active().models:
        weights = model.rule.weights
        scores = sum(weight * table(photographs, name) for name, weight in weights.items())
        called = np.mean(abs(between_operators(scores)) > marking_error(weights))
        assert 0.005 < called < 0.03, model.name


def test_a_measured_colour_may_change_by_any_amount_with_the_lighting():
    assert unknown_error({"skin_de": 0.5, "scar": 1, "lbc": 1}, {"skin_de": -8, "scar": 3}) == 5
