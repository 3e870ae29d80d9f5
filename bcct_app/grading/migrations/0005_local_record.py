import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0004_two_cohort_models"),
    ]

    operations = [
        migrations.CreateModel(
            name="LocalRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("flattered", "Tested here with its own training patients"),
                            ("compared", "Compared here with another model"),
                            ("evaluated", "Evaluated here"),
                        ],
                        max_length=10,
                    ),
                ),
                ("patients", models.PositiveIntegerField()),
                ("accuracy", models.FloatField()),
                ("is_synthetic", models.BooleanField()),
                ("measured_at", models.DateTimeField()),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="local_record",
                        to="grading.modelversion",
                    ),
                ),
            ],
        ),
    ]
