"""The built-in models that were fitted to two cohorts, and their place in the active list."""

from collections.abc import Sequence
from typing import Any

from django.apps.registry import Apps
from django.db import transaction
from django.db.migrations import Migration

# Richest first, since the first that fits a case grades it.
NAMES = (
    "two-cohort-colour-1",
    "two-cohort-outlines-1",
    "two-cohort-points-1",
    "two-cohort-lengths-1",
)
# The earlier models' weighted kappas on the second cohort. Their own files can never change.
PORTO_MODELS_RETESTED = {"porto-landmarks-1": 0.43, "porto-lbc-1": 0.40}
PORTO_NAMES = tuple(PORTO_MODELS_RETESTED)


def added_to(active: Sequence[str]) -> list[str]:
    """Before the Porto models, which then grade only what these cannot."""
    place = next((n for n, name in enumerate(active) if name in PORTO_NAMES), len(active))
    return [*active[:place], *NAMES, *active[place:]]


def activate_in_a_new_installation(
    *, apps: Apps | None = None, plan: Sequence[tuple[Migration, bool]] = (), **_: Any
) -> None:
    """Runs after migrations. An upgrade or a restore must change no list."""
    applied = {step.name for step, undone in plan if step.app_label == "grading" and not undone}
    if apps is None or not applied >= {"0001_initial", "0004_two_cohort_models"}:
        return
    places = apps.get_model("grading", "ActiveModel").objects
    versions = apps.get_model("grading", "ModelVersion").objects.in_bulk(field_name="name")
    names = added_to(list(places.values_list("version__name", flat=True)))
    with transaction.atomic():
        places.all().delete()
        for position, name in enumerate(names, start=1):
            places.create(version=versions[name], position=position)
