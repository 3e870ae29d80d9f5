from typing import Any

from django.db import migrations


def create_roles(apps: Any, editor: Any) -> None:
    for name in ("clinician", "rater", "data_manager", "administrator"):
        apps.get_model("auth", "Group").objects.get_or_create(name=name)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]
    operations = [migrations.RunPython(create_roles, migrations.RunPython.noop)]
