"""A slow run's folds, shared among workers. A quick method stands in for the slow ones."""

import pytest

from bcct_app.core.busy import Busy
from bcct_app.jobs import attempts, queue, workers
from bcct_app.jobs.models import Job, State
from bcct_app.patients.models import Assessment
from bcct_app.training import parallel_folds, runs, tasks, tidying
from bcct_app.training.models import Fold
from bcct_app.training.plan import Plan
from bcct_app.training.validation import Validation
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db


@pytest.fixture
def alone(monkeypatch):
    """The figures when nothing is shared. Afterwards there are two workers."""
    cohorts.store(cohorts.synthetic_rows((3, 3, 3, 3), noise=0.7))
    figures = cohorts.train().figures["model"]
    monkeypatch.setattr(tasks, "SLOW_METHODS", ["osvm"])
    monkeypatch.setattr(attempts, "SECONDS_BETWEEN_REPORTS", 0)
    workers.announce("one")
    workers.announce("two")
    return figures


def interleave(monkeypatch, steps):
    """Call `steps[n]` just before the nth fold is fitted. Returns the folds, as they are fitted."""
    fitted, fit_fold = [], Validation.fit_fold

    def step_then_fit(self, number):
        fitted.append(number)
        steps.get(len(fitted), lambda: None)()
        return fit_fold(self, number)

    monkeypatch.setattr(Validation, "fit_fold", step_then_fit)
    return fitted


def test_a_helper_takes_the_free_folds_and_the_result_is_the_same(alone, monkeypatch):
    fitted = interleave(monkeypatch, {1: cohorts.work})

    assert cohorts.train().figures["model"] == alone
    assert fitted == list(range(12))
    assert Job.objects.get(title__startswith="Helping").state == State.SUCCEEDED
    assert not Fold.objects.exists()


def test_a_fold_whose_helper_died_is_fitted_by_the_runs_own_job(alone, monkeypatch):
    fitted = interleave(monkeypatch, {1: cohorts.work, 4: lambda: 1 / 0})

    assert cohorts.train().figures["model"] == alone
    assert fitted == [*range(12), 3]


def test_a_helper_that_reads_changed_data_contributes_nothing(alone, monkeypatch):
    def change_then_help():
        Assessment.objects.update(lbc=1)
        cohorts.work()

    interleave(monkeypatch, {1: change_then_help})
    assert cohorts.train().figures["model"] == alone


def test_cancelling_stops_the_helper_too_and_stores_no_model(alone, monkeypatch):
    run = runs.start_training(actor=ACTOR, plan=Plan(["lbc"]))
    steps = {1: cohorts.work, 3: lambda: queue.cancel(actor=ACTOR, job=run.job)}
    fitted = interleave(monkeypatch, steps)

    cohorts.work()

    run.refresh_from_db()
    assert (len(fitted), run.model, run.cases.count()) == (3, None, 0)
    assert Job.objects.get(title__startswith="Helping").state == State.CANCELLED
    assert Fold.objects.exists()
    tidying.discard_unwanted_folds()
    assert not Fold.objects.exists()


def test_tidying_spares_the_folds_of_a_training_that_is_under_way(alone, monkeypatch):
    left = []

    def tidy():
        tidying.discard_unwanted_folds()
        left.append(Fold.objects.count())

    interleave(monkeypatch, {3: tidy})
    cohorts.train()
    assert left == [3]


def test_folds_are_fitted_once_each_while_an_import_holds_the_lock(alone, monkeypatch):
    def refuse():
        raise Busy

    lock = {3: lambda: monkeypatch.setattr(parallel_folds, "without_waiting", refuse)}
    fitted = interleave(monkeypatch, lock)

    assert cohorts.train().figures["model"] == alone
    assert fitted == list(range(12))
