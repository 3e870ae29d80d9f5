"""A first pattern for a folder's names. The page shows what it makes of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bcct_app.folders import words

USUAL = "{patient_id}_{visit}"
_LOOKED_AT = 300
_DEEPEST = 3
_LONGEST_FIELD = 3  # In pieces, as a date has.


@dataclass
class _Run:
    """Neighbouring pieces of a name that make one field."""

    field: str
    text: str


@dataclass
class _Level:
    """A folder's name, or the file's own."""

    separator: str
    runs: list[_Run]

    def __str__(self) -> str:
        return self.separator.join(f"{{{run.field or 'ignore'}}}" for run in self.runs)


def guess(paths: Sequence[str]) -> str:
    sample = paths[:: len(paths) // _LOOKED_AT + 1]
    votes = Counter(_pattern_of(path) for path in sample if words.is_picture(path))
    del votes[""]
    return votes.most_common(1)[0][0] if votes else USUAL


def _pattern_of(path: str) -> str:
    name = words.without_copy_marks(words.without_ending(words.tidy(path)))
    levels = [_level(part) for part in name.split("/")[-_DEEPEST:]]
    unknown = [(level, run) for level in levels for run in level.runs if not run.field]
    if not unknown:
        return ""
    level, hers = max(unknown, key=lambda each: _likeness_to_an_identifier(*each))
    hers.field = "patient_id"
    if not any(run.field in ("visit", "assessed_on") for each in levels for run in each.runs):
        if "_" in hers.text:
            level.runs.insert(level.runs.index(hers) + 1, _Run("visit", ""))
        elif later := unknown[unknown.index((level, hers)) + 1 :]:
            later[0][1].field = "visit"
    while not any(run.field for run in levels[0].runs):
        del levels[0]
    return "/".join(map(str, levels))


def _likeness_to_an_identifier(level: _Level, run: _Run) -> tuple[bool, ...]:
    """As against a centre's folder, a year's, or her name."""
    has_digit = any(letter.isdigit() for letter in run.text)
    return has_digit, len(level.runs) > 1, has_digit and not run.text.isdigit()


def _level(part: str) -> _Level:
    """With the fields that can be told by their look. The rest have none yet."""
    if field := _field_of(part):
        return _Level("", [_Run(field, part)])
    if words.is_cameras(re.sub(r"[\W\d_]", "", part)):
        return _Level("", [_Run("ignore", part)])
    separator = next((each for each in ("_", " - ", " ", "-") if each in part), "_")
    first, *pieces = part.split(separator)
    runs: list[_Run] = []
    # From the end, so that 7_year_1 is of year 1.
    while pieces:
        run = _last_run(pieces, separator)
        del pieces[-len(run.text.split(separator)) :]
        runs.insert(0, run)
    # At the start, such as 20240314, M12 or L is her identifier, and no date, month or side.
    runs.insert(0, _Run("" if re.fullmatch(r".\d*", first) else _field_of(first), first))
    return _Level(separator, _joined(runs, separator))


def _last_run(pieces: list[str], separator: str) -> _Run:
    for count in range(_LONGEST_FIELD, 0, -1):
        text = separator.join(pieces[-count:])
        if field := _field_of(text):
            return _Run(field, text)
    return _Run("", pieces[-1])


def _joined(runs: list[_Run], separator: str) -> list[_Run]:
    joined = runs[:1]
    for run in runs[1:]:
        if run.field or joined[-1].field:
            joined.append(run)
        else:
            joined[-1].text += separator + run.text
    return joined


def _field_of(text: str) -> str:
    if words.is_time(text):
        return "visit"
    if words.view(text):
        return "view"
    if len(text) > 7 and words.days(text):
        return "assessed_on"
    return ""
