import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="GroupRule",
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
                    "group",
                    models.CharField(
                        error_messages={
                            "unique": "That group is listed already. Change it in the list."
                        },
                        max_length=500,
                        unique=True,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("clinician", "Clinician"),
                            ("rater", "Rater"),
                            ("data_manager", "Data manager"),
                            ("administrator", "Administrator"),
                        ],
                        max_length=20,
                    ),
                ),
                ("centres", models.JSONField(blank=True, default=list)),
                ("every_centre", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name": "sign-on group",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "role__in",
                                ["", "clinician", "rater", "data_manager", "administrator"],
                            )
                        ),
                        name="group_rule_role",
                    )
                ],
            },
        ),
    ]
