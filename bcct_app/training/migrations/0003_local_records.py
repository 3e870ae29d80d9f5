from collections.abc import Iterator
from typing import Any

from django.db import migrations

WEAKEST_FIRST = ["flattered", "compared", "evaluated"]


def records_from_reports(apps: Any, editor: Any) -> None:
    """For each model, the latest of the strongest evidence that the stored reports hold."""
    models = apps.get_model("grading", "ModelVersion").objects.in_bulk(field_name="name")
    runs = apps.get_model("training", "Run").objects.filter(figures__isnull=False).order_by("pk")
    evidence = [(run, *each) for run in runs for each in _evidence(run)]
    evidence.sort(key=lambda each: WEAKEST_FIRST.index(each[2]))
    for run, name, basis, agreement in evidence:
        if basis == "flattered" and models[name].origin == "trained":
            continue
        apps.get_model("grading", "LocalRecord").objects.update_or_create(
            version=models[name],
            defaults={
                "basis": basis,
                "patients": agreement["patients"],
                "accuracy": agreement["accuracy"]["value"],
                "is_synthetic": run.is_synthetic,
                "measured_at": run.created_at,
            },
        )


def _evidence(run: Any) -> Iterator[tuple[str, str, Any]]:
    def basis(figures: Any, otherwise: str) -> str:
        return "flattered" if figures["trained_on"] or figures["seems_trained_on"] else otherwise

    rival = run.figures["active"]
    if rival and len(rival["models"]) == 1:
        yield rival["models"][0], basis(rival, "compared"), rival
    if run.kind == "evaluation":
        yield run.model.name, basis(run.figures, "evaluated"), run.figures["model"]


class Migration(migrations.Migration):
    dependencies = [("training", "0002_four_grade_and_adapt"), ("grading", "0005_local_record")]
    operations = [migrations.RunPython(records_from_reports, migrations.RunPython.noop)]
