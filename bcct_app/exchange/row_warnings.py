"""Warnings about a row that will be stored, in the light of her record."""

from collections.abc import Iterator

from bcct_app.clinical.measures import RATIOS
from bcct_app.exchange.standing import once_stored
from bcct_app.patients import lookalikes
from bcct_app.patients.entries import Entry, Stored
from bcct_app.patients.presenters import UNUSED_GRADE
from bcct_app.spreadsheets.columns import TARGETS

_SECOND_VISIT = (
    "She already has a visit on this date, under another label or none, so this would be a second "
    "one. To add to that visit, give its label."
)
_UNDATED_TWIN = (
    "She already has a visit with this label, and only one of the two has a date, so this would be "
    "a second one. To add to that visit, give the date that it has, or none if it has none."
)
_RATIO_KEPT = (
    "This changes {length} but gives the old {ratio}, which may be what decides the grade. "
    "Check both."
)


def warnings_about(entry: Entry, stored: Stored) -> Iterator[str]:
    identifier, day, label = entry.visit_key
    if entry.patient and not entry.visit:
        for similar in lookalikes.similar_visits(stored.visits_of[identifier], day, label):
            yield _SECOND_VISIT if day and similar.date else _UNDATED_TWIN
            break
    if "grade" in entry.values and not once_stored(entry.values, entry.patient).is_graded:
        yield UNUSED_GRADE
    if not entry.assessment or "landmarks" in entry.values:  # Points give every ratio afresh.
        return
    for length, ratio in RATIOS.items():
        is_kept = ratio not in entry.changes and entry.stored[ratio] is not None
        if length in entry.changes and entry.stored[length] is not None and is_kept:
            yield _RATIO_KEPT.format(length=TARGETS[length], ratio=TARGETS[ratio])
