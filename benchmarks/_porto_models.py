"""How the two Porto models are made: an oSVM's score, cut so that every grade is still given.

`python -m benchmarks._porto_models` writes their files. The one or two measures, the weights and
the thresholds are all chosen afresh without each patient, so the figures in the files are nested.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

import benchmarks._installation  # noqa: F401
from bcct_app.clinical.measures import RATIOS, labels
from bcct_app.cohorts.cohort import RANKS, Cohort, Sample
from bcct_app.training import fitting, summary
from bcct_app.training.agreement import agreement
from bcct_app.training.fitting import Fit
from bcct_app.training.plan import Method, Plan
from bcct_app.training.validation import HeldOut, Validation
from benchmarks._cohorts import PORTO, Assessments
from benchmarks._model_files import as_file, rounded, write

CANDIDATES = {"porto-landmarks-1": tuple(RATIOS.values()), "porto-lbc-1": ("lbc",)}
CREDIT = (
    "Fitted to 113 women treated in Porto and graded by an expert panel. The data are from the "
    "group of Jaime S. Cardoso and Maria J. Cardoso, published with Sousa and Cardoso, "
    "AI Communications 26(3), 2013. The recipe was the best of about 60 tried on these same "
    "patients, so expect less agreement elsewhere."
)


@dataclass(frozen=True)
class Recipe:
    C: float = 0.1
    least_recall: float = 0.33
    blur: float = 0.1  # In standard deviations of the score, so that no one patient places a cut.

    def validated(self, cohort: Cohort) -> HeldOut:
        scheme = Validation(Plan(cohort.sample.features), cohort)
        return scheme.apply([self.fit(scheme.training_sample(n)) for n in range(scheme.folds)])

    def fit(self, sample: Sample) -> Fit:
        """The measure that follows the grade best, alone or with whichever other helps most."""
        first = int(np.corrcoef(sample.ranks, sample.X.T)[0, 1:].argmax())
        sets = (dict.fromkeys((sample.features[first], other)) for other in sample.features)
        return max((self._fit(sample.only(list(each))) for each in sets), key=lambda x: x[0])[1]

    def _fit(self, sample: Sample) -> tuple[float, Fit]:
        fit = fitting.fit(Method.OSVM, {"C": self.C, "h": 100, "costs": "equal"}, sample)
        weights = rounded(np.array(fit.weights[0]) / np.abs(fit.weights).max(), 3)
        merit, cuts = self._thresholds(sample.X @ weights, sample)
        parameters = fit.parameters | {"least_recall": self.least_recall}
        fit = replace(fit, weights=[weights], cuts=cuts, parameters=parameters)
        return merit, fit.placed_among(sample)

    def _thresholds(self, scores: np.ndarray, sample: Sample) -> tuple[float, list[float]]:
        """Of all triples of quantiles, the best by weighted kappa that recalls every grade."""
        places = np.array(rounded(np.quantile(scores, np.linspace(0.02, 0.98, 49)), 3))
        below = ndtr((places[:, None] - scores) / (self.blur * scores.std()))
        shares = sample.totals / sample.totals.sum()
        mass = below @ (np.eye(len(RANKS))[sample.ranks] * sample.weights[:, None])
        mass /= sample.totals.sum()  # The share of patients under each place, by grade.

        # With linear weights, disagreement is a sum over the three cuts.
        cuts = np.ix_(*[np.arange(len(places))] * 3)
        observed, by_chance = np.zeros((2, 1, 1, 1))
        for grade, cut in enumerate(cuts):
            better, under = shares[: grade + 1].sum(), mass.sum(axis=1)[cut]
            observed = observed + better + under - 2 * mass[:, : grade + 1].sum(axis=1)[cut]
            by_chance = by_chance + better + under - 2 * better * under
        merit = 1 - observed / by_chance
        for grade, share in enumerate(shares):
            upper = mass[cuts[grade], grade] if grade < len(cuts) else share
            lower = mass[cuts[grade - 1], grade] if grade else 0
            merit -= 10 * np.maximum(self.least_recall - (upper - lower) / share, 0)
        best = np.unravel_index(merit.argmax(), merit.shape)
        return float(merit.max()), places[list(best)].tolist()


def model_file(name: str) -> str:
    cohort, recipe = Assessments.of(PORTO).as_cohort(CANDIDATES[name]), Recipe()
    whole, held_out = recipe.fit(cohort.training), recipe.validated(cohort)
    figures = agreement(cohort.tests, held_out.ranks[cohort.assessments])
    definition = summary.definition(whole, cohort, held_out, figures, credit=CREDIT)
    definition["summary"] = rounded(definition["summary"], 4)
    title = f"Built-in model on {labels(whole.features)} (Porto cohort)"
    return as_file(title, definition)


if __name__ == "__main__":
    for name in CANDIDATES:
        write(name, model_file(name))
