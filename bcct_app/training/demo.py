"""The demonstration's trained model."""

from bcct_app.audit import trail
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.training import runs
from bcct_app.training.plan import Plan


def prepare(*, actor: trail.Actor) -> None:
    """Train on the invented patients, once. Whether to activate it is the visitor's choice."""
    if not ModelVersion.objects.filter(origin=Origin.TRAINED).exists():
        runs.train_here(actor=actor, plan=Plan(["lbc", "scar", "colour"]), is_synthetic=True)
