import json
from pathlib import Path
from typing import Any

from django.db import migrations
from django.db.models import Max

# A released file never changes: a better model gets a new name and a migration of its own.
NAMES = ("porto-landmarks-1", "porto-lbc-1")


def append_built_in_models(apps: Any, editor: Any) -> None:
    """At the end of the active list, so that they grade only what nothing else could."""
    active = apps.get_model("grading", "ActiveModel").objects
    last = active.aggregate(last=Max("position"))["last"] or 0
    for position, name in enumerate(NAMES, start=last + 1):
        file = Path(__file__).parents[1] / "built_in" / f"{name}.json"
        definition = json.loads(file.read_bytes())
        version = apps.get_model("grading", "ModelVersion").objects.create(
            name=name, title=definition.pop("title"), origin="built_in", definition=definition
        )
        active.create(version=version, position=position)


class Migration(migrations.Migration):
    dependencies = [("grading", "0002_published_rule")]
    operations = [migrations.RunPython(append_built_in_models)]
