"""Logs say where something went wrong. They quote nothing that was sent or is stored."""

import logging
import traceback
from copy import copy
from http import HTTPStatus
from typing import Any

from bcct_app.core import disk, errors

# These quote only the request's origin or host, which whoever sets up a proxy has to see.
_SAFE_REFUSALS = ("django.security.csrf", "django.security.DisallowedHost")


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = copy(record)
        record.exc_text = None  # Another formatter may have left the whole text here.
        if isinstance(record.args, tuple):
            record.args = tuple(map(_without_text, record.args))
        if request := getattr(record, "request", None):
            record.msg, record.args = _about_request(record, request), ()
        # One line, since a traceback for every failure would bury the cause.
        if record.exc_info and (cause := disk.why_full(record.exc_info[1])):
            record.exc_info = None
            return f"{super().format(record).removesuffix('.')}. {cause}"
        if getattr(record, "status_code", None) == HTTPStatus.INSUFFICIENT_STORAGE:
            return f"{super().format(record)}. A disk could not be written to."
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        parts = []
        for error in errors.causes(exc_info[1]):
            parts.append("".join(traceback.format_tb(error.__traceback__)) + errors.kind_of(error))
        return "\nIt followed from:\n".join(parts)


def _without_text(value: object) -> object:
    return type(value).__name__ if isinstance(value, BaseException) else value


def _about_request(record: logging.LogRecord, request: Any) -> str:
    """The route and not the path, which may hold a one-time link or whatever a caller put there."""
    match = getattr(request, "resolver_match", None)
    text = f"{getattr(record, 'status_code', '')} at {f'/{match.route}' if match else 'no route'}"
    if record.name in _SAFE_REFUSALS:
        cause = record.args[0] if isinstance(record.args, tuple) and record.args else record.msg
        return f"{text}: {cause}"
    return text
