"""Turning a rule's score into the chance of each grade, and checking those chances."""

from itertools import pairwise
from typing import Any

import numpy as np

from bcct_app.cohorts.cohort import RANKS, Cohort, Sample
from bcct_app.grading.chances import FEWEST_IN_A_GRADE, FEWEST_PATIENTS
from bcct_app.training.fitting import Fit
from bcct_app.training.shapes import ReliabilityBand
from bcct_app.training.validation import HeldOut
from ordinal import fit_proportional_odds

FOLDS = 10
BAND_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 1)


def is_possible(whole: Fit, trained: Sample) -> bool:
    rule = whole.rule
    if not rule or not rule.is_ordered or len(np.unique(trained.patients)) < FEWEST_PATIENTS:
        return False
    return bool(
        trained.totals[whole.ranks].all()
    )  # An adapted model may give a grade that none had.


def evidence(whole: Fit, cohort: Cohort, held_out: HeldOut) -> tuple[Sample, np.ndarray]:
    """The assessments of the model's grades, and their held-out standard scores.

    Excluded patients count: they are the surprises, without which the chances would be too sure.
    """
    known = np.isin(cohort.tests.ranks, whole.ranks)
    return cohort.tests.take(known), held_out.standard_scores[cohort.assessments][known]


def calibrate(whole: Fit, tests: Sample, held_out_scores: np.ndarray) -> dict[str, Any]:
    """Proportional odds on the held-out standard scores, restated on the printed scale."""
    assert whole.rule
    odds = fit_proportional_odds(held_out_scores, tests.ranks, sample_weight=tests.weights)
    per_unit = odds.slope / whole.spread
    return {
        "slope": per_unit / whole.rule.margin,
        "cutpoints": (odds.cutpoints + per_unit * whole.centre).tolist(),
    }


def reliability(
    tests: Sample, held_out_scores: np.ndarray, trained: Sample
) -> list[ReliabilityBand]:
    """Bands of stated chance, with how often the grade then came true.

    A patient's chances come from a calibration that left her out too. Grades whose chance is
    withheld take no part.
    """
    fold_of = np.unique(tests.patients, return_inverse=True)[1] % FOLDS
    chances = np.zeros((len(fold_of), len(RANKS)))
    for fold in range(FOLDS):
        held = fold_of == fold
        others = tests.take(~held)
        odds = fit_proportional_odds(
            held_out_scores[~held], others.ranks, sample_weight=others.weights
        )
        chances[np.ix_(held, odds.classes)] = odds.probabilities(held_out_scores[held])

    came_true = tests.ranks[:, None] == RANKS
    shown = [count >= FEWEST_IN_A_GRADE for count in trained.patients_by_grade.values()]
    band_of = np.digitize(chances, BAND_EDGES[1:-1])
    bands: list[ReliabilityBand] = []
    for band, (low, high) in enumerate(pairwise(BAND_EDGES)):
        weights = tests.weights[:, None] * shown * (band_of == band)
        if weights.any():
            bands.append(
                {
                    "low": low,
                    "high": high,
                    "patients": len(np.unique(tests.patients[weights.any(axis=1)])),
                    "stated": float(np.average(chances, weights=weights)),
                    "observed": float(np.average(came_true, weights=weights)),
                }
            )
    return bands
