"""Spreadsheets drop leading zeros, people vary their capitals, and files outlive mends."""

from collections.abc import Sequence

from bcct_app.audit.trail import Actor
from bcct_app.patients import identifiers, lookalikes
from bcct_app.patients.entries import in_chunks
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import Row
from bcct_app.spreadsheets.agreement import by_patient
from bcct_app.spreadsheets.results import Remarks

_FORMER = (
    "This would be a new patient, but a record with this identifier has been renamed or merged "
    "into another. If it is hers, use her present identifier."
)
_ALIKE = (
    "This would be a new patient, but another's identifier differs only in capitals, accents, "
    "spaces, punctuation or leading zeros. Check that they are two women."
)


def warn_of_lookalikes(actor: Actor, rows: Sequence[Row], remarks: Remarks) -> None:
    """Of each new identifier that may mean a stored patient, or one earlier in the file."""
    keys_in_file = set()
    for chunk in in_chunks(by_patient(rows)):
        stored = Patient.objects.visible_to(actor).filter(identifier__in=chunk)
        known = set(stored.values_list("identifier", flat=True))
        namesakes = lookalikes.namesakes(actor, chunk.keys() - known)
        for identifier, (first_row, *_) in chunk.items():
            if identifier in known:
                continue
            key, namesake = identifiers.lookalike_key(identifier), namesakes.get(identifier)
            if namesake and namesake.former:
                remarks.warn(_FORMER, first_row.number)
            elif namesake or key in keys_in_file:
                remarks.warn(_ALIKE, first_row.number)
            keys_in_file.add(key)
