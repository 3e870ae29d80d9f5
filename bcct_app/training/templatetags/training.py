from django import template
from django.utils.formats import date_format
from django.utils.timezone import localtime

from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.training.models import Kind, Run
from bcct_app.training.shapes import Agreement

register = template.Library()


@register.simple_tag
def local_record(model: ModelVersion) -> str:
    """What is known of its agreement with the unit's reference grades, beyond its training."""
    # Only the runs that the model's own training patients did not flatter.
    evaluations = model.runs.filter(
        kind=Kind.EVALUATION, figures__trained_on=0, figures__seems_trained_on=False
    )
    # Every report also tests the models in use, as one. That is its own figure if it graded alone.
    as_rival = Run.objects.filter(
        figures__active__models=[model.name],
        figures__active__trained_on=0,
        figures__active__seems_trained_on=False,
    )
    run = evaluations.order_by("pk").last()
    if run and run.figures:
        return _agreement("Evaluated here", run, run.figures["model"])
    run = as_rival.order_by("pk").last()
    if run and run.figures and run.figures["active"]:
        return _agreement("Compared here with another model", run, run.figures["active"])
    if model.origin == Origin.TRAINED:
        return ""
    return "Its agreement with this unit's own reference grades is not known."


def _agreement(occasion: str, run: Run, agreement: Agreement) -> str:
    accuracy, patients = agreement["accuracy"]["value"], agreement["patients"]
    noun = "patient" if patients == 1 else "patients"
    if run.is_synthetic:
        noun = f"synthetic {noun}"
    return (
        f"{occasion} on {date_format(localtime(run.created_at))}, it agreed with "
        f"the reference grade on {accuracy:.0%} of {patients:,} {noun}."
    )
