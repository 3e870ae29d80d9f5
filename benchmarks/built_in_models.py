"""The built-in models against BCCT.core's stored grades, under nested leave-one-patient-out."""

import math

import numpy as np

import benchmarks._installation  # noqa: F401
from bcct_app.training.agreement import agreement, gain
from bcct_app.training.comparison import RATIOS
from bcct_app.training.report import wording
from bcct_app.training.shapes import Accuracy, Agreement, Estimate
from benchmarks._built_in import Recipe, porto
from benchmarks._data import GRADES, reference_table
from benchmarks._report import print_table, verdict

LEAST_RECALL = 0.3
# The neighbours of the shipped recipe show how much of its lead is luck.
MODELS = {
    "Landmark model": (RATIOS, Recipe()),
    "LBC model": (("lbc",), Recipe()),
    "Landmark recipe, pLBC alone": (("plbc",), Recipe()),
    "Landmark recipe, C = 10": (RATIOS, Recipe(C=10)),
    "Landmark recipe, half the blur": (RATIOS, Recipe(blur=0.05)),
    "Landmark recipe, twice the blur": (RATIOS, Recipe(blur=0.2)),
    "Landmark recipe, least recall 0.4": (RATIOS, Recipe(least_recall=0.4)),
}


def run() -> bool:
    stored = reference_table("porto/assessments.csv").merge(
        reference_table("porto/bcct_core_grades.csv"), how="left", on=["patient_id", "operator"]
    )
    predictions = {"BCCT.core": np.array([GRADES.index(g) for g in stored["bcct_core_grade"]])}
    for name, (features, recipe) in MODELS.items():
        cohort = porto(features)
        predictions[name] = recipe.validated(cohort).ranks[cohort.assessments]
    results = {name: agreement(cohort.tests, ranks) for name, ranks in predictions.items()}
    print_table(
        "Porto cohort, 113 patients",
        ["Grades from", "Accuracy", "Weighted kappa", "Recall E / G / F / P"],
        [[name, *_cells(figures)] for name, figures in results.items()],
    )
    ours, theirs = results["Landmark model"], results["BCCT.core"]
    met = _value(ours["accuracy"]) > _value(theirs["accuracy"])
    met &= _value(ours["weighted_kappa"]) > _value(theirs["weighted_kappa"])
    met &= all(_value(recall) >= LEAST_RECALL for recall in ours["recall"].values())
    lead = gain(cohort.tests, predictions["Landmark model"], predictions["BCCT.core"])
    print(
        f"\nThe landmark model's lead in accuracy, with its 95% interval: {wording.decimal(lead)}"
    )
    print(f"Above BCCT.core on both figures, every recall at least {LEAST_RECALL}: {verdict(met)}")
    return met


def _cells(figures: Agreement) -> list[str]:
    accuracy, kappa = _value(figures["accuracy"]), _value(figures["weighted_kappa"])
    recalls = " / ".join(f"{_value(recall):.2f}" for recall in figures["recall"].values())
    return [f"{accuracy:.3f}", f"{kappa:.3f}", recalls]


def _value(estimate: Estimate | Accuracy) -> float:
    """An undefined figure meets no target."""
    return math.nan if estimate["value"] is None else estimate["value"]
