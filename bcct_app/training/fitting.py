"""Fitting each method, and keeping the result as plain numbers."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from sklearn.exceptions import ConvergenceWarning

import ordinal
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.rule import TIE_TOLERANCE, Rule
from bcct_app.training.plan import ONLY_TO_COMPARE, Costs, Method
from ensemble import CSVME

_ESTIMATORS: dict[str, Any] = {
    Method.OSVM: ordinal.OSVM,
    Method.CSVME: partial(CSVME, random_state=0),
    Method.FIXED_MARGIN: ordinal.FixedMarginSVM,
    Method.HERBRICH: ordinal.HerbrichSVM,
    Method.MULTICLASS: ordinal.MulticlassSVM,
    Method.PAIRWISE: ordinal.PairwiseSVM,
}


@dataclass(frozen=True)
class Fit:
    """Linear functions `weights @ x - cuts`, in the SVM's own units. A rule has one row of weights.

    The grade is the number of them that are positive, or for the multiclass model the greatest.
    """

    kind: str
    features: Sequence[str]
    ranks: list[int]  # Of the grades that the training patients had.
    weights: list[list[float]]
    cuts: list[float]
    parameters: dict[str, Any] = field(default_factory=dict)
    # The mean and standard deviation of the training scores.
    centre: float = 0
    spread: float = 0
    converged: bool = True
    errors_by_size: dict[str, list[float]] = field(default_factory=dict)  # CSVME's, by fusion.

    @classmethod
    def of(cls, model: ModelVersion) -> "Fit":
        """A stored model, to be tested or adapted."""
        if model.has_rule:
            rule = model.rule
            grades: Sequence[str] = rule.grades
            weights = [[weight / rule.margin for weight in rule.weights.values()]]
            cuts = [threshold / rule.margin for threshold in rule.thresholds]
        else:
            functions = model.definition["functions"]
            grades, weights, cuts = functions["grades"], functions["weights"], functions["cuts"]
        ranks = [Grade(grade).rank for grade in grades]
        return cls(model.definition["kind"], model.features, ranks, weights, cuts)

    @property
    def rule(self) -> Rule | None:
        if self.kind in ONLY_TO_COMPARE or not any(self.weights[0]):
            return None
        weights = dict(zip(self.features, self.weights[0], strict=True))
        return Rule.from_fit(weights, self.cuts, (GRADES[rank] for rank in self.ranks))

    def predict(self, sample: Sample) -> np.ndarray:
        margins = self._functions(sample) - self.cuts
        if self.kind == Method.MULTICLASS:
            places = (margins - TIE_TOLERANCE * np.arange(len(self.ranks))).argmax(axis=1)
        else:
            places = (margins > TIE_TOLERANCE).sum(axis=1)
        return np.array(self.ranks)[places]

    def standard_scores(self, sample: Sample) -> np.ndarray:
        """In the training scores' standard deviations, the one scale that all folds share."""
        return (self.scores(sample) - self.centre) / (self.spread or np.inf)

    def placed_among(self, sample: Sample) -> "Fit":
        scores = self.scores(sample)
        centre = np.average(scores, weights=sample.weights)
        spread = np.sqrt(np.average((scores - centre) ** 2, weights=sample.weights))
        return replace(self, centre=float(centre), spread=float(spread))

    def scores(self, sample: Sample) -> np.ndarray:
        return self._functions(sample)[:, 0]

    def _functions(self, sample: Sample) -> np.ndarray:
        return sample.only(self.features).X @ np.transpose(self.weights)


def estimator(method: str, parameters: Mapping[str, Any], sample: Sample) -> Any:
    """Measures are standardised, so that C means the same for centimetres as for ratios."""
    settings = dict(parameters)
    class_weight = _class_weight(settings.pop("costs"), sample)
    return _ESTIMATORS[method](
        class_weight=class_weight, standardize=True, classes=RANKS, **settings
    )


def fit(method: str, parameters: Mapping[str, Any], sample: Sample) -> Fit:
    if np.ptp(sample.ranks) == 0:  # A fold of a tiny cohort.
        return without_a_rule(parameters, sample)
    model = estimator(method, parameters, sample)
    is_ensemble = method == Method.CSVME
    by_patient = {"groups": sample.patients} if is_ensemble else {}
    with solving() as trouble:
        model.fit(sample.X, sample.ranks, sample_weight=sample.weights, **by_patient)
    errors = {name: curve.tolist() for name, curve in getattr(model, "cv_errors_", {}).items()}
    cuts = model.thresholds_ if hasattr(model, "thresholds_") else -model.intercept_
    return Fit(
        kind=str(method),
        features=list(sample.features),
        ranks=model.classes_.tolist(),
        weights=np.atleast_2d(model.coef_).tolist(),
        cuts=cuts.tolist(),
        parameters={**parameters, **({"members": int(model.n_selected_)} if is_ensemble else {})},
        converged=not trouble,
        errors_by_size=errors,
    ).placed_among(sample)


def without_a_rule(parameters: Mapping[str, Any], sample: Sample) -> Fit:
    """Everyone gets the commonest grade: her score of 0 exceeds only the cuts below that grade."""
    ranks = np.flatnonzero(sample.totals).tolist()
    commonest = sample.totals.argmax()
    cuts = [-1.0 if rank < commonest else 1.0 for rank in ranks[:-1]]
    nothing = [[0.0] * len(sample.features)]
    return Fit(Method.OSVM.value, list(sample.features), ranks, nothing, cuts, dict(parameters))


@contextmanager
def solving() -> Iterator[list[warnings.WarningMessage]]:
    """Gives a list of the solver's failures to converge. The report finds the other faults."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            yield caught
        except ordinal.ProblemTooLargeError as error:
            raise ValidationError(f"{error} Choose oSVM, or fewer patients.") from error


def _class_weight(costs: str | Mapping[str, float], sample: Sample) -> Any:
    if isinstance(costs, Mapping):
        return {grade.rank: costs[grade] for grade in GRADES}
    if costs == Costs.HALFWAY:
        present = np.flatnonzero(sample.totals)
        totals = sample.totals[present]
        return dict(zip(present.tolist(), np.sqrt(totals.mean() / totals), strict=True))
    return "balanced" if costs == Costs.BALANCED else None
