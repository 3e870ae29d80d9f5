import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("patients", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Consent",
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
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("care", "Her care in this unit"),
                            ("review", "Review by people outside the unit"),
                        ],
                        max_length=10,
                    ),
                ),
                ("given", models.BooleanField()),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consents",
                        to="patients.patient",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("purpose__in", ["care", "review"])),
                        name="consent_purpose",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Photograph",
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
                (
                    "view",
                    models.CharField(
                        choices=[
                            ("front", "Facing, arms down"),
                            ("front_arms_up", "Facing, arms up"),
                            ("left_side", "Her left side, arms up"),
                            ("right_side", "Her right side, arms up"),
                        ],
                        max_length=20,
                    ),
                ),
                ("file", models.FileField(upload_to="photographs")),
                ("sha256", models.CharField(max_length=64)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                (
                    "visit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="photographs",
                        to="patients.visit",
                    ),
                ),
            ],
            options={
                "ordering": [
                    models.Case(
                        models.When(then=0, view="front"),
                        models.When(then=1, view="front_arms_up"),
                        models.When(then=2, view="left_side"),
                        models.When(then=3, view="right_side"),
                    ),
                    "pk",
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("view__in", ["front", "front_arms_up", "left_side", "right_side"])
                        ),
                        name="photograph_view",
                    )
                ],
            },
        ),
    ]
