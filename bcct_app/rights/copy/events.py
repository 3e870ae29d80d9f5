"""Her audit trail, less whatever it says of another woman."""

from collections.abc import Callable, Collection, Iterator
from uuid import UUID

from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.pages.trail import selection
from bcct_app.pages.trail.lines import Line, lines
from bcct_app.rights.copy.columns import Cell, Column, Part, cell
from bcct_app.rights.copy.holdings import Holdings

READ_AT_ONCE = 900
DETAILS = ("before", "after", "reason")
WITHHELD = "Not shown, since it may concern another patient. An entry was in the wrong record."
_NEVER_MOVED = ("patient.", "operation.", "consent.")


def concerns_another(event: Event, hers: Holdings) -> bool:
    """Whether its values or its reason may be about a woman with whom she was mixed up."""
    if hers.names_another(event):
        return True
    # The other steps of a move share its time and its reason.
    if any(event.at == move.at for move in hers.moves):
        return True
    is_still_hers = event.subject in hers.titles or event.subject in hers.own_ids
    if is_still_hers or event.action.startswith(_NEVER_MOVED):
        return False
    return any(move.pk > event.pk and move.other_patient in hers.own_ids for move in hers.moves)


def _lines(
    choose: Callable[[Collection[UUID]], QuerySet[Event]],
) -> Callable[[Holdings], Iterator[Line]]:
    def of_hers(hers: Holdings) -> Iterator[Line]:
        return lines(hers.user, selection.pages(choose(hers.ids), READ_AT_ONCE), of=hers.patient)

    return of_hers


def _about(line: Line, hers: Holdings) -> Cell:
    """Only her own records are named, since the title of a file or a job may name anyone."""
    subject = line.event.subject
    return Cell(subject, hers.titles[subject]) if subject in hers.titles else Cell(None)


def _change(line: Line, hers: Holdings) -> Cell:
    if concerns_another(line.event, hers):
        return Cell({"withheld": True}, WITHHELD)
    if not hasattr(line.event, "detail"):
        return Cell(None)
    detail = line.event.detail
    words = list(line.rounded_changes)
    if detail.reason:
        words.append(f"Reason: {detail.reason}")
    return Cell({name: getattr(detail, name) for name in DETAILS}, "\n".join(words))


_EVENT = (
    Column("at", "When", lambda line, hers: cell(line.event.at), ("at",)),
    Column("actor", "Who", lambda line, hers: Cell(line.event.actor, line.actor), ("actor",)),
    Column("action", "What", lambda line, hers: Cell(line.event.action, line.action), ("action",)),
    Column("subject", "About", _about, ("subject",)),
)
_OTHER_PATIENT = {"other_patient": "It is another woman, or a duplicate that is listed already."}

PARTS = (
    Part(
        "changes",
        "Changes to your record",
        "The newest comes first.",
        Event,
        _lines(trail.changes),
        (*_EVENT, Column("change", "Details", _change)),
        _OTHER_PATIENT,
    ),
    # These have no details, which would be a search's words or an export's choices.
    Part(
        "who_looked",
        "Who has looked",
        "Each page, list, search or file that showed you, the newest first. "
        "An API key is another computer system. A command was run on the server itself.",
        Event,
        _lines(trail.readings),
        _EVENT,
        _OTHER_PATIENT,
    ),
)
