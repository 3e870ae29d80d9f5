from django import template
from django.utils.formats import date_format
from django.utils.timezone import localtime

from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.training.models import Kind, Run

register = template.Library()


@register.simple_tag
def local_record(model: ModelVersion) -> str:
    """What is known of its agreement with the unit's reference grades, beyond its training."""
    if run := _latest_evaluation(model):
        assert run.figures
        accuracy, patients = run.figures["model"]["accuracy"]["value"], run.figures["patients"]
        return (
            f"Evaluated here on {date_format(localtime(run.created_at))}, it agreed with "
            f"the reference grade on {accuracy:.0%} of {patients:,} "
            f"{'synthetic ' * run.is_synthetic}patient{'s' * (patients != 1)}."
        )
    if model.origin == Origin.TRAINED:
        return ""
    return "Its agreement with this unit's own reference grades is not known."


def _latest_evaluation(model: ModelVersion) -> Run | None:
    """The latest one that the model's own training patients did not flatter."""
    evaluations = model.runs.filter(
        kind=Kind.EVALUATION, figures__trained_on=0, figures__seems_trained_on=False
    )
    return evaluations.order_by("pk").last()
