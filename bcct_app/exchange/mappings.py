"""Remembering how a file was read, for the next one with the same headers."""

import hashlib
import json

from bcct_app.exchange.models import Import, SavedMapping, State
from bcct_app.spreadsheets import Options, Survey


def remember(surveyed: Survey, run: Import) -> None:
    answers = {}
    for question in surveyed.questions:
        if question.basis != "assumed" and not question.is_unsure:
            answers[question.name] = question.answer
    run.mapping = SavedMapping.objects.create(
        headers_digest=_digest(surveyed.table.headers),
        columns={column.position: column.choice for column in surveyed.columns},
        answers=answers,
        overruled=surveyed.options.overruled,
        values=surveyed.vocabulary.pairs_to_remember,
        encoding=surveyed.options.encoding,
    )
    run.save(update_fields=["mapping"])


def recall(headers: list[str]) -> Options:
    """As the latest import that still stands read them."""
    latest = SavedMapping.objects.filter(headers_digest=_digest(headers)).order_by("pk").last()
    if latest is None:
        return Options()
    return Options(
        answers=latest.answers,
        columns=latest.columns,
        values=latest.values,
        encoding=latest.encoding,
        overruled=latest.overruled,
    )


def forget(undone: Import) -> None:
    """Its file may have been misread. In release 1.0.0, several imports could share a mapping."""
    standing = Import.objects.filter(mapping=undone.mapping, state=State.STORED)
    if undone.mapping and not standing.exists():
        undone.mapping.delete()


def _digest(headers: list[str]) -> str:
    return hashlib.sha256(json.dumps([each.casefold() for each in headers]).encode()).hexdigest()
