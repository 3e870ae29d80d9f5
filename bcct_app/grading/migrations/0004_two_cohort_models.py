import json
from pathlib import Path
from typing import Any

from django.db import migrations

NAMES = (
    "two-cohort-colour-1",
    "two-cohort-outlines-1",
    "two-cohort-points-1",
    "two-cohort-lengths-1",
)


def store_models(apps: Any, editor: Any) -> None:
    """Inactive. Only a new installation starts with them: see `grading.two_cohort`."""
    for name in NAMES:
        stored = json.loads((Path(__file__).parents[1] / f"built_in/{name}.json").read_bytes())
        title = stored.pop("title")
        apps.get_model("grading", "ModelVersion").objects.create(
            name=name, title=title, origin="built_in", definition=stored
        )


class Migration(migrations.Migration):
    dependencies = [("grading", "0003_built_in_models")]
    operations = [migrations.RunPython(store_models)]
