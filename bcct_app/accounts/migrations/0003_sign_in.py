from typing import Any

import django.utils.timezone
from django.core.management import call_command
from django.db import migrations, models


def create_cache_table(apps: Any, editor: Any) -> None:
    call_command("createcachetable", "bcct_cache", database=editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_roles"),
    ]

    operations = [
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("account", models.CharField(db_index=True, max_length=36)),
                (
                    "secret",
                    models.CharField(
                        choices=[("password", "Password"), ("code", "Code")], max_length=10
                    ),
                ),
                ("address", models.CharField(max_length=100)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AlterModelOptions(
            name="invitation",
            options={"verbose_name": "unused link"},
        ),
        migrations.AddField(
            model_name="invitation",
            name="created_by",
            field=models.CharField(default="", max_length=200),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="user",
            name="session_epoch",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.RunPython(create_cache_table, migrations.RunPython.noop),
    ]
