from typing import Any

from django.db import migrations

from bcct_app.core.triggers import forbid

# Cardoso, Pinto da Costa and Cardoso, Neural Networks 18 (2005), section 4.2.
PUBLISHED_RULE = {
    "format": 1,
    "kind": "osvm",
    "features": [
        {"name": "lbc", "unit": "cm"},
        {"name": "scar", "unit": ""},
        {"name": "colour", "unit": ""},
    ],
    "parameters": {"C": 10, "h": 100},
    "rule": {
        "weights": [0.33, 1.0, 0.31],
        "thresholds": [1.38, 2.52, 3.92],
        "grades": ["excellent", "good", "fair", "poor"],
        "margin": 1.0,
    },
    "summary": {},
}


def activate_published_rule(apps: Any, editor: Any) -> None:
    version = apps.get_model("grading", "ModelVersion").objects.create(
        name="published-rule",
        title="Published rule (Cardoso et al., 2005)",
        origin="published",
        definition=PUBLISHED_RULE,
    )
    apps.get_model("grading", "ActiveModel").objects.create(version=version, position=1)


class Migration(migrations.Migration):
    dependencies = [("grading", "0001_initial")]
    operations = [
        migrations.RunPython(activate_published_rule),
        forbid("grading_modelversion", "UPDATE", "DELETE"),
    ]
