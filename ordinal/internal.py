"""The parts of `ordinal` that `ensemble` is built from. They are not public.

Any release may change them, together with `ensemble`. No other package imports this module, and
`ensemble` imports none of the modules behind it.

A subclass of `ThresholdClassifier` implements `_fit` and may override `_support` and
`_parameter_constraints`. It may call `_training_set`, `_checked`, `_note_rule` and
`_set_linear_rule`.
"""

from ordinal._base import (
    TIE,
    ThresholdClassifier,
    TrainingSet,
    support_from_margins,
    training_set_for,
    varies,
)
from ordinal._labels import (
    ClassWeight,
    class_factors,
    class_order,
    group_numbers,
    rank,
    row_weights,
)
from ordinal._limits import check_constraints, check_size
from ordinal._replication import Replicas, Rules, best_shifts, fit_rules, penalty, replicate
from ordinal._solver import MARGIN_TOLERANCE, multiply_each, solve_each
from ordinal._warnings import warn_unless_converged

__all__ = [
    "MARGIN_TOLERANCE",
    "TIE",
    "ClassWeight",
    "Replicas",
    "Rules",
    "ThresholdClassifier",
    "TrainingSet",
    "best_shifts",
    "check_constraints",
    "check_size",
    "class_factors",
    "class_order",
    "fit_rules",
    "group_numbers",
    "multiply_each",
    "penalty",
    "rank",
    "replicate",
    "row_weights",
    "solve_each",
    "support_from_margins",
    "training_set_for",
    "varies",
    "warn_unless_converged",
]
