"""A pattern such as `{patient_id}_{visit}`, and every way in which a name fits it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.core.exceptions import ValidationError

from bcct_app.folders import words

FIELDS = ("patient_id", "visit", "assessed_on", "view", "ignore")
MOST_FIELDS = 12
MOST_FITS = 200
LONGEST = 300
TOO_MANY_WAYS = "Its name fits the pattern in too many ways. Give the pattern more of its parts."

_FIELD = re.compile(r"\{([^{}]*)\}")
_WORD = re.compile("[a-z]{3}", re.I)


class Fit(NamedTuple):
    values: dict[str, str]
    # The pattern that picks out this fit, by repeating each field that holds a separator.
    spelt_out: str


class Pattern:
    """It is matched against the end of a file's path, without the file's ending."""

    def __init__(self, text: str) -> None:
        self.text = words.without_ending(words.tidy(text).replace("\\", "/"))
        parts = _FIELD.split(self.text)
        self.literals, self.fields = parts[::2], parts[1::2]
        self._check()
        self._depth = self.text.count("/") + 1
        between = sorted(set(self.literals[1:-1]), key=lambda each: (-len(each), each))
        self._separator = re.compile(f"({'|'.join(map(re.escape, between or ['/']))})", re.I)

    def unread_folder(self, path: str) -> str:
        return "/".join(path.split("/")[: -self._depth])

    def fits(self, path: str) -> list[Fit]:
        """Each different reading of the name. A known view takes all its words: left_arms_up."""
        name = "/".join(words.without_ending(path).split("/")[-self._depth :])
        if "(" not in self.text:
            name = words.without_copy_marks(name)
        start = re.match(re.escape(self.literals[0]), name, re.I)
        if start is None:
            return []
        splits = list(islice(self._splits(name[start.end() :], 0, set()), MOST_FITS))
        if len(splits) == MOST_FITS:
            raise ValidationError(TOO_MANY_WAYS)
        found: dict[tuple[str, ...], Fit] = {}
        for pieces in splits:
            if values := self._values(pieces):
                found.setdefault(tuple(values.values()), Fit(values, self._spelt_out(pieces)))
        longest = max(map(_known_view_length, found.values()), default=0)
        return _keeping_times_whole(
            [fit for fit in found.values() if _known_view_length(fit) == longest]
        )

    def _splits(self, rest: str, at: int, dead_ends: set[tuple[int, int]]) -> Iterator[list[str]]:
        """Each way to give `rest` to the fields from this one on."""
        if at == len(self.fields):
            if not rest:
                yield []
            return
        if (at, len(rest)) in dead_ends:
            return
        has_split, after = False, self.literals[at + 1]
        for end in re.finditer(f"(?={re.escape(after) or '$'})", rest, re.I):
            piece = rest[: end.start()]
            if _may_be(self.fields[at], piece):
                for others in self._splits(rest[end.start() + len(after) :], at + 1, dead_ends):
                    has_split = True
                    yield [piece, *others]
        if not has_split:
            dead_ends.add((at, len(rest)))

    def _values(self, pieces: list[str]) -> dict[str, str] | None:
        """A field that is repeated at once is joined. One that comes again later has to agree."""
        runs: list[tuple[str, str]] = []
        for field, before, piece in zip(self.fields, self.literals, pieces, strict=False):
            if runs and runs[-1][0] == field and "/" not in before:
                runs[-1] = (field, runs[-1][1] + before + piece)
            else:
                runs.append((field, piece))
        values: dict[str, str] = {}
        for field, value in runs:
            if field != "ignore" and values.setdefault(field, value.strip()) != value.strip():
                return None
        return values

    def _spelt_out(self, pieces: list[str]) -> str:
        text = self.literals[0]
        for field, piece, after in zip(self.fields, pieces, self.literals[1:], strict=True):
            separators = [] if field == "assessed_on" else self._separator.findall(piece)
            text += "".join(f"{{{field}}}{each}" for each in (*separators, after))
        return text

    def _check(self) -> None:
        if len(self.text) > LONGEST or len(self.fields) > MOST_FIELDS:
            raise ValidationError(
                f"A pattern has at most {MOST_FIELDS} parts and {LONGEST} characters."
            )
        if not set(self.fields) <= set(FIELDS) or re.search("[{}]", "".join(self.literals)):
            allowed = ", ".join(f"{{{field}}}" for field in FIELDS)
            raise ValidationError(f"Braces in a pattern must be one of: {allowed}.")
        if "patient_id" not in self.fields:
            raise ValidationError("The pattern must hold {patient_id}, as in {patient_id}_{visit}.")
        if "" in self.literals[1:-1]:
            raise ValidationError("Put a separator, such as _, between each two fields.")


def _known_view_length(fit: Fit) -> int:
    text = fit.values.get("view", "")
    return len(text) if words.view(text) else 0


def _keeping_times_whole(fits: list[Fit]) -> list[Fit]:
    """P1_year_2 is never visit 2 of P1_year. A mere letter, as in P1_M_2, may well be hers."""
    labels = [fit.values.get("visit", "") for fit in fits]
    times = [label for label in labels if words.is_time(label) and _WORD.search(label)]
    time = max(times, key=len, default="")
    pieces = {label for label in labels if label != time and label in time}
    return [fit for fit, label in zip(fits, labels, strict=True) if label not in pieces]


def _may_be(field: str, piece: str) -> bool:
    if "/" in piece:
        return False
    if field == "assessed_on":
        return not piece or words.is_date(piece)
    return field == "ignore" or bool(piece.strip())
