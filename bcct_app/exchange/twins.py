"""Noticing a row that is a stored assessment with its date, label or operator corrected."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients import fields
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.entries import Stored
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Assessment
from bcct_app.spreadsheets.agreement import identity

# The assessments in a file of each patient, with the rows that give each.
Incoming = Mapping[str, Sequence[tuple[list[int], FlatRecord]]]

OCCASION = ("assessed_on", "visit", "operator")  # What a twin may differ in.
_NEAR_DAYS = 45
_MOST_PAIRS = 10_000  # Far more than one real patient has.
_UNLIKE, _ALIKE, _SAME_MEASURES = range(3)


class Twin(NamedTuple):
    row: int
    assessment: Assessment
    before: FlatRecord  # The stored identity.
    in_file: FlatRecord

    @property
    def after(self) -> FlatRecord:
        """An empty cell erases nothing."""
        return self.before | self.in_file


class Matching(NamedTuple):
    twins: dict[Hashable, Twin]  # By the identity in the file.
    # Where the file seems to be a new edition, the stored assessments that it has no row for.
    dropped: list[Assessment]


def match(incoming: Incoming, stored: Stored) -> Matching:
    """A twin is a new row and an assessment that no row names, each the other's one best match."""
    unstored, unnamed, repeated, known = {}, {}, 0, 0
    for identifier in stored.patients:
        named = [stored.live(values) for _, values in incoming[identifier]]
        in_file = set(named)
        unnamed[identifier] = [each for each in stored.live_of(identifier) if each not in in_file]
        unstored[identifier] = [
            (numbers[0], values)
            for (numbers, values), assessment in zip(incoming[identifier], named, strict=True)
            if assessment is None and not stored.withdrawn(values)
        ]
        known += len(named)
        repeated += len(named) - named.count(None)
    is_new_edition = 2 * repeated >= known

    twins: dict[Hashable, Twin] = {}
    for identifier, rows in unstored.items():
        if 0 < len(rows) * len(unnamed[identifier]) <= _MOST_PAIRS:
            twins |= _pair(rows, unnamed[identifier], stored, is_new_edition)
    paired = {twin.assessment for twin in twins.values()}
    dropped = [each for hers in unnamed.values() for each in hers if each not in paired]
    return Matching(twins, dropped if is_new_edition else [])


def move(actor: Actor, assessment: Assessment, to: Values, reason: str) -> None:
    """Correct its date, label and operator, as a person would on its page."""
    assessment.refresh_from_db()
    correct_assessment(
        actor=actor,
        assessment=assessment,
        revision=assessment.revision,
        values=fields.pick(to, OCCASION),
        reason=reason,
    )


def _pair(
    rows: Sequence[tuple[int, FlatRecord]],
    assessments: Sequence[Assessment],
    stored: Stored,
    is_new_edition: bool,
) -> dict[Hashable, Twin]:
    by_likeness: dict[int, list[tuple[Hashable, Twin]]] = defaultdict(list)
    for assessment in assessments:
        held = fields.assessment_values(assessment)
        before = fields.pick(held, fields.IDENTITY)
        for number, values in rows:
            twin = Twin(number, assessment, before, fields.pick(values, fields.IDENTITY))
            if stored.live(twin.after) in (None, assessment):
                likeness = _likeness(values, held, is_new_edition)
                by_likeness[likeness].append((identity(values), twin))

    twins: dict[Hashable, Twin] = {}
    for likeness in (_SAME_MEASURES, _ALIKE):
        taken = {twin.assessment for twin in twins.values()}
        pairs = [
            (key, twin)
            for key, twin in by_likeness[likeness]
            if key not in twins and twin.assessment not in taken
        ]
        keys = Counter(key for key, _ in pairs)
        claims = Counter(twin.assessment for _, twin in pairs)
        twins |= {key: twin for key, twin in pairs if keys[key] == claims[twin.assessment] == 1}
    return twins


def _likeness(values: Values, held: Values, is_new_edition: bool) -> int:
    day, label = values.get("assessed_on"), values.get("visit", "")
    if label and held["visit"] and label != held["visit"] and day != held["assessed_on"]:
        return _UNLIKE
    measures = fields.pick(values, MEASURES)
    could_not_be_chance = len(measures) > 1 and measures.keys() - SCORES
    if could_not_be_chance and not fields.differing(measures, held):
        return _SAME_MEASURES
    if (day, label) == (held["assessed_on"], held["visit"]):
        return _ALIKE  # Only the operator differs.
    if values.get("operator", "") != held["operator"] and not is_new_edition:
        return _UNLIKE
    if label and held["visit"]:
        is_one_visit = label == held["visit"] or day is not None
    else:
        is_one_visit = is_new_edition or _may_be_one_day(day, held["assessed_on"])
    return _ALIKE if is_one_visit else _UNLIKE


def _may_be_one_day(one: date | None, other: date | None) -> bool:
    """They are near, or the month is mistyped or swapped. A year on is the next yearly visit."""
    if one is None or other is None:
        return False
    is_swapped = (one.year, one.month, one.day) == (other.year, other.day, other.month)
    is_one_slip = (one.year, one.day) == (other.year, other.day)
    return abs((one - other).days) <= _NEAR_DAYS or is_swapped or is_one_slip
