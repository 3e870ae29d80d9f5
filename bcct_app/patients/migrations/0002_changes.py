from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("patients", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Removal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(unique=True)),
                ("kind", models.CharField(max_length=10)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("erased", "Erased"),
                            ("merged", "Merged"),
                            ("import_undone", "Import Undone"),
                        ],
                        max_length=15,
                    ),
                ),
                ("merged_into", models.UUIDField(null=True)),
                ("updated_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Stamp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("committed_by", models.DateTimeField(db_index=True, null=True)),
            ],
        ),
        migrations.AddIndex(
            model_name="prediction",
            index=models.Index(fields=["grade"], name="prediction_by_grade"),
        ),
        migrations.AddIndex(
            model_name="assessment",
            index=models.Index(
                condition=models.Q(("withdrawn_at__isnull", False)), fields=["id"], name="withdrawn"
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["date"], name="visit_by_date"),
        ),
    ]
