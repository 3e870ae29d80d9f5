"""How the two-cohort models are made: a four-grade oSVM, with Porto given a third of the weight.

`python -m benchmarks._two_cohort_models` writes their files. Every step is repeated in each of
10 folds by patient.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import benchmarks._installation  # noqa: F401
from bcct_app.clinical.measures import MEASURES, RATIOS, Family
from bcct_app.cohorts.cohort import Cohort
from bcct_app.training import summary, validation
from bcct_app.training.agreement import agreement
from bcct_app.training.fitting import Fit
from bcct_app.training.plan import Method, Plan
from bcct_app.training.validation import HeldOut, Validation
from benchmarks._cohorts import PORTO, SECOND, SOURCES, Assessments
from benchmarks._model_files import as_file, rounded, write

PORTOS_SHARE = 1 / 3
COLOUR_DISTANCES = [
    name
    for name, measure in MEASURES.items()
    if measure.family is Family.HISTOGRAM and name.startswith("c")
]
CREDIT = (
    "Fitted to 113 women graded by an expert panel in Porto (Sousa and Cardoso, AI Communications "
    "26(3), 2013), and to 879 of a second public cohort, whose source documents nothing about it. "
    "The recipe is the second of two that were tried, both from earlier trials on these patients."
)


@dataclass(frozen=True)
class Recipe:
    about: str
    features: list[str]  # Those that it may choose from.

    @property
    def plan(self) -> Plan:
        return Plan(self.features, Method.FOUR_GRADE)

    @cached_property
    def both(self) -> Cohort:
        """Porto has more than its share of the training weight, as its grades are a panel's."""
        assessments = Assessments.of(PORTO, SECOND)
        cohort = assessments.as_cohort(self.features)
        weights = cohort.sample.weights.copy()
        is_porto = np.isin(cohort.sample.patients, cohort.tests.patients[assessments.are_of(PORTO)])
        portos_total = weights[~is_porto].sum() * PORTOS_SHARE / (1 - PORTOS_SHARE)
        weights[is_porto] *= portos_total / weights[is_porto].sum()
        return replace(cohort, sample=replace(cohort.sample, weights=weights))

    @cached_property
    def fit(self) -> Fit:
        return validation.fit(self.plan, self.both.training)

    def held_out(self, seed: int = 0) -> HeldOut:
        scheme = Validation(self.plan, self.both, in_few_folds=True, seed=seed)
        return scheme.run(self.fit, progress=lambda done, total: None)

    def fitted_to(self, cohort: str) -> Fit:
        return validation.fit(self.plan, Assessments.of(cohort).as_cohort(self.features).training)


RECIPES = {
    "two-cohort-colour-1": Recipe("outlines and colour", [*RATIOS.values(), *COLOUR_DISTANCES]),
    "two-cohort-outlines-1": Recipe("outlines", [*RATIOS.values()]),
    "two-cohort-points-1": Recipe("five points", ["plbc", "pbra", "punr", "pbce"]),
    "two-cohort-lengths-1": Recipe("lengths", ["lbc", "bra", "unr"]),
}


def model_file(name: str) -> str:
    recipe = RECIPES[name]
    cohort, held_out = recipe.both, recipe.held_out()
    predicted = held_out.ranks[cohort.assessments]
    definition = summary.definition(
        recipe.fit,
        cohort,
        held_out,
        agreement(cohort.tests, predicted),
        credit=CREDIT,
        cohorts=[
            _validation(recipe, predicted, SECOND, other=PORTO),
            _validation(recipe, predicted, PORTO, other=SECOND),
        ],
    )
    return as_file(f"Built-in model on {recipe.about} (two cohorts)", rounded(definition, 4))


def _validation(recipe: Recipe, predicted: np.ndarray, name: str, other: str) -> dict[str, Any]:
    assessments = Assessments.of(PORTO, SECOND)
    own = assessments.are_of(name)
    tests = recipe.both.tests.take(own)
    graders = {
        "held_out": predicted[own],
        "from_other_cohort": recipe.fitted_to(other).predict(tests),
        "bcct_core": assessments.bcct_core_ranks[own],
    }
    figures: dict[str, Any] = {
        "name": name,
        "source": SOURCES[name],
        "patients": len(np.unique(tests.patients)),
        "patients_by_grade": tests.patients_by_grade,
    }
    for grader, ranks in graders.items():
        figures[grader] = summary.main_figures(agreement(tests, ranks))
    return figures


if __name__ == "__main__":
    for name in RECIPES:
        write(name, model_file(name))
