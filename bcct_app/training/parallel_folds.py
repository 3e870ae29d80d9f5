"""Sharing a slow run's folds among the workers.

Whoever creates a fold's row fits it. The run's own job never waits: when no fold is left to take,
it fits those that are still open itself. So a helper that dies or never starts loses nothing, and a
job that is started again finds the folds that were done. Nor does it wait for an import that holds
SQLite's lock: a fold that cannot be shared is only fitted.
"""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from bcct_app.cohorts.cohort import Cohort
from bcct_app.core.busy import Busy, without_waiting
from bcct_app.jobs import queue, workers
from bcct_app.jobs.attempts import Attempt
from bcct_app.jobs.models import Job, State
from bcct_app.training.fitting import Fit
from bcct_app.training.models import Fold, Run
from bcct_app.training.validation import Progress, Validation


def fit_folds(attempt: Attempt, run: Run, validation: Validation, progress: Progress) -> list[Fit]:
    with suppress(Busy), without_waiting():
        _enqueue_helpers(attempt, run)
    folds = _fit_unclaimed_folds(run, validation, progress)
    for number in range(validation.folds):
        if not folds.collect(number):
            progress(folds.count_done(), validation.folds)
            folds.fit(number)
    return [folds.fits[number] for number in range(validation.folds)]


def help_with(attempt: Attempt, *, run_id: int, job_id: int) -> None:
    """The helper's task. It leaves as soon as the run's own job is no longer running."""
    wanted = Job.objects.filter(pk=job_id, state=State.RUNNING)

    def progress(done: int, total: int) -> None:
        if not wanted.exists():
            raise _NoLongerWanted
        attempt.report(done / total, "Fitting folds")

    if wanted.exists():
        run = Run.objects.get(pk=run_id)
        inclusion = run.plan.qualifying(run.excluded)
        cohort = Cohort.of(inclusion.rows, inclusion.features, inclusion.excluded)
        with suppress(_NoLongerWanted):
            _fit_unclaimed_folds(run, Validation(run.plan, cohort), progress)
    with attempt.finishing():
        Fold.objects.filter(run_id=run_id, run__figures__isnull=False).delete()


class _NoLongerWanted(Exception):
    pass


class _Folds:
    """The rows through which workers share one run's folds on one reading of its cohort."""

    def __init__(self, run: Run, validation: Validation) -> None:
        self.validation = validation
        self.key: dict[str, Any] = {"run": run, "digest": validation.cohort.digest}
        self.rows = Fold.objects.filter(**self.key)
        self.fits: dict[int, Fit] = {}

    def claim(self, number: int) -> bool:
        """False if another worker has claimed this fold."""
        try:
            with without_waiting():
                _, created = Fold.objects.get_or_create(number=number, **self.key)
        except Busy:
            return True
        return created

    def collect(self, number: int) -> bool:
        """False if nobody has finished this fold."""
        finished = self.rows.filter(number=number, fit__isnull=False)
        if number not in self.fits and (fit := finished.values_list("fit", flat=True).first()):
            self.fits[number] = Fit(**fit)
        return number in self.fits

    def count_done(self) -> int:
        shared = self.rows.filter(fit__isnull=False).values_list("number", flat=True)
        return len({*shared, *self.fits})

    def fit(self, number: int) -> None:
        self.fits[number] = self.validation.fit_fold(number)
        row = self.rows.filter(number=number)
        with suppress(Busy), without_waiting():
            if row.exists():
                row.update(fit=asdict(self.fits[number]))


def _fit_unclaimed_folds(run: Run, validation: Validation, progress: Progress) -> _Folds:
    folds = _Folds(run, validation)
    for number in range(validation.folds):
        progress(folds.count_done(), validation.folds)
        if folds.claim(number):
            folds.fit(number)
    return folds


def _enqueue_helpers(attempt: Attempt, run: Run) -> None:
    """Queue one helping job for each other live worker."""
    for _ in range(len(workers.live()) - 1):
        queue.enqueue(
            actor=attempt.actor,
            title=f"Helping to train: {run.title}"[:200],
            task=f"{__name__}.help_with",
            arguments={"run_id": run.pk, "job_id": attempt.job.pk},
        )
