"""The built-in models against BCCT.core's stored grades, on each real cohort."""

from collections.abc import Callable
from typing import Any

import numpy as np

import benchmarks._installation  # noqa: F401
from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.grading import disagreement
from bcct_app.grading.grader import Grader
from bcct_app.training.agreement import agreement, kappa_lead
from bcct_app.training.fitting import Fit
from bcct_app.training.report import wording
from benchmarks import _porto_models
from benchmarks._cohorts import PORTO, SECOND, Assessments
from benchmarks._model_files import read
from benchmarks._report import print_table, verdict
from benchmarks._two_cohort_models import RECIPES
from ordinal import metrics

MAIN = "two-cohort-outlines-1"
TARGETS: list[tuple[str, Callable[..., Any], float]] = [
    (SECOND, metrics.weighted_kappa, 0.47),
    (SECOND, metrics.recall_per_class, 0.45),
    (PORTO, metrics.weighted_kappa, 0.45),
]
DEALS = 10


def run() -> bool:
    both = Assessments.of(PORTO, SECOND)
    held_out = {name: _held_out(name) for name in RECIPES}
    for cohort in (SECOND, PORTO):
        own = both.are_of(cohort)
        grades = {"BCCT.core": both.bcct_core_ranks[own]}
        grades |= {name: ranks[own] for name, ranks in held_out.items()}
        grades |= {name: _by_porto_model(name, cohort) for name in _porto_models.CANDIDATES}
        _print_agreement(cohort, RECIPES[MAIN].both.tests.take(own), grades)
    _print_dissent(both)
    return _meets_targets(both)


def _held_out(name: str, seed: int = 0) -> np.ndarray:
    recipe = RECIPES[name]
    return recipe.held_out(seed).ranks[recipe.both.assessments]


def _by_porto_model(name: str, cohort: str) -> np.ndarray:
    patients = Assessments.of(cohort).as_cohort(_porto_models.CANDIDATES[name])
    if cohort == PORTO:
        return _porto_models.Recipe().validated(patients).ranks[patients.assessments]
    return Fit.of(read(name)).predict(patients.tests)


def _print_agreement(cohort: str, tests: Sample, grades: dict[str, np.ndarray]) -> None:
    rows = []
    for name, ranks in grades.items():
        figures = agreement(tests, ranks)
        recalls = [wording.formatted(each["value"], ".2f") for each in figures["recall"].values()]
        rows.append(
            [
                name,
                wording.decimal(figures["weighted_kappa"]),
                wording.decimal(kappa_lead(tests, ranks, grades["BCCT.core"])),
                wording.percent(figures["accuracy"]),
                wording.percent(figures["two_way_accuracy"]),
                " / ".join(recalls),
            ]
        )
    header = [
        "Grades from",
        "Weighted kappa",
        "Lead",
        "Accuracy",
        "Two-way",
        "Recall E / G / F / P",
    ]
    print_table(f"{cohort}, {len(np.unique(tests.patients))} patients", header, rows)


def _print_dissent(both: Assessments) -> None:
    """How often a result will carry the warning that the active models disagree."""
    models = [read(name) for name in (*RECIPES, *_porto_models.CANDIDATES)]
    warned = []
    for measures in both.table.to_dict("records"):
        given, *others = Grader(models).results(measures)
        warned.append(bool(disagreement.dissenters(given, others)))
    print(f"\nAssessments on which the built-in models disagree widely: {np.mean(warned):.0%}")


def _meets_targets(both: Assessments) -> bool:
    """In every one of several deals into folds, so that no lucky deal can meet them."""
    deals = [_held_out(MAIN, seed) for seed in range(DEALS)]
    rows, met = [], True
    for cohort, metric, least in TARGETS:
        own = both.are_of(cohort)
        tests = RECIPES[MAIN].both.tests.take(own)
        values = [
            np.min(metric(tests.ranks, ranks[own], classes=RANKS, sample_weight=tests.weights))
            for ranks in deals
        ]
        met &= (reaches := bool(min(values) >= least))
        spread = f"{min(values):.3f} to {max(values):.3f}"
        rows.append([cohort, metric.__name__, spread, f"at least {least}", verdict(reaches)])
    print_table(f"{MAIN}, in {DEALS} deals", ["Cohort", "Figure", "Range", "Target", ""], rows)
    return met
