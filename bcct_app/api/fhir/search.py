"""A search, from its query to a page of rows.

FHIR lets a server ignore a parameter that is unknown or empty. We refuse it: without it, the
answer could hold other patients' results, and the caller would file them as hers.
"""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import reduce
from typing import Any, NoReturn

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import QueryDict

from bcct_app.api.fhir.parameters import BadValue, Parameter, split

USUAL_COUNT = 50
LARGEST_COUNT = 200
MOST_VALUES = 100
CURSOR = "_cursor"
FORMATTING = ("_format", "_pretty")

# Each with the pattern of its value, and what to say of any other.
_CONTROLS = {
    "_count": (r"[0-9]{1,9}", "Give one whole number."),
    "_summary": (r"count|false", "Only _summary=count is supported."),
    "_total": (r"none|estimated|accurate", "Give none, estimated or accurate."),
    "_totalMethod": (r"count", "Use _total=accurate."),  # How fhirpy asks for it.
    "_sort": (r"-?date", "Only Observations can be sorted, by date or -date."),
    CURSOR: (r"[0-9]{1,18}(\.[1-9][0-9]{0,5})?", "Follow the Bundle's next link as it is."),
}


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    total: int | None
    next_cursor: str | None


def search(rows: QuerySet[Any], query: QueryDict, parameters: Mapping[str, Parameter]) -> Page:
    rows = rows.filter(*_conditions(query, parameters))
    count = min(int(_control(query, "_count") or USUAL_COUNT), LARGEST_COUNT)
    cursor = _control(query, CURSOR)
    if sort := _control(query, "_sort"):
        if "date" not in parameters:
            _refuse_control("_sort")
        stretches = _by_date(rows, cursor, latest_first=sort == "-date")
    else:
        stretches = [_as_stored(rows, cursor)]
    # Counting reads every match, where a page reads only its own.
    wants_total = _control(query, "_total") not in ("", "none") or _control(query, "_totalMethod")
    if _control(query, "_summary") == "count" or not count:
        return Page([], rows.count(), None)
    total = rows.count() if wants_total else None
    found: list[Any] = []
    for stretch in stretches:
        found += stretch[: count + 1 - len(found)]
    if len(found) <= count:
        return Page(found, total if cursor else len(found), None)
    # A page resumes after a row, not at a position, so rows that come and go shift nothing.
    last = found[count - 1]
    day = f".{(last.visit.date or date.min).toordinal()}" if sort else ""
    return Page(found[:count], total, f"{last.pk}{day}")


def is_condition(name: str) -> bool:
    return name not in (*_CONTROLS, *FORMATTING)


def _conditions(query: QueryDict, parameters: Mapping[str, Parameter]) -> list[Q]:
    """Repeats of a parameter must all hold, and so must one of the values between commas."""
    wanted = [
        (name, split(values, ","))
        for name, repeats in query.lists()
        for values in repeats
        if is_condition(name)
    ]
    if sum(len(values) for _, values in wanted) > MOST_VALUES:
        raise ValidationError(f"A search may have {MOST_VALUES} values. Split it into several.")
    conditions = []
    for name, values in wanted:
        if name not in parameters:
            known = ", ".join(parameters)
            raise ValidationError({name: f"This parameter is not supported. Use: {known}."})
        if not all(value.strip() for value in values):
            raise ValidationError({name: "A value is empty. Give one to look for."})
        try:
            either = reduce(operator.or_, map(parameters[name].condition, values))
        except BadValue as fault:
            raise ValidationError({name: str(fault)}) from None
        conditions.append(~either if parameters[name].negated else either)
    return conditions


def _as_stored(rows: QuerySet[Any], cursor: str) -> QuerySet[Any]:
    if "." in cursor:
        _refuse_control(CURSOR)
    return rows.filter(pk__gt=int(cursor or 0)).order_by("pk")


def _by_date(rows: QuerySet[Any], cursor: str, *, latest_first: bool) -> list[QuerySet[Any]]:
    """Undated visits count as the earliest. They are read apart, so that the index can sort."""
    sign, past = ("-", "lt") if latest_first else ("", "gt")
    undated = rows.filter(visit__date=None).order_by(f"{sign}pk")
    dated = rows.filter(visit__date__isnull=False).order_by(f"{sign}visit__date", f"{sign}pk")
    if not cursor:
        return [dated, undated] if latest_first else [undated, dated]
    pk, _, ordinal = cursor.partition(".")
    if not ordinal:
        _refuse_control(CURSOR)
    day, after = date.fromordinal(int(ordinal)), Q(**{f"pk__{past}": pk})
    if day == date.min:
        return [undated.filter(after)] if latest_first else [undated.filter(after), dated]
    dated = dated.filter(~Q(visit__date=day) | after, **{f"visit__date__{past}e": day})
    return [dated, undated] if latest_first else [dated]


def _control(query: QueryDict, name: str) -> str:
    pattern, _ = _CONTROLS[name]
    value = ",".join(query.getlist(name))
    if value and not re.fullmatch(pattern, value):
        _refuse_control(name)
    return value


def _refuse_control(name: str) -> NoReturn:
    _, advice = _CONTROLS[name]
    raise ValidationError({name: advice})
