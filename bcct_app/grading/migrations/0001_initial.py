import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("name", models.SlugField(max_length=80, unique=True)),
                ("title", models.CharField(max_length=200)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("published", "Published"),
                            ("built_in", "Built in"),
                            ("trained", "Trained here"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                ("definition", models.JSONField()),
                ("created_by", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "verbose_name": "model",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("origin__in", ["published", "built_in", "trained", "imported"])
                        ),
                        name="model_origin",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ActiveModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(unique=True)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="activation",
                        to="grading.modelversion",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
    ]
