"""Finding visits whose reference grade contradicts their measures, like the paper's patient 31."""

import numpy as np

from bcct_app.cohorts.cohort import RANKS, Cohort
from bcct_app.training.validation import HeldOut

FEWEST_FOR_A_SPREAD = 5


def contradictions(cohort: Cohort, held_out: HeldOut) -> np.ndarray:
    """For each assessment, whether its visit is one.

    Either the visit is graded two or more grades off. Or it is graded one off, scores beyond that
    grade's median, and lies outside Tukey's fences for its own grade.
    """
    reference = cohort.sample.ranks[cohort.visits]
    predicted, scores = held_out.ranks[cohort.visits], held_out.standard_scores[cohort.visits]
    quartiles = np.full((len(RANKS), 3), np.nan)
    for rank in RANKS:
        if len(own := scores[reference == rank]) >= FEWEST_FOR_A_SPREAD:
            quartiles[rank] = np.percentile(own, [25, 50, 75])
    lower, _, upper = quartiles[reference].T
    reach, typical = 1.5 * (upper - lower), quartiles[predicted, 1]
    too_high = (predicted > reference) & (scores > np.maximum(upper + reach, typical))
    too_low = (predicted < reference) & (scores < np.minimum(lower - reach, typical))
    return ((abs(predicted - reference) >= 2) | too_high | too_low)[cohort.visit_of]
