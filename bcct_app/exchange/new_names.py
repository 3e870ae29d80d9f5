"""The surgeons, centres, visit labels and other names that a file would add to the lists."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import listed
from bcct_app.patients import terms
from bcct_app.patients.models import Term
from bcct_app.spreadsheets.results import printable
from bcct_app.spreadsheets.visit_names import plainly

_MOST_NAMED = 20
_MOST_QUERIED = 30


class NearMatch(NamedTuple):
    kind: str  # In words.
    name: str
    like: str

    def __str__(self) -> str:
        name, like = printable(self.name, 100), printable(self.like, 100)
        return (
            f"{self.kind} “{name}” would be new, but is like “{like}”. If they are one, "
            f'add --value "{name}={like}".'
        )


def in_sentences(added: Sequence[Term]) -> Iterator[str]:
    for kind in Term.Kind:
        names = [f"“{printable(term.name)}”" for term in added if term.kind == kind]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} more"]
        if names:
            plural = "studies" if kind is Term.Kind.STUDY else f"{kind.label.lower()}s"
            yield f"New in the list of {plural}: {listed(names)}."


def near_matches(actor: Actor, added: Sequence[Term]) -> list[NearMatch]:
    matches = []
    for kind in Term.Kind:
        names = [term.name for term in added if term.kind == kind]
        for name, like in terms.near_matches(actor, kind, names, plainly).items() if names else ():
            matches.append(NearMatch(kind.label, name, like))
    return matches[:_MOST_QUERIED]
