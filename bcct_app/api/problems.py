"""What went wrong with a call, whatever raised it and however it will be shown."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, NamedTuple

from django.core.exceptions import NON_FIELD_ERRORS, SuspiciousOperation, ValidationError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.settings import api_settings

from bcct_app.core import busy, disk
from bcct_app.core.models import Conflict

logger = logging.getLogger(__name__)


class Fault(NamedTuple):
    field: str | None  # A path, such as "cases.2.lbc".
    detail: str


@dataclass
class Problem(Exception):
    """Raise one to answer with any status."""

    status: int
    detail: str
    faults: list[Fault] = field(default_factory=list)
    headers: Mapping[str, str] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        """RFC 9457 problem details."""
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": self.detail,
            "errors": [fault._asdict() for fault in self.faults],
        }


def problem_from(error: Exception) -> Problem:
    if busy.is_cause_of(error):
        wait = {"Retry-After": str(busy.RETRY_SECONDS)}
        return Problem(503, f"Nothing was saved. {busy.MESSAGE}", headers=wait)
    match error:
        case Problem():
            return error
        case Conflict():
            status = 412 if getattr(error, "code", "") == "stale" else 409
            return _listing(status, error.update_error_dict({}))
        case ValidationError():
            return _listing(400, error.update_error_dict({}))
        case exceptions.ValidationError():
            return _listing(400, error.detail)
        case exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            return Problem(401, str(error.detail), headers={"WWW-Authenticate": "Bearer"})
        case exceptions.APIException():
            return Problem(error.status_code, str(error.detail))
        case Http404():
            return Problem(404, "There is nothing at this address.")
        case SuspiciousOperation():
            return Problem(400, "The request is malformed, or has too many parts.")
    logger.error("A call to the API failed", exc_info=error)
    if reason := disk.report(error):
        return Problem(507, reason)
    return Problem(500, "An unexpected error stopped the call. The server's log has the details.")


def _listing(status: int, errors: Any) -> Problem:
    faults = list(_faults(errors))
    first = [f"{name}: {detail}" if name else detail for name, detail in faults[:5]]
    return Problem(status, " ".join(first), faults)


def _faults(errors: Any, path: tuple[str, ...] = ()) -> Iterator[Fault]:
    """Flatten the nested errors of Django and of Django REST framework."""
    if isinstance(errors, dict):
        for name, inner in errors.items():
            is_general = name in (NON_FIELD_ERRORS, api_settings.NON_FIELD_ERRORS_KEY)
            yield from _faults(inner, path if is_general else (*path, str(name)))
    elif isinstance(errors, list):
        for place, inner in enumerate(errors):
            yield from _faults(inner, (*path, str(place)) if isinstance(inner, dict) else path)
    elif isinstance(errors, ValidationError):
        yield from _faults(errors.messages, path)
    else:
        yield Fault(".".join(path) or None, str(errors))
