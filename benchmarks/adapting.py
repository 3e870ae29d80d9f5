"""A model from the second cohort alone, in Porto as a new unit: as it is, adapted, and afresh."""

from collections import defaultdict

import numpy as np

import benchmarks._installation  # noqa: F401
from bcct_app.cohorts.cohort import RANKS, Cohort, Sample
from bcct_app.training import adapting, validation
from bcct_app.training.agreement import kappa_lead
from bcct_app.training.fitting import Fit
from bcct_app.training.plan import Plan
from benchmarks._cohorts import PORTO, SECOND, Assessments
from benchmarks._report import print_table, verdict
from benchmarks._two_cohort_models import RECIPES
from ordinal import metrics

RECIPE = RECIPES["two-cohort-outlines-1"]
SIZES = (20, 40, 80)
DRAWS = 200


def run() -> bool:
    base = RECIPE.fitted_to(SECOND)
    porto = Assessments.of(PORTO).as_cohort(RECIPE.features)
    results = {size: _draws(base, porto, size) for size in SIZES}
    print_table(
        f"Weighted kappa on the other Porto patients: mean and standard deviation of {DRAWS} draws",
        ["Patients", *results[SIZES[0]]],
        [[size, *map(_cell, columns.items())] for size, columns in results.items()],
    )
    met = all(np.mean(each["Adapted"]) > np.mean(each["As it is"]) for each in results.values())
    print(f"\nAdapting helps at every size: {verdict(met)}")
    return met


def _draws(base: Fit, porto: Cohort, size: int) -> dict[str, list[float]]:
    chance, columns = np.random.default_rng(size), defaultdict(list)
    for _ in range(DRAWS):
        own = chance.choice(np.unique(porto.tests.patients), size, replace=False)
        training = porto.training.take(np.isin(porto.training.patients, own))
        is_own = np.isin(porto.tests.patients, own)
        fits = {
            "As it is": base,
            "Adapted": adapting.fit(base, {}, training),
            "Afresh, four-grade": validation.fit(RECIPE.plan, training),
            "Afresh, oSVM": validation.fit(Plan(RECIPE.features), training),
        }
        for name, fit in fits.items():
            columns[name].append(_kappa(fit, porto.tests.take(~is_own)))
        columns["Clear lead"].append(_leads_clearly(base, training, porto.tests.take(is_own)))
    return columns


def _leads_clearly(base: Fit, training: Sample, tests: Sample) -> bool:
    """In its leave-one-out report, which is what the advice to switch rests on."""
    held_out = np.empty_like(tests.ranks)
    for patient in np.unique(tests.patients):
        without_her = adapting.fit(base, {}, training.take(training.patients != patient))
        hers = tests.patients == patient
        held_out[hers] = without_her.predict(tests.take(hers))
    return (kappa_lead(tests, held_out, base.predict(tests))["low"] or 0) > 0


def _kappa(fit: Fit, tests: Sample) -> float:
    return metrics.weighted_kappa(
        tests.ranks, fit.predict(tests), classes=RANKS, sample_weight=tests.weights
    )


def _cell(column: tuple[str, list[float]]) -> str:
    name, values = column
    if name == "Clear lead":
        return f"{np.mean(values):.0%}"
    return f"{np.mean(values):.2f} ± {np.std(values):.2f}"
