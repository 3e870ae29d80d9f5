"""A job that an earlier release stored has to run in this one."""

import inspect

import pytest

from bcct_app.jobs.attempts import find_task

# Every task that release 1.0.0 could store, with the arguments that it gave.
RELEASED = {
    "bcct_app.exchange.tasks.check": ["import_id"],
    "bcct_app.exchange.tasks.store": ["import_id", "digest", "update", "skip_faults"],
    "bcct_app.exchange.tasks.undo": ["import_id"],
    "bcct_app.training.activation.rescore": [],
    "bcct_app.training.sharing.help_with": ["run_id", "job_id"],
    "bcct_app.training.tasks.compare": ["cell_id"],
    "bcct_app.training.tasks.evaluate": ["run_id"],
    "bcct_app.training.tasks.train": ["run_id"],
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_task_is_found_and_takes_its_stored_arguments(path):
    signature = inspect.signature(find_task(path))
    given = signature.bind("attempt", **dict.fromkeys(RELEASED[path]))
    assert given.args == ("attempt",)
