"""What imports keep of a variable, when it is deleted with its values."""

from bcct_app.exchange.models import ImportedRow, SavedMapping, Upload


def forget_copies(name: str) -> None:
    Upload.objects.all().delete()  # No search could show that a file does not hold them.
    SavedMapping.objects.filter(columns__icontains=name).delete()
    rows = list(ImportedRow.objects.unscoped().filter(before__has_key=name))
    for row in rows:
        del row.before[name]
    ImportedRow.objects.bulk_update(rows, ["before"], batch_size=200)
