"""Dates for a coded export, which has only days from surgery.

Her day 0 is made up. Months differ in length, so it is chosen to give the same whole months as
the true one did: then Outcomes counts her in the same windows.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Standing, whole_months
from bcct_app.clinical.measures import SCORES
from bcct_app.exchange.standing import once_stored
from bcct_app.patients import fields
from bcct_app.patients.entries import in_chunks
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import Reading, Row
from bcct_app.spreadsheets.agreement import by_patient
from bcct_app.spreadsheets.columns import SETS, is_about_patient
from bcct_app.spreadsheets.day_columns import STEMS

MADE_UP = (
    "The file has days from surgery in place of dates, so the dates that are stored are made up. "
    "The times between them are right, but calendar years are not."
)
_WITHOUT_FOLLOW_UP = date(2000, 12, 31)
_MOST_MONTHS = 1200
_DAYS_SEARCHED = 4 * 366  # The lengths of the months repeat after four years.


def with_dates(actor: Actor, reading: Reading) -> Reading:
    if "surgery_day" not in reading.labels:
        return reading
    reading.remarks.warn(MADE_UP)
    dated: dict[int, Row] = {}  # By the identity of each row as it was.
    treatments = {}
    for chunk in in_chunks(by_patient([*reading.rows, *reading.bare_rows])):
        known = Patient.objects.visible_to(actor).filter(identifier__in=chunk)
        surgeries = dict(known.values_list("identifier", "surgery_date"))
        for identifier, rows in chunk.items():
            records = [reading.treatments.get(identifier, {}) | row.values for row in rows]
            # A second import of her counts from the same day as the first.
            start = records[0].get("surgery_date") or surgeries.get(identifier) or _day_0(records)
            records = [_dated(record, start) for record in records]
            treatments[identifier] = {n: v for n, v in records[0].items() if is_about_patient(n)}
            if all(_check(row, each, reading) for row, each in zip(rows, records, strict=True)):
                for row, record in zip(rows, records, strict=True):
                    dated[id(row)] = Row(row.number, tuple(record), tuple(record.values()))
            else:
                reading.remarks.bad_rows.update(row.number for row in rows)
    return replace(
        reading,
        rows=[dated[id(row)] for row in reading.rows if id(row) in dated],
        bare_rows=[dated[id(row)] for row in reading.bare_rows if id(row) in dated],
        treatments=treatments,
    )


def _day_0(records: Sequence[Values]) -> date:
    """The latest that fits. Where none does, the file has been edited, and its days decide."""
    latest = _latest_day_0(records)
    for back in range(_DAYS_SEARCHED):
        start = latest - timedelta(days=back)
        if all(_fits(record, start) for record in records):
            return start
    return latest


def _latest_day_0(records: Sequence[Values]) -> date:
    """With no date in the future, and her surgery as many months ago as the file says."""
    today = timezone.localdate()
    longest = max(record.get(f"{stem}_day", 0) for record in records for stem in STEMS.values())
    latest = today - timedelta(days=longest)
    months = records[0].get("follow_up_months")
    if months is None:
        return min(latest, _WITHOUT_FOLLOW_UP)
    months = min(max(months, 0), _MOST_MONTHS)
    latest = min(latest, today - timedelta(days=30 * months - 2))  # No months are shorter.
    while whole_months(latest, today) < months:
        latest -= timedelta(days=1)
    return latest


def _fits(record: Values, start: date) -> bool:
    for stem in STEMS.values():
        days, months = record.get(f"{stem}_day"), record.get(f"{stem}_month")
        if days is None or months is None:
            continue
        if whole_months(start, start + timedelta(days=days)) != months:
            return False
    stated = record.get("standing")
    if stated not in (Standing.STANDARD, Standing.EARLY):
        return True
    return once_stored(_dated(record, start), None) is stated


def _dated(record: Values, start: date) -> FlatRecord:
    dated = {name: value for name, value in record.items() if name not in SETS}
    for name, stem in {**STEMS, "surgery_date": "surgery"}.items():
        if f"{stem}_day" in record:
            dated.setdefault(name, start + timedelta(days=record[f"{stem}_day"]))
    if "shared_label" in record:
        dated["visit"] = record["shared_label"]
    # The panel is not here, and its scores are the ones that she was graded by.
    for name in SCORES:
        if f"panel_{name}" in record:
            dated[name] = record[f"panel_{name}"]
    return dated


def _check(row: Row, record: Values, reading: Reading) -> bool:
    """Whether what was worked out is possible. Otherwise the fault is noted."""
    try:
        fields.clean(fields.pick(record, (*STEMS, "surgery_date", "visit", *SCORES)), fields.LABELS)
    except ValidationError as refusal:
        for name, messages in refusal.message_dict.items():
            reading.remarks.fault(row.number, name, record[name], " ".join(messages))
        return False
    return True
