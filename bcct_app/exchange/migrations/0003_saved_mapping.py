from django.db import migrations, models


class Migration(migrations.Migration):
    """Only the names in Python change. The table and the column keep theirs."""

    dependencies = [("exchange", "0002_code_key")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Habit", "SavedMapping"),
                migrations.AlterModelTable("SavedMapping", "exchange_habit"),
                migrations.RenameField("Import", "habit", "mapping"),
                migrations.AlterField(
                    "Import",
                    "mapping",
                    models.ForeignKey(
                        "exchange.SavedMapping",
                        models.SET_NULL,
                        null=True,
                        blank=True,
                        related_name="+",
                        db_column="habit_id",
                    ),
                ),
            ]
        )
    ]
