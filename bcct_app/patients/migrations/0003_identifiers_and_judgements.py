import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("patients", "0002_changes"),
    ]

    operations = [
        migrations.AddField(
            model_name="assessment",
            name="given_grade",
            field=models.CharField(
                blank=True,
                choices=[
                    ("excellent", "Excellent"),
                    ("good", "Good"),
                    ("fair", "Fair"),
                    ("poor", "Poor"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assessment",
            name="given_grade_source",
            field=models.CharField(
                blank=True,
                choices=[("panel", "Panel"), ("import", "Imported"), ("clinician", "Clinician")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assessment",
            name="given_opinion",
            field=models.CharField(
                blank=True,
                choices=[
                    ("excellent", "Excellent"),
                    ("good", "Good"),
                    ("fair", "Fair"),
                    ("poor", "Poor"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assessment",
            name="grade_overruled_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="patient",
            name="folded_identifier",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddField(
            model_name="patient",
            name="lookalike_key",
            field=models.TextField(db_index=True, default="", editable=False),
        ),
        migrations.CreateModel(
            name="FormerIdentifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("folded_identifier", models.TextField(default="", editable=False)),
                ("lookalike_key", models.TextField(db_index=True, default="", editable=False)),
                ("identifier", models.CharField(max_length=100)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_identifiers",
                        to="patients.patient",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
