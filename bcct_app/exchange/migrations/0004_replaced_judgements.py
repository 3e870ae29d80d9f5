"""What an import replaced has to return if it is undone, so its assessments get a note of it."""

from importlib import import_module
from typing import Any

from django.db import migrations

earlier = import_module("bcct_app.patients.migrations.0004_fill_identifiers_and_judgements")

MADE_AN_ASSESSMENT = 1  # On a visit that was there.


def fill_replaced_judgements(apps: Any, editor: Any) -> None:
    rows = apps.get_model("exchange", "ImportedRow").objects.filter(made=MADE_AN_ASSESSMENT)
    for row in rows.select_related("assessment__visit").order_by("pk"):
        for name, columns in ("grade", earlier.GRADE), ("patient_opinion", earlier.OPINION):
            if value := row.before.get(name):
                givers = earlier.givers(apps, row.assessment.visit, name, value)
                without_note = givers.filter(pk__lt=row.assessment_id, **{columns[name]: ""})
                without_note.update(**{note: row.before[key] for key, note in columns.items()})
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("exchange", "0003_saved_mapping"), ("panels", "0002_overruled_grades")]

    operations = [migrations.RunPython(fill_replaced_judgements, migrations.RunPython.noop)]
