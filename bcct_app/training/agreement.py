"""How well grades agree with the reference grades, as JSON. Each patient weighs as one."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.training.shapes import Accuracy, Agreement, Estimate
from ordinal import metrics

RESAMPLES = 1000
# Resampling fewer patients than this finds far less doubt than there is.
FEWEST_TO_RESAMPLE = 10
_IS_ACCEPTABLE = np.array([grade.is_acceptable for grade in GRADES], dtype=int)


def agreement(tests: Sample, predicted: np.ndarray, *, is_constant: bool = False) -> Agreement:
    """Each figure is a `value` with the `low` and `high` ends of its 95% interval.

    `is_constant` says that the grader gives one grade by design, so its recalls are certain.
    """
    confusion = metrics.confusion_matrix(
        tests.ranks, predicted, classes=RANKS, sample_weight=tests.weights
    )
    two_way = replace(tests, ranks=_IS_ACCEPTABLE[tests.ranks])
    return {
        "patients": len(np.unique(tests.patients)),
        "accuracy": _accuracy(tests, predicted),
        "mae": _estimate(*_bootstrap(metrics.mean_absolute_error, tests, predicted)),
        "weighted_kappa": _estimate(*_bootstrap(metrics.weighted_kappa, tests, predicted)),
        "two_way_accuracy": _accuracy(two_way, _IS_ACCEPTABLE[predicted]),
        "recall": _recalls(tests, predicted, is_constant),
        "confusion": confusion.tolist(),
    }


def gain(tests: Sample, predicted: np.ndarray, rival: np.ndarray) -> Estimate:
    """How much more accurate than a rival on the same patients, with a paired t interval."""
    lead = (predicted == tests.ranks).astype(float) - (rival == tests.ranks)
    _, owner = np.unique(tests.patients, return_inverse=True)
    leads = np.bincount(owner, lead * tests.weights) / np.bincount(owner, tests.weights)
    if len(leads) < FEWEST_TO_RESAMPLE:
        return _estimate(leads.mean(), math.nan, math.nan)
    reach = stats.t.ppf(0.975, len(leads) - 1) * stats.sem(leads)
    return _estimate(leads.mean(), leads.mean() - reach, leads.mean() + reach)


def kappa_lead(tests: Sample, predicted: np.ndarray, rival: np.ndarray, tried: int = 1) -> Estimate:
    """How much higher the weighted kappa is than a rival's, with a jackknife t interval.

    The best of many models leads by luck alone, so the 5% of doubt is shared among those `tried`.
    """
    tables = np.hstack([_tables_by_patient(tests, ranks) for ranks in (predicted, rival)])
    total, patients = tables.sum(axis=0), len(tables)

    def lead(both: np.ndarray) -> float:
        ours, theirs = np.split(both, 2)
        return _kappa_of_table(ours) - _kappa_of_table(theirs)

    value = lead(total)
    if patients < FEWEST_TO_RESAMPLE:
        return _estimate(value, math.nan, math.nan)
    kinds, alike = np.unique(tables, axis=0, return_counts=True)
    without_each = np.repeat([lead((total - kind).clip(min=0)) for kind in kinds], alike)
    error = math.sqrt((patients - 1) * without_each.var())
    reach = stats.t.ppf(1 - 0.025 / tried, patients - 1) * error
    return _estimate(value, value - reach, value + reach)


def _tables_by_patient(tests: Sample, predicted: np.ndarray) -> np.ndarray:
    """A row for each patient: her part of the flattened confusion matrix."""
    patients, owner = np.unique(tests.patients, return_inverse=True)
    tables = np.zeros((len(patients), len(RANKS), len(RANKS)))
    np.add.at(tables, (owner, tests.ranks, predicted), tests.weights)
    return tables.reshape(len(patients), -1)


def _kappa_of_table(flattened: np.ndarray) -> float:
    reference, given = np.divmod(np.arange(len(flattened)), len(RANKS))
    return metrics.weighted_kappa(reference, given, classes=RANKS, sample_weight=flattened)


def _accuracy(tests: Sample, predicted: np.ndarray) -> Accuracy:
    error, least, most = _bootstrap(metrics.error_rate, tests, predicted)
    patients = len(np.unique(tests.patients))
    value, low, high = _share(1 - error, 1 - most, 1 - least, patients=patients)
    return {"value": float(value), "low": float(low), "high": float(high)}


def _recalls(tests: Sample, predicted: np.ndarray, is_constant: bool) -> dict[str, Estimate]:
    resampled = zip(*_bootstrap(metrics.recall_per_class, tests, predicted), strict=True)
    sizes = tests.patients_by_grade
    recalls = {}
    for grade, recall in zip(GRADES, resampled, strict=True):
        if not is_constant:
            recall = _share(*recall, patients=sizes[grade])
        recalls[grade.value] = _estimate(*recall)
    return recalls


def _share(value: float, low: float, high: float, *, patients: int) -> tuple[float, float, float]:
    """Resampling sees no doubt in "all of 30", so none, all and few get Clopper and Pearson's."""
    is_none, is_all = value < 1e-9, value > 1 - 1e-9
    if is_none or is_all or 0 < patients < FEWEST_TO_RESAMPLE:
        value = round(value) if is_none or is_all else value
        right, wrong = patients * value, patients * (1 - value)
        low = 0 if is_none else stats.beta.ppf(0.025, right, wrong + 1)
        high = 1 if is_all else stats.beta.ppf(0.975, right + 1, wrong)
    return value, max(low, 0), min(high, 1)


def _bootstrap(metric: Callable[..., Any], tests: Sample, predicted: np.ndarray) -> Any:
    return metrics.bootstrap_interval(
        metric,
        tests.ranks,
        predicted,
        groups=tests.patients,
        classes=RANKS,
        sample_weight=tests.weights,
        n_resamples=RESAMPLES,
    )


def _estimate(value: float, low: float, high: float) -> Estimate:
    return {"value": _defined(value), "low": _defined(low), "high": _defined(high)}


def _defined(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
