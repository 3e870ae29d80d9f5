import secrets
from typing import Any

from django.db import migrations, models


def create_key(apps: Any, editor: Any) -> None:
    apps.get_model("exchange", "CodeKey").objects.create()


class Migration(migrations.Migration):
    dependencies = [("exchange", "0001_initial")]
    operations = [
        migrations.CreateModel(
            name="CodeKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret", models.CharField(default=secrets.token_hex, max_length=64)),
            ],
        ),
        migrations.RunPython(create_key, migrations.RunPython.noop),
    ]
