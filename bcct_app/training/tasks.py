"""The jobs that train, evaluate and compare. Only a worker or a command imports them."""

import time
from collections import Counter
from collections.abc import Collection

import numpy as np

from bcct_app.audit import trail
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.grading import versions
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.jobs.attempts import Attempt
from bcct_app.patients.models import Assessment
from bcct_app.training import (
    calibration,
    figures,
    local_records,
    outliers,
    parallel_folds,
    summary,
    titles,
    validation,
)
from bcct_app.training.agreement import agreement
from bcct_app.training.challenges import challenge
from bcct_app.training.figures import Rival
from bcct_app.training.fitting import Fit
from bcct_app.training.models import Case, Cell, Run
from bcct_app.training.plan import Method, Plan
from bcct_app.training.shapes import CellFigures, RunFigures, ValidationFigures
from bcct_app.training.validation import HeldOut, Validation

SLOW_METHODS = (Method.CSVME, Method.AUTOMATIC)


def train(attempt: Attempt, *, run_id: int) -> None:
    run, active = Run.objects.get(pk=run_id), Grader.active()
    attempt.report(0, "Reading the patients")
    inclusion = run.plan.qualifying(run.excluded, active.features)
    cohort = Cohort.of(inclusion.rows, inclusion.features, inclusion.excluded)

    attempt.report(0.05, "Fitting the model")
    whole = validation.fit(run.plan, cohort.training)
    held_out, validated = _validate(attempt, run, cohort, whole)

    attempt.report(0.9, "Writing the report")
    predicted = held_out.ranks[cohort.assessments]
    results = figures.figures(inclusion, cohort, predicted, active)
    results.update(validated)
    definition = summary.definition(
        whole, cohort, held_out, results["model"], synthetic=run.is_synthetic
    )
    unsaved = ModelVersion(origin=Origin.TRAINED, definition=definition)
    results["challenge"] = challenge(unsaved, inclusion.rows, cohort.tests, predicted, active)
    if unsaved.base:
        summary.inherit(definition["summary"], unsaved.base)
        as_it_is = Rival.of(Grader([unsaved.base]), inclusion.rows)
        results["base"] = figures.against(as_it_is, cohort.tests, predicted)
    if "calibration" in definition["summary"]:
        evidence = calibration.evidence(whole, cohort, held_out)
        results["reliability"] = calibration.reliability(*evidence, cohort.training)
    cases = _cases(run, inclusion, cohort, held_out, trained_on=cohort.trained_on)
    title = titles.of_model(
        run.plan, whole.features, len(inclusion.excluded), is_synthetic=run.is_synthetic
    )
    with attempt.finishing(run.get_absolute_url()):
        run.model = versions.create_version(
            actor=attempt.actor, title=title, origin=Origin.TRAINED, definition=definition
        )
        run.title = run.model.title
        _store(attempt, run, results, cases)


def evaluate(attempt: Attempt, *, run_id: int) -> None:
    run, active = Run.objects.get(pk=run_id), Grader.active()
    assert run.model
    attempt.report(0, "Reading the patients")
    inclusion = Inclusion.take(run.plan.selection, run.plan.features, also_read=active.features)
    inclusion.require_someone()
    cohort = Cohort.of(inclusion.rows, inclusion.features)

    attempt.report(0.3, "Grading the patients")
    fit = Fit.of(run.model).placed_among(cohort.training)
    graded = HeldOut(fit.predict(cohort.sample), fit.standard_scores(cohort.sample))
    tests, predicted = cohort.tests, graded.ranks[cohort.assessments]
    results = figures.figures(inclusion, cohort, predicted, active)
    results["challenge"] = challenge(run.model, inclusion.rows, tests, predicted, active)
    familiarity = figures.familiarity([run.model], tests.patients, tests.patients_by_grade)
    results["trained_on"] = familiarity["trained_on"]
    results["seems_trained_on"] = familiarity["seems_trained_on"]
    cases = _cases(run, inclusion, cohort, graded, trained_on=np.zeros_like(cohort.trained_on))
    with attempt.finishing(run.get_absolute_url()):
        _store(attempt, run, results, cases)
        local_records.note_evaluation(run)


def compare(attempt: Attempt, *, cell_id: int) -> None:
    cell, active = Cell.objects.select_related("run").get(pk=cell_id), Grader.active()
    run, plan = cell.run, cell.plan
    attempt.report(0, "Reading the patients")
    # Those who have every cell's measures, so that all cells use the same patients.
    inclusion = run.plan.qualifying(run.excluded, active.features)
    dropped = inclusion.excluded if cell.drops_excluded else ()
    rows = [row for row in inclusion.rows if row.patient not in dropped]
    cohort = Cohort.of(rows, cell.features)

    whole, seconds = _timed_fit(plan, cohort.training)
    scheme = Validation(plan, cohort, in_few_folds=plan.method in SLOW_METHODS)
    held_out = scheme.run(whole, lambda done, total: attempt.report(done / total, "Testing"))
    tests, predicted = cohort.tests, held_out.ranks[cohort.assessments]
    results: CellFigures = {
        **agreement(tests, predicted),
        "commonest_share": tests.commonest_share,
        "leaves_one_out": scheme.leaves_one_out,
        "seconds": seconds,
        "digest": Cohort.of(rows, inclusion.features).digest,
    }
    if not cell.drops_excluded:
        unsaved = ModelVersion(origin=Origin.TRAINED, definition=summary.numbers(whole))
        results["active"] = figures.against(Rival.of(active, rows), tests, predicted)
        results["challenge"] = challenge(unsaved, rows, tests, predicted, active)
    cell.figures = results
    with attempt.finishing(run.get_absolute_url()):
        cell.save(update_fields=["figures"])
        local_records.note_rival(run, results.get("active"))


def _timed_fit(plan: Plan, sample: Sample) -> tuple[Fit, float]:
    """The least processor time of a few fits, which other work on the machine barely affects."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        whole = validation.fit(plan, sample)
        times.append(max(time.process_time() - start, 1e-6))
    return whole, min(times)


def _validate(
    attempt: Attempt, run: Run, cohort: Cohort, whole: Fit
) -> tuple[HeldOut, ValidationFigures]:
    def progress(done: int, total: int) -> None:
        attempt.report(0.1 + 0.8 * done / total, "Testing it on patients that it has not seen")

    scheme = Validation(run.plan, cohort)
    about: ValidationFigures = {
        "folds": scheme.folds,
        "leaves_one_out": scheme.leaves_one_out,
        "converged": whole.converged,
        "errors_by_size": whole.errors_by_size,
    }
    if run.plan.method not in SLOW_METHODS:
        return scheme.run(whole, progress), about
    fits = parallel_folds.fit_folds(attempt, run, scheme, progress)
    about["converged"] &= all(fit.converged for fit in fits)
    about["measures_chosen"] = Counter(",".join(fit.features) for fit in fits).most_common()
    return scheme.apply(fits), about


def _cases(
    run: Run, inclusion: Inclusion, cohort: Cohort, held_out: HeldOut, *, trained_on: np.ndarray
) -> list[Case]:
    predicted = held_out.ranks[cohort.assessments].tolist()
    contradicts = outliers.contradictions(cohort, held_out).tolist()
    return [
        Case(
            run=run,
            assessment_id=row.assessment,
            inputs={name: row.inputs[name] for name in inclusion.features},
            reference=row.grade,
            predicted=GRADES[rank].value,
            grades_off=abs(rank - Grade(row.grade).rank),
            trained_on=trained,
            contradicts=odd,
        )
        for row, rank, trained, odd in zip(
            inclusion.rows, predicted, trained_on.tolist(), contradicts, strict=True
        )
    ]


def _store(attempt: Attempt, run: Run, results: RunFigures, cases: Collection[Case]) -> None:
    # Some of the assessments may have been erased while the model was trained.
    remaining = set(Assessment.objects.unscoped().values_list("pk", flat=True))
    kept = [case for case in cases if case.assessment_id in remaining]
    Case.objects.bulk_create(kept, 2000)
    run.figures, run.job = results, attempt.job
    run.save()
    run.folds.all().delete()
    local_records.note_rival(run, results["active"])
    local_records.note_rival(run, results.get("base"))
    trail.record(actor=attempt.actor, action=f"{run.kind}.finished", subject=run)
