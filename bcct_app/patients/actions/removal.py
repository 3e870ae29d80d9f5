"""Removing the records that an import created, when it is undone."""

from collections import defaultdict
from collections.abc import Collection

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core.rows import PLAIN, Rows
from bcct_app.patients.actions import judgements
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Assessment, Patient, Removal, Visit
from bcct_app.patients.sync import note_removal


@transaction.atomic
def remove_imported(
    *,
    actor: trail.Actor,
    assessments: Collection[Assessment],
    visits: set[Visit],
    patients: set[Patient],
    reason: str,
    rows: Rows = PLAIN,
) -> None:
    """The caller holds the patients' locks, and knows that nothing else rests on these records."""
    # Erasure could no longer find a patient who is gone, so her values leave the trail now.
    trail.forget([patient.public_id for patient in patients])
    write = Write(actor, reason, rows=rows)
    for each in assessments:
        patient = each.visit.patient
        write.audit(
            "assessment.removed", each, patient, reason="" if patient in patients else reason
        )
    for patient in patients:
        write.audit("patient.removed", patient, patient, reason="")
    _take_judgements(write, [each for each in assessments if each.visit not in visits])
    note_removal([*assessments, *patients], Removal.Cause.IMPORT_UNDONE)
    for model, removed in (Assessment, assessments), (Visit, visits), (Patient, patients):
        model.objects.unscoped().filter(pk__in=[each.pk for each in removed]).delete()
    write.save()


def _take_judgements(write: Write, leaving: list[Assessment]) -> None:
    """From the visits that stay."""
    keys = {each.pk for each in leaving}
    visits = Visit.objects.unscoped().select_related("patient")
    by_key = visits.in_bulk({each.visit_id for each in leaving})
    on_visit = defaultdict(list)
    for each in Assessment.objects.unscoped().live().filter(visit__in=by_key):
        each.visit = by_key[each.visit_id]
        on_visit[each.visit_id].append(each)
    for assessments in on_visit.values():
        staying = [each for each in assessments if each.pk not in keys]
        for each in assessments:
            if each.pk in keys:
                judgements.take_away(write, each, staying)
