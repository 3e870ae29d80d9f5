"""Remembering how a file was read, for the next one with the same headers."""

import hashlib
import json

from bcct_app.audit.trail import Actor
from bcct_app.exchange.models import Import, SavedMapping, State
from bcct_app.patients.fields import ENROLMENT
from bcct_app.spreadsheets import Column, Options, Survey, bcct_core
from bcct_app.spreadsheets.columns import CHOSEN
from bcct_app.spreadsheets.visit_names import split_visit
from bcct_app.tables import Table


def remember(surveyed: Survey, run: Import) -> None:
    answers = {}
    for question in surveyed.questions:
        if question.basis != "assumed" and not question.is_unsure:
            answers[question.name] = question.answer
    run.mapping = SavedMapping.objects.create(
        headers_digest=_digest(surveyed.table),
        columns={each.position: each.choice for each in surveyed.columns if _holds(each, surveyed)},
        answers=answers,
        overruled=surveyed.options.overruled,
        values=surveyed.vocabulary.pairs_to_remember,
        encoding=surveyed.options.encoding,
    )
    run.save(update_fields=["mapping"])


def recall(actor: Actor, table: Table) -> Options:
    """As the latest import that still stands read them."""
    saved = SavedMapping.objects.filter(headers_digest=_digest(table))
    if actor.limited_to:  # Another centre's codes stand for its own surgeons.
        saved = saved.filter(
            pk__in=Import.objects.filter(created_by=actor.actor_name).values("mapping")
        )
    latest = saved.order_by("pk").last()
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


def _holds(column: Column, surveyed: Survey) -> bool:
    """Whether how it was read may be taken to hold for the next file."""
    if bcct_core.is_file_name(column, surveyed.table):
        return False  # Every export of BCCT.core has the same headers, whatever its folders.
    if column.name in ENROLMENT:
        return column.certainty == CHOSEN  # Otherwise each file's values decide.
    if column.name:
        return True
    # A column that meant nothing may by then be a variable.
    rest, _ = split_visit(column.header)
    return any(surveyed.understand(column.index, each).name for each in (rest, column.label))


def _digest(table: Table) -> str:
    """Of all that says what the columns hold. Repeated headers have their visits above them."""
    words = [*table.headers, *table.labels]
    named = [header.casefold() for header in table.headers if header]
    if len(set(named)) < len(named):
        words += table.above
    return hashlib.sha256(json.dumps([each.casefold() for each in words]).encode()).hexdigest()
