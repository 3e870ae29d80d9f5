"""Whether the stored grades have caught up with the active list."""

from bcct_app.jobs.models import Job, State

# Stored jobs name this task, so it cannot move.
TASK = "bcct_app.training.activation.rescore"


def unfinished() -> Job | None:
    """The latest regrading, unless it got to the end."""
    job = Job.objects.filter(task=TASK).order_by("-pk").first()
    return job if job and job.state != State.SUCCEEDED else None


def notice() -> str:
    """For whatever shows stored grades. Empty once they have caught up."""
    job = unfinished()
    if job is None:
        return ""
    stale = "so some may still show an earlier model's grade."
    if job.is_finished:
        return (
            f"Grading the stored assessments again did not finish, {stale} "
            "A data manager can finish it on the Models page."
        )
    return f"The stored assessments are being graded again, {stale}"
