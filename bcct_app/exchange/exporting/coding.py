"""The coded export: codes in place of people, and days from surgery in place of dates."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from django.db.models import Count, QuerySet

from bcct_app.clinical.eligibility import says_before_surgery, whole_months
from bcct_app.exchange.exporting.columns import NUMBER
from bcct_app.exchange.models import CodeKey
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Visit
from bcct_app.spreadsheets.columns import DATES
from bcct_app.spreadsheets.day_columns import STEMS
from bcct_app.tables import dates

# These are coded as the patient is. A small centre narrows her down as much as a surgeon does.
PREFIXES = {"operator": "O", "surgeon": "S", "centre": "C"}
FEWEST_SHARING = 5  # A label that fewer patients have could point to one of them.
_LEFT_OUT = {*DATES, "notes", "visit"}
# A year, a spreadsheet's day number, or a day, month and year in figures.
_DATE_IN_FIGURES = re.compile(r"(19|20)\d\d|\d{5}|\d\d?([ ./-])\d\d?\2\d\d")


@dataclass(frozen=True)
class Coder:
    key: CodeKey
    shared_labels: Collection[str]
    today: date

    def rows(self, code: str, rows: Sequence[Values]) -> list[FlatRecord]:
        """All of one patient's."""
        known = [row[name] for row in rows for name in DATES if name in row]
        surgery = rows[0].get("surgery_date")
        day_0 = surgery or min(known, default=None)
        hers: FlatRecord = {"patient_id": code}
        if surgery:
            hers["surgery_day"] = 0
            hers["follow_up_months"] = whole_months(surgery, self.today)
        return [self._row(row, day_0) | hers for row in rows]

    @cached_property
    def _code(self) -> Callable[[str, str], str]:
        """The same few people are named in row after row."""
        return lru_cache(self.key.code)

    def _row(self, row: Values, day_0: date | None) -> FlatRecord:
        coded = {name: value for name, value in row.items() if name not in _LEFT_OUT}
        for name, prefix in PREFIXES.items():
            if name in row:
                coded[name] = self._code(prefix, row[name])
        if NUMBER in row:
            coded["visit"] = f"visit {row[NUMBER]}"
        if row.get("visit") in self.shared_labels:
            coded["shared_label"] = row["visit"]
        for name, stem in STEMS.items():
            if day_0 and name in row:
                coded[f"{stem}_day"] = (row[name] - day_0).days
                coded[f"{stem}_month"] = whole_months(day_0, row[name])
        return coded


def shared_labels(visits: QuerySet[Visit]) -> set[str]:
    """Those of these visits' labels that a coded export may show."""
    counted = visits.exclude(label="").values("label").annotate(n=Count("patient", distinct=True))
    shared = set()
    for label, patients in counted.values_list("label", "n"):
        # Without this label, an undated visit before surgery would be graded after an import.
        is_needed = says_before_surgery(label)
        if is_needed or (patients >= FEWEST_SHARING and not _holds_date(label)):
            shared.add(label)
    return shared


def _holds_date(label: str) -> bool:
    """Part of one is enough: everyone seen at one clinic may share "Review 14 March"."""
    if dates.readings(label) or _DATE_IN_FIGURES.search(label):
        return True
    words = re.findall(r"[^\W\d_]+", label)
    names_month = any(dates.readings(f"1 {word} 2000") for word in words)
    return names_month and any(each.isdigit() for each in label)
