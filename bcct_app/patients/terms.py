"""The managed lists. The first spelling of a name is the one that is kept."""

import difflib
import re
from collections.abc import Callable, Iterable

from django.db.models import Q, QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.patients import identifiers
from bcct_app.patients.fields import LISTED, FlatRecord, Values
from bcct_app.patients.models import Patient, Term, Visit

KINDS = frozenset(Term.Kind.values)

_TITLE = re.compile(r"^((dr|dra|mr|mrs|ms|miss|prof|professor)\b\W*)+(?=\w)", re.IGNORECASE)
_LEAST_LIKENESS = 0.88  # One slip in a name of nine letters or more.
_MOST_COMPARED = 300  # Comparing letter by letter takes too long in a longer list.


class Lists:
    """The lists, read once to spell any number of rows. New names are stored only if `adding`."""

    def __init__(self, *, adding: bool) -> None:
        self.adding = adding
        self.added: list[Term] = []
        self._met: dict[tuple[str, str], Term] = {}
        self._terms = {
            (term.kind, key): term
            for term in Term.objects.all()
            for key in (term.key, *term.merged_keys)
        }

    def term(self, kind: str, name: str) -> Term | None:
        if not name:
            return None
        key = Term.key_for(name)
        if (kind, key) not in self._terms:
            term, is_new = Term(kind=kind, key=key, name=" ".join(name.split())), True
            if self.adding:
                term, is_new = Term.objects.get_or_create({"name": term.name}, kind=kind, key=key)
            self._terms[kind, key] = term
            if is_new:
                self.added.append(term)
        self._met[kind, key] = self._terms[kind, key]
        return self._terms[kind, key]

    def new_to(self, actor: Actor) -> list[Term]:
        """Of those spelt so far. Whether another centre uses a name is not for it to know."""
        if not actor.limited_to:
            return self.added
        shown = {(term.kind, term.key) for term in shown_to(actor)}
        met = {(term.kind, term.key): term for term in self._met.values()}
        return [term for key, term in met.items() if key not in shown]

    def spell(self, kind: str, name: str) -> str:
        return str(self.term(kind, name) or "")

    def respell(self, values: Values) -> FlatRecord:
        """Flat values, with each listed name as its list spells it."""
        listed = {kind: self.spell(kind, values[kind]) for kind in KINDS if kind in values}
        return {**values, **listed}


def respell(values: Values) -> FlatRecord:
    return Lists(adding=True).respell(values)


def shown_to(actor: Actor) -> QuerySet[Term]:
    """The entries to suggest, or to offer as filters: with a limit, only its own patients'."""
    if not actor.limited_to:
        return Term.objects.all()
    labels = Visit.objects.visible_to(actor).values("label")
    theirs = Q(kind=Term.Kind.VISIT, name__in=labels)
    theirs |= Q(kind=Term.Kind.CENTRE, key__in=[Term.key_for(name) for name in actor.limited_to])
    for kind in LISTED:
        theirs |= Q(pk__in=Patient.objects.visible_to(actor).values(kind))
    return Term.objects.filter(theirs)


def names_shown_to(actor: Actor, kind: str) -> list[str]:
    return list(shown_to(actor).filter(kind=kind).values_list("name", flat=True))


def may_be_shown(actor: Actor, kind: str, name: str) -> bool:
    if not actor.limited_to or kind not in KINDS:
        return True
    return shown_to(actor).filter(kind=kind, key=Term.key_for(name)).exists()


def names(kind: str) -> list[str]:
    """The whole list, which only an actor with no limit may be shown."""
    return list(Term.objects.filter(kind=kind).values_list("name", flat=True))


def centre_names() -> list[str]:
    return names(Term.Kind.CENTRE)


def near_matches(
    actor: Actor, kind: str, new_names: Iterable[str], plainly: Callable[[str], str] = str
) -> dict[str, str]:
    """For each new name that may be another spelling, the listed or earlier one that it is like.

    `plainly` may first spell names alike that mean the same.
    """
    by_outline = {_outline(plainly(name)): name for name in reversed(names_shown_to(actor, kind))}
    matches = {}
    for name in new_names:
        outline = _outline(plainly(name))
        like = [outline] if outline in by_outline else []
        if not like and len(by_outline) <= _MOST_COMPARED:
            # "Year 1" is no slip for "Year 3".
            numbers = re.findall(r"\d+", outline)
            rivals = [each for each in by_outline if re.findall(r"\d+", each) == numbers]
            like = difflib.get_close_matches(outline, rivals, 1, _LEAST_LIKENESS)
        if like:
            matches[name] = by_outline[like[0]]
        else:
            by_outline[outline] = name
    return matches


def _outline(name: str) -> str:
    """Without a title, capitals, accents, spaces or punctuation."""
    return identifiers.lookalike_key(_TITLE.sub("", name))


def is_used_by(term: Term) -> Q:
    """The condition that a patient's record holds this entry."""
    if term.kind == Term.Kind.VISIT:
        return Q(pk__in=Visit.objects.unscoped().filter(label=term.name).values("patient"))
    return Q(**{term.kind: term})
