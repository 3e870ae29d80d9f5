"""Setting a model against those in use. `report.advice` puts the outcome into words."""

import json
from collections.abc import Sequence

import numpy as np
from django.db.models import Count

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.cohorts.rows import Row
from bcct_app.grading.chances import FEWEST_IN_A_GRADE
from bcct_app.grading.evidence import wrong_signs
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.training import activation
from bcct_app.training.agreement import gain, kappa_lead
from bcct_app.training.familiarity import familiarity
from bcct_app.training.figures import Rival
from bcct_app.training.fitting import Fit
from bcct_app.training.models import Cell, Kind
from bcct_app.training.report.verdict import RARELY
from bcct_app.training.shapes import Challenge, is_flattered
from ordinal import metrics


def challenge(
    model: ModelVersion, rows: Sequence[Row], tests: Sample, predicted: np.ndarray, active: Grader
) -> Challenge:
    """`predicted` are the model's ranks for these rows, held out if it is new."""
    rival = _rival(model, rows, tests, active)
    tests, predicted, tried = tests.take(rival.graded), predicted[rival.graded], _tried()
    return {
        "in_use": [each.name for each in active.models],
        "rivals": [each.name for each in rival.models],
        "rivals_are_flattered": _is_flattered(rival.models, tests),
        "patients": len(np.unique(tests.patients)),
        "ours": _kappa(tests, predicted),
        "theirs": _kappa(tests, rival.ranks),
        "tried": tried,
        "lead": kappa_lead(tests, predicted, rival.ranks, tried),
        "objection": _objection(model, tests, predicted, rival),
        "lost_grades": [grade.value for grade in _lost_grades(model, tests, predicted, rival)],
    }


def _rival(model: ModelVersion, rows: Sequence[Row], tests: Sample, active: Grader) -> Rival:
    replaced = activation.counterpart(model, active.models)
    rival = Rival.of(Grader([replaced]) if replaced else active, rows)
    if tests.weights[rival.graded].sum() >= tests.weights.sum() / 2:
        return rival
    commonest = np.full_like(tests.ranks, tests.totals.argmax())
    return Rival([], np.ones_like(rival.graded), commonest)


def _objection(model: ModelVersion, tests: Sample, predicted: np.ndarray, rival: Rival) -> str:
    """What speaks against it, whatever its lead."""
    if model.cannot_grade_because:
        return "cannot_grade"
    if any(wrong_signs(model)):
        return "wrong_sign"
    if _lost_grades(model, tests, predicted, rival):
        return "misses_a_grade"
    if model.base and not _beats_its_base(model.base, tests, predicted):
        return "adapting_fails"
    # A new model's own training is allowed for by holding patients out.
    stored = model if model.pk else model.base
    if stored and _is_flattered([stored], tests) and not _is_flattered(rival.models, tests):
        return "flattered"
    if rival.models and (gain(tests, predicted, rival.ranks)["high"] or 0) < 0:
        return "less_accurate"
    return ""


def _lost_grades(
    model: ModelVersion, tests: Sample, predicted: np.ndarray, rival: Rival
) -> list[Grade]:
    if not model.has_rule:
        return []
    theirs = _found_grades(rival.models, tests, rival.ranks) if rival.models else {*GRADES}
    lost = theirs - _found_grades([model], tests, predicted)
    return [grade for grade in GRADES if grade in lost]


def _found_grades(models: list[ModelVersion], tests: Sample, predicted: np.ndarray) -> set[Grade]:
    """Those that the models can give, less any that enough patients show them to miss."""
    recalls = metrics.recall_per_class(
        tests.ranks, predicted, classes=RANKS, sample_weight=tests.weights
    )
    is_missed = (recalls < RARELY) & (tests.totals >= FEWEST_IN_A_GRADE)
    possible = {grade for model in models for grade in model.rule.possible_grades}
    return {grade for grade in possible if not is_missed[grade.rank]}


def _beats_its_base(base: ModelVersion, tests: Sample, predicted: np.ndarray) -> bool:
    as_it_is = Fit.of(base).predict(tests)
    return (_kappa(tests, predicted) or 0) > (_kappa(tests, as_it_is) or 0)


def _is_flattered(models: list[ModelVersion], tests: Sample) -> bool:
    return is_flattered(familiarity(models, tests.patients, tests.patients_by_grade))


def _kappa(tests: Sample, predicted: np.ndarray) -> float | None:
    kappa = metrics.weighted_kappa(
        tests.ranks, predicted, classes=RANKS, sample_weight=tests.weights
    )
    return None if np.isnan(kappa) else kappa


def _tried() -> int:
    """The different models that have been set against the active list as it now stands."""
    runs = activation.runs_since_the_last_change()
    trials = set()
    for run in runs.exclude(kind=Kind.COMPARISON).annotate(left_out=Count("exclusions")):
        evaluated = run.model_id if run.kind == Kind.EVALUATION else None
        trials.add((json.dumps(run.plan.as_json()), run.left_out, evaluated))
    for cell in Cell.objects.filter(run__in=runs, drops_excluded=False).select_related("run"):
        trials.add((json.dumps(cell.plan.as_json()), 0, None))
    return max(len(trials), 1)
