"""Keeping, for each model, the best evidence on its agreement with this unit's grades."""

from django.db import transaction
from django.utils import timezone

from bcct_app.grading.models import LocalRecord, ModelVersion, Origin
from bcct_app.training.models import Run
from bcct_app.training.shapes import ActiveFigures, Agreement, is_flattered

Basis = LocalRecord.Basis


def note_rival(run: Run, figures: ActiveFigures | None) -> None:
    """The figures of a list are a model's own only if it graded alone."""
    if figures and len(figures["models"]) == 1:
        model = ModelVersion.objects.get(name=figures["models"][0])
        _note(run, model, figures, Basis.FLATTERED if is_flattered(figures) else Basis.COMPARED)


def note_evaluation(run: Run) -> None:
    assert run.model
    assert run.figures
    basis = Basis.FLATTERED if is_flattered(run.figures) else Basis.EVALUATED
    _note(run, run.model, run.figures["model"], basis)


@transaction.atomic
def _note(run: Run, model: ModelVersion, agreement: Agreement, basis: Basis) -> None:
    if basis == Basis.FLATTERED and model.origin == Origin.TRAINED:
        return  # Its own report says more.
    found = {
        "basis": basis,
        "patients": agreement["patients"],
        "accuracy": agreement["accuracy"]["value"],
        "is_synthetic": run.is_synthetic,
        "measured_at": timezone.now(),
    }
    records = LocalRecord.objects.select_for_update()
    record, is_new = records.get_or_create(version=model, defaults=found)
    if not is_new and Basis.values.index(basis) >= Basis.values.index(record.basis):
        records.filter(pk=record.pk).update(**found)
