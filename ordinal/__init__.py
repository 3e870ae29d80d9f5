"""Support vector machines for ordered classes, as scikit-learn estimators."""

from ordinal import metrics
from ordinal._calibration import CalibratedOrdinalClassifier
from ordinal._fixed_margin import FixedMarginSVM
from ordinal._folds import HeldOutScores
from ordinal._herbrich import HerbrichSVM
from ordinal._leave_one_out import held_out_scores, leave_one_out
from ordinal._limits import ProblemTooLargeError
from ordinal._multiclass import MulticlassSVM
from ordinal._osvm import OSVM
from ordinal._pairwise import PairwiseSVM
from ordinal._proportional_odds import ProportionalOdds, fit_proportional_odds
from ordinal._quantile_thresholds import QuantileThresholdClassifier, quantile_thresholds
from ordinal._warnings import CrossedThresholdsWarning, NoRuleWarning

__all__ = [
    "OSVM",
    "CalibratedOrdinalClassifier",
    "CrossedThresholdsWarning",
    "FixedMarginSVM",
    "HeldOutScores",
    "HerbrichSVM",
    "MulticlassSVM",
    "NoRuleWarning",
    "PairwiseSVM",
    "ProblemTooLargeError",
    "ProportionalOdds",
    "QuantileThresholdClassifier",
    "fit_proportional_odds",
    "held_out_scores",
    "leave_one_out",
    "metrics",
    "quantile_thresholds",
]
