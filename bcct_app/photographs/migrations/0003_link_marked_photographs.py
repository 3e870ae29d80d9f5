from typing import Any

from django.db import migrations


def link(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    photographs = apps.get_model("photographs", "Photograph").objects.using(database)
    keys = {str(public_id): pk for public_id, pk in photographs.values_list("public_id", "pk")}
    assessments = apps.get_model("patients", "Assessment").objects.using(database)
    marked = assessments.filter(landmarks__has_key="photograph").values_list("pk", "landmarks")
    model = apps.get_model("photographs", "MarkedPhotograph")
    model.objects.using(database).bulk_create(
        model(assessment_id=pk, photograph_id=keys[marking["photograph"]])
        for pk, marking in marked
        if marking["photograph"] in keys
    )


class Migration(migrations.Migration):
    dependencies = [("photographs", "0002_proposals")]

    operations = [migrations.RunPython(link, migrations.RunPython.noop)]
