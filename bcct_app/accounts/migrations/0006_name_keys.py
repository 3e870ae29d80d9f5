from collections import Counter
from typing import Any

from django.db import migrations, models

from bcct_app.accounts.names import key_for


def store_keys(apps: Any, editor: Any) -> None:
    """Rows that turn out to share a name are numbered, so that each keeps its own."""
    for model, field in (("User", "username"), ("ApiKey", "name")):
        rows = apps.get_model("accounts", model).objects
        seen: Counter[str] = Counter()
        for pk, name in rows.order_by("pk").values_list("pk", field):
            key = key_for(name)
            rows.filter(pk=pk).update(name_key=key, namesake=seen[key])
            seen[key] += 1
    # PostgreSQL alters no table while a check of its keys is waiting for the commit.
    editor.connection.check_constraints(table_names=[])


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_centres"),
    ]

    operations = [
        # A restore has dropped it already, or PostgreSQL would refuse namesakes from SQLite.
        migrations.RunSQL(
            "DROP INDEX IF EXISTS username_unique_in_any_case",
            migrations.RunSQL.noop,
            state_operations=[migrations.RemoveConstraint("user", "username_unique_in_any_case")],
        ),
        migrations.AddField("user", "name_key", models.TextField(blank=True, editable=False)),
        migrations.AddField("apikey", "name_key", models.TextField(blank=True, editable=False)),
        migrations.AddField(
            "user", "namesake", models.PositiveSmallIntegerField(default=0, editable=False)
        ),
        migrations.AddField(
            "apikey", "namesake", models.PositiveSmallIntegerField(default=0, editable=False)
        ),
        migrations.RunPython(store_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            "user", models.UniqueConstraint(fields=("name_key", "namesake"), name="user_name_once")
        ),
        migrations.AddConstraint(
            "apikey",
            models.UniqueConstraint(fields=("name_key", "namesake"), name="apikey_name_once"),
        ),
    ]
