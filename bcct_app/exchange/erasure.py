"""What erasing a patient takes from the notes of imports, where no key to her reaches."""

from bcct_app.audit import trail
from bcct_app.exchange.models import Import, ImportedPatient, ImportedRow
from bcct_app.patients import identifiers
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient


def forget_former_values(patient: Patient) -> None:
    """An assessment that has since moved to another patient still has a note of hers."""
    once_hers = trail.naming(ids_in_trail(patient)).values("subject")
    ImportedRow.objects.unscoped().filter(assessment__public_id__in=once_hers).update(before={})


def forget_file_names(patient: Patient) -> None:
    """Those that hold an identifier of hers, and those of files that were about her alone."""
    formers = patient.former_identifiers.values_list("folded_identifier", flat=True)
    known_as = [patient.folded_identifier, *formers]
    rows = ImportedRow.objects.unscoped().filter(assessment__visit__patient=patient)
    rosters = ImportedPatient.objects.unscoped().filter(patient=patient)
    hers = {*rows.values_list("run", flat=True), *rosters.values_list("run", flat=True)}
    for run in Import.objects.exclude(file_name=""):
        names_her = any(each in identifiers.folded(run.file_name) for each in known_as)
        if names_her or (run.pk in hers and is_about_one_patient(run)):
            Import.objects.filter(pk=run.pk).update(file_name="")


def is_about_one_patient(run: Import) -> bool:
    """Such a file may well be called by her name."""
    assessed = run.rows.values_list("assessment__visit__patient", flat=True).distinct()
    return len({*assessed[:2], *run.patients.values_list("patient", flat=True)[:2]}) <= 1
