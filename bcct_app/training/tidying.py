"""What a training leaves when it fails or is cancelled."""

from bcct_app.jobs.models import UNFINISHED, Job
from bcct_app.training.models import Fold


def discard_unwanted_folds() -> None:
    runs = set(Fold.objects.values_list("run", flat=True))
    for job in Job.objects.filter(state__in=UNFINISHED):
        runs.discard(job.arguments.get("run_id"))
    if runs:  # Deleting nothing would still wait for SQLite's write lock.
        Fold.objects.filter(run__in=runs).delete()
