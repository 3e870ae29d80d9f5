"""Dates in their usual spellings. Where day and month could be swapped, the caller says which."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from functools import lru_cache

from bcct_app.tables.cells import BadCell, refuse_errors

ORDERS = ("dmy", "mdy")

# English, Portuguese, Spanish, French, German, Italian and Dutch, without their accents.
_MONTHS = (
    "january janeiro enero janvier januar gennaio januari",
    "february fevereiro febrero fevrier februar febbraio februari",
    "march marco marzo mars marz mrz maart mrt",
    "april abril avril aprile",
    "may maio mayo mai maggio mei",
    "june junho junio juin juni giugno",
    "july julho julio juillet juli luglio",
    "august agosto aout augustus",
    "september setembro septiembre septembre settembre",
    "october outubro octubre octobre oktober ottobre",
    "november novembro noviembre novembre",
    "december dezembro diciembre decembre dezember dicembre",
)
_TIME = re.compile(r"(t|,? +|:)\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?$")
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|de)\b")
_SHORT_YEAR = re.compile(r"\d\d?([./-])\d\d?\1\d\d\b")


def parse(cell: str, order: str) -> date:
    """Any time of day is dropped: the date is the one that is written."""
    day = readings(cell).get(order)
    if day:
        return day
    refuse_errors(cell)
    if readings(cell):
        first = "day" if order == "dmy" else "month"
        raise BadCell(f"The file's dates are read with the {first} first, and this one cannot be.")
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        raise BadCell("This is a spreadsheet's day number. Format the column as dates.")
    raise BadCell("There is no such date. Write it like 2025-03-14.")


def has_short_year(cell: str) -> bool:
    return bool(_SHORT_YEAR.match(cell))


@lru_cache(maxsize=50_000)
def readings(cell: str) -> dict[str, date]:
    """The date that the cell means under each order in which it means one."""
    if len(cell) >= 60:
        return {}
    parts = _parts(cell)
    if len(parts) != 3:
        return {}
    found = {}
    for order in ORDERS:
        with suppress(ValueError, OverflowError):
            found[order] = _date(parts, order)
    return found


def _parts(cell: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", cell.lower().replace("–", "-"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = _FILLER.sub(" ", _TIME.sub("", plain))
    if re.fullmatch(r"(19|20)\d{6}", plain):
        return [plain[:4], plain[4:6], plain[6:]]
    return re.findall(r"[0-9]+|[a-z]+|[^\s,./'-]", plain)


def _date(parts: list[str], order: str) -> date:
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        year, month, day = parts
    elif first.isalpha() or (order == "mdy" and not second.isalpha()):
        month, day, year = parts
    else:
        day, month, year = first, second, third
    return date(_year(year), _month(month), int(day))


def _year(text: str) -> int:
    if len(text) == 4:
        return int(text)
    if len(text) != 2:
        raise ValueError(text)
    # Breast conservation is younger than 1970, and nothing here is dated in the future.
    century = 1900 if int(text) >= 70 else 2000
    return century + int(text)


def _month(text: str) -> int:
    if not text.isalpha():
        return int(text)
    months = []
    for number, names in enumerate(_MONTHS, 1):
        if any(name.startswith(text) for name in names.split()):
            months.append(number)
    if len(text) < 3 or len(months) != 1:
        raise ValueError(text)
    return months[0]
