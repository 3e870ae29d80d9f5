"""Works out, for what release 1.0.0 stored, what it had kept only in the audit trail."""

from typing import Any

from django.db import migrations
from django.db.models import Count, Exists, OuterRef, Subquery

from bcct_app.patients import identifiers

# A visit's column for each judgement and its source, and the assessment's note of it.
GRADE = {"grade": "given_grade", "grade_source": "given_grade_source"}
OPINION = {"patient_opinion": "given_opinion"}


def fill_identifiers(apps: Any, editor: Any) -> None:
    Patient, Former = (apps.get_model("patients", name) for name in ("Patient", "FormerIdentifier"))
    patients = list(Patient.objects.only("identifier", "public_id", "merged_ids"))
    by_id: dict[str, Any] = {}
    for patient in patients:
        vars(patient).update(identifiers.columns(patient.identifier))
        by_id |= dict.fromkeys([str(patient.public_id), *patient.merged_ids], patient)
    Patient.objects.bulk_update(patients, ["folded_identifier", "lookalike_key"], batch_size=100)

    mends = apps.get_model("audit", "Detail").objects.filter(
        event__action__in=("patient.corrected", "patient.merged"), before__has_key="patient_id"
    )
    for public_id, before in mends.order_by("pk").values_list("event__patient", "before"):
        patient, former = by_id.get(str(public_id)), before["patient_id"]
        if patient and former != patient.identifier:
            Former.objects.get_or_create(patient=patient, **identifiers.columns(former))


def fill_judgements(apps: Any, editor: Any) -> None:
    Visit, Assessment = (apps.get_model("patients", name) for name in ("Visit", "Assessment"))
    counted = Visit.objects.annotate(count=Count("assessments"))
    its_visit = Visit.objects.filter(pk=OuterRef("visit"))
    Assessment.objects.filter(visit__in=counted.filter(count=1).values("pk")).update(
        **{note: Subquery(its_visit.values(column)) for column, note in (GRADE | OPINION).items()}
    )
    for visit in counted.filter(count__gt=1).exclude(grade="", patient_opinion="").iterator():
        for name, columns in ("grade", GRADE), ("patient_opinion", OPINION):
            if value := getattr(visit, name):
                notes = {note: getattr(visit, column) for column, note in columns.items()}
                givers(apps, visit, name, value).update(**notes)

    # With every assessment withdrawn, what came with them is theirs alone until one is reinstated.
    own = Assessment.objects.filter(visit=OuterRef("pk"))
    withdrawn = Visit.objects.filter(Exists(own), ~Exists(own.filter(withdrawn_at=None)))
    withdrawn.update(patient_opinion="")
    withdrawn.exclude(grade_source="panel").update(grade="", grade_source="")
    # PostgreSQL alters no table while checks of its keys wait, and a restore is one transaction.
    editor.connection.check_constraints()


def givers(apps: Any, visit: Any, name: str, value: str) -> Any:
    """The assessments that the trail shows to have given this value, or else all of them.

    A value that only a withdrawn one gave stays with the live ones, as 1.0.0 said that it would.
    """
    candidates = list(visit.assessments.filter(withdrawn_at=None)) or list(visit.assessments.all())
    details = apps.get_model("audit", "Detail").objects.filter(
        event__subject__in=[each.public_id for each in candidates],
        **{f"after__{name}": value},
    )
    known = set(details.values_list("event__subject", flat=True))
    found = [each for each in candidates if each.public_id in known]
    return visit.assessments.filter(pk__in=[each.pk for each in found or candidates])


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_append_only"), ("patients", "0003_identifiers_and_judgements")]

    operations = [
        migrations.RunPython(fill_identifiers, migrations.RunPython.noop),
        migrations.RunPython(fill_judgements, migrations.RunPython.noop),
    ]
