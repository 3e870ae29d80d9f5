"""Setting one assessment of a file beside what is stored."""

from bcct_app.exchange.twins import Twin
from bcct_app.patients import fields
from bcct_app.patients.entries import Entry, Stored
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Source, Visit
from bcct_app.spreadsheets import points


def entry_for(values: Values, source: Source, stored: Stored, twin: Twin | None) -> Entry:
    """`twin` is the assessment that these values correct, if it has yet to be moved."""
    as_stored = {**values, **twin.before} if twin else dict(values)
    if "landmarks" in values and _has_same_points(stored.live(as_stored), values):
        del as_stored["landmarks"]  # The stored marking also knows its photograph.
    entry = stored.compare(as_stored, source)
    if twin:
        entry.values |= twin.after
        entry.changes |= fields.differing(twin.after, twin.before)
        _compare_with_visit(entry, stored.visits.get(entry.visit_key))
    entry.check_dates()
    return entry


def adds_nothing(entry: Entry) -> bool:
    """An export has a row with no operator or findings for a visit that has no assessment."""
    if entry.changes or not entry.visit:
        return False
    return bool(entry.assessment) or entry.values.keys().isdisjoint(("operator", *fields.FINDINGS))


def _compare_with_visit(entry: Entry, joined: Visit | None) -> None:
    """A twin that joins a stored visit would replace what that one holds."""
    if joined is None or joined == entry.visit:
        return
    held = {name: getattr(joined, name) for name in fields.JUDGEMENTS} | (joined.variables or {})
    held = fields.filled(held)
    entry.stored |= held
    entry.changes |= fields.differing(fields.pick(entry.values, held), held)


def _has_same_points(assessment: Assessment | None, values: Values) -> bool:
    if assessment is None or not assessment.landmarks:
        return False
    return points.as_columns(assessment.landmarks) == points.as_columns(values["landmarks"])
