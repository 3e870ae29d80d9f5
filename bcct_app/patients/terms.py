"""The managed lists. The first spelling of a name is the one that is kept."""

from django.db.models import Q

from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Term, Visit

KINDS = frozenset(Term.Kind.values)


class Lists:
    """The lists, read once to spell any number of rows. New names are stored only if `adding`."""

    def __init__(self, *, adding: bool) -> None:
        self.adding = adding
        self.added: list[Term] = []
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
        return self._terms[kind, key]

    def spell(self, kind: str, name: str) -> str:
        return str(self.term(kind, name) or "")

    def respell(self, values: Values) -> FlatRecord:
        """Flat values, with each listed name as its list spells it."""
        listed = {kind: self.spell(kind, values[kind]) for kind in KINDS if kind in values}
        return {**values, **listed}


def respell(values: Values) -> FlatRecord:
    return Lists(adding=True).respell(values)


def names(kind: str) -> list[str]:
    return list(Term.objects.filter(kind=kind).values_list("name", flat=True))


def is_used_by(term: Term) -> Q:
    """The condition that a patient's record holds this entry."""
    if term.kind == Term.Kind.VISIT:
        return Q(pk__in=Visit.objects.unscoped().filter(label=term.name).values("patient"))
    return Q(**{term.kind: term})
