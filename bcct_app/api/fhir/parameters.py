"""The search parameters of each resource. Each turns one value into a condition."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from django.conf import settings
from django.db.models import Q
from django.http import QueryDict

from bcct_app.api.fhir import identities, terminology, times
from bcct_app.audit.trail import Actor
from bcct_app.patients import fields, sync
from bcct_app.patients.models import Patient

Rounding = Callable[[datetime], date]

NOTHING = Q(pk__in=[])
EVERYTHING = ~NOTHING

_STATUSES = {
    "final": Q(withdrawn_at=None, revision=1),
    "amended": Q(withdrawn_at=None, revision__gt=1),
    "entered-in-error": Q(withdrawn_at__isnull=False),
}


class BadValue(Exception):
    """Its text says how to write the value."""


@dataclass(frozen=True)
class Parameter:
    type: str
    condition: Callable[[str], Q]
    negated: bool = False


def of_patient(actor: Actor) -> dict[str, Parameter]:
    return {
        "_id": Parameter(
            "token", lambda id: _is_patient("pk", identities.patient_with_id(actor, id))
        ),
        "_lastUpdated": Parameter("date", _last_updated),
        "identifier": _identifier("identifier"),
    }


def of_observation(actor: Actor, base: str) -> dict[str, Parameter]:
    def subject(reference: str) -> Q:
        reference = reference if "/" in reference else f"Patient/{reference}"
        return _is_patient("visit__patient", identities.patient_at(actor, reference, base))

    status = _token(terminology.STATUSES, lambda code: _STATUSES.get(code, NOTHING))
    identifier = _identifier("visit__patient__identifier")
    parameters = {
        "_id": Parameter("token", identities.has_id),
        "_lastUpdated": Parameter("date", _last_updated),
        "identifier": _token(terminology.URI, _has_urn),
        "date": Parameter("date", _visited),
        "code": _always(terminology.BCCT, terminology.PREDICTED),
        "category": _always(terminology.CATEGORIES, terminology.CATEGORY),
        "status": status,
        "status:not": Parameter("token", status.condition, negated=True),
    }
    for name in ("patient", "subject"):
        for typed in (name, f"{name}:Patient"):
            parameters |= {
                typed: Parameter("reference", subject),
                f"{typed}.identifier": identifier,
            }
        parameters[f"{name}:identifier"] = identifier
    return parameters


def split(text: str, separator: str) -> list[str]:
    """Split at each comma, or each bar, that no backslash escapes. The parts keep theirs."""
    cuts = [mark.start() for mark in re.finditer(r"\\.|[,|]", text) if mark[0] == separator]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


def identifiers_sought(kind: str, query: QueryDict) -> list[str]:
    """The patients' identifiers that a valid search asks for."""
    sought = []
    for name, repeats in query.lists():
        is_hers = name.endswith((".identifier", ":identifier"))
        if is_hers or (kind, name) == ("Patient", "identifier"):
            for value in split(",".join(repeats), ","):
                sought.append(_token_parts(value)[-1].strip())
    return sought


def _token_parts(value: str) -> list[str]:
    """Its system, if it has one, and its code."""
    return [re.sub(r"\\([\\,|$])", r"\1", part) for part in split(value, "|")]


def _token(system: str, having: Callable[[str], Q]) -> Parameter:
    """For an element whose codes all belong to `system`, which is empty if they have none."""

    def condition(value: str) -> Q:
        *systems, code = _token_parts(value)
        # FHIR reads "system|" as every code, so a caller's blank variable would find everyone.
        if len(systems) > 1 or not code:
            raise BadValue(r"Write value or system|value, with \| for a bar in the value.")
        return having(code) if systems in ([], [system]) else NOTHING

    return Parameter("token", condition)


def _always(system: str, code: str) -> Parameter:
    return _token(system, lambda wanted: EVERYTHING if wanted == code else NOTHING)


def _identifier(column: str) -> Parameter:
    def having(value: str) -> Q:
        # Tidied as it was when stored, so that what was posted finds her.
        return Q(**{column: fields.clean({"patient_id": value})["patient_id"]})

    return _token(settings.FHIR_IDENTIFIER_SYSTEM, having)


def _is_patient(column: str, patient: Patient | None) -> Q:
    return Q(**{column: patient.pk}) if patient else NOTHING


def _has_urn(urn: str) -> Q:
    scheme, _, id = urn.rpartition(":")
    return identities.has_id(id) if scheme == "urn:uuid" else NOTHING


def _visited(value: str) -> Q:
    return _compare("visit__date", *_read_date(value), down=times.day_of, up=times.first_day_from)


def _last_updated(value: str) -> Q:
    prefix, span = _read_date(value)
    # A caller who asks what is new also gets what was still being written when it last looked.
    start, end = times.instant(span.start), times.instant(span.end)
    if prefix == "ge":
        return sync.since(start)
    if prefix == "gt":
        return sync.since(end) & ~Q(updated_at=start)
    return _compare("updated_at", prefix, span, down=times.instant, up=times.instant)


def _read_date(value: str) -> tuple[str, times.Span]:
    prefix, text = (value[:2], value[2:]) if value[:2].isalpha() else ("eq", value)
    try:
        # An offset's plus sign arrives as a space unless the caller has escaped it.
        return prefix, times.Span.parse(text.replace(" ", "+"))
    except ValueError:
        raise BadValue("Write 2024, 2024-03, 2024-03-14 or 2024-03-14T09:30:00Z.") from None


def _compare(column: str, prefix: str, span: times.Span, *, down: Rounding, up: Rounding) -> Q:
    """`down` and `up` round a moment to what the column holds: a whole day, or an instant."""

    def before(limit: date) -> Q:
        return Q(**{f"{column}__lt": limit})

    def since(limit: date) -> Q:
        return Q(**{f"{column}__gte": limit})

    conditions = {
        "eq": since(up(span.start)) & before(down(span.end)),
        "ne": before(up(span.start)) | since(down(span.end)),
        "gt": since(down(span.end)),
        "ge": since(down(span.start)),
        "lt": before(up(span.start)),
        "le": before(up(span.end)),
        "sa": since(up(span.end)),
        "eb": before(down(span.start)),
    }
    if prefix not in conditions:
        raise BadValue(f"A prefix must be one of: {', '.join(conditions)}.")
    return conditions[prefix]
