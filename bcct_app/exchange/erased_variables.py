"""What imports keep of a variable, when it is deleted with its values."""

from bcct_app.exchange.models import ImportedPatient, ImportedRow, SavedMapping, Upload


def forget_copies(name: str) -> None:
    Upload.objects.all().delete()  # No search could show that a file does not hold them.
    for mapping in SavedMapping.objects.all():
        # It may give the variable's categories as the meanings of a file's values.
        if name in (choice.partition("@")[0] for choice in mapping.columns.values()):
            mapping.delete()
    for model in (ImportedRow, ImportedPatient):
        for note in model.objects.unscoped().filter(before__has_key=name):
            del note.before[name]
            note.save(update_fields=["before"])
