import django.db.models.deletion
from django.db import migrations, models

from bcct_app.core.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="Number",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Inclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("block", models.PositiveIntegerField()),
                ("bits", models.BigIntegerField()),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inclusions",
                        to="audit.event",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["block", "event", "bits"], name="inclusion_block")
                ],
            },
        ),
        forbid("audit_number", "UPDATE", "DELETE"),
        forbid("audit_inclusion", "UPDATE", "DELETE"),
    ]
