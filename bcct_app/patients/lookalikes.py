"""Noticing that a new patient, or a new visit, may be one that is stored. Every door asks here."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from django.db.models import Q
from django.utils import formats

from bcct_app.audit.trail import Actor
from bcct_app.patients import centres, identifiers, terms
from bcct_app.patients.fields import Values
from bcct_app.patients.models import FormerIdentifier, Patient, Visit


class Namesake(NamedTuple):
    """The patient whom an identifier that is nobody's may mean."""

    typed: str
    patient: Patient
    former: str = ""  # The identifier of hers that it is like, if that is no longer in use.

    @property
    def hint(self) -> str:
        if self.former:
            return f"The record that was {self.former} is now {self.patient.identifier}."
        return f"There is a {self.patient.identifier}."

    @property
    def warning(self) -> str:
        """For a system, which cannot be asked before the write."""
        return f"{self.typed} is a new identifier. {self.hint} If they are one woman, merge them."

    @property
    def query_of_new_patient(self) -> str:
        present = self.patient.identifier
        if self.former:
            return (
                f"{self.typed} would be a new patient, but the record that was {self.former} is "
                f"now {present}."
            )
        return f"{self.typed} would be a new patient, but there is a {present}."

    @property
    def query_of_renaming(self) -> str:
        present = self.patient.identifier
        if self.former:
            return (
                f"She would be {self.typed}, but the record that was {self.former} is now "
                f"{present}. If they are one person, merge the records instead."
            )
        return (
            f"She would be {self.typed}, but another patient is {present}. "
            "If they are one person, merge the records instead."
        )


def namesakes(
    actor: Actor, typed: Collection[str], renaming: Patient | None = None
) -> dict[str, Namesake]:
    """For each of these identifiers that is nobody's, but was someone's or looks like hers."""
    keys = {identifier: identifiers.lookalike_key(identifier) for identifier in typed if identifier}
    alike = Q(lookalike_key__in=set(keys.values()))
    patients = list(Patient.objects.visible_to(actor).filter(alike).order_by("pk"))
    formers = FormerIdentifier.objects.visible_to(actor).filter(alike).select_related("patient")
    other_formers = [each for each in formers.order_by("pk") if each.patient != renaming]

    in_use = {patient.identifier for patient in patients}
    once_used = {each.identifier: each for each in other_formers}
    like_present = {each.lookalike_key: each for each in patients if each != renaming}
    like_former = {each.lookalike_key: each for each in other_formers}
    found = {}
    for identifier, key in keys.items():
        if identifier in in_use:
            continue
        if identifier in once_used:
            found[identifier] = Namesake(identifier, once_used[identifier].patient, identifier)
        elif key in like_present:
            found[identifier] = Namesake(identifier, like_present[key])
        elif key in like_former:
            former = like_former[key]
            found[identifier] = Namesake(identifier, former.patient, former.identifier)
    return found


def namesake(actor: Actor, typed: str, renaming: Patient | None = None) -> Namesake | None:
    return namesakes(actor, [typed], renaming).get(typed)


class Match(NamedTuple):
    patient: Patient
    caution: str = ""
    other: Patient | None = None  # Whom the caution names.


def sure_match(actor: Actor, typed: str) -> Match | None:
    """The one woman whom a whole identifier names, now or once, in any capitals.

    There is none where another could be meant: a person has to choose between them.
    """
    if not typed or centres.in_use_elsewhere(actor, [typed]):
        return None
    alike = Q(lookalike_key=identifiers.lookalike_key(typed))
    patients = Patient.objects.visible_to(actor).filter(alike).order_by("pk")
    formers = FormerIdentifier.objects.visible_to(actor).filter(alike).select_related("patient")
    names = [(each.identifier, each) for each in patients]
    names += [(each.identifier, each.patient) for each in formers]

    named = {patient for name, patient in names if name.casefold() == typed.casefold()}
    if len(named) != 1:
        return None
    (patient,) = named
    others = [other for _, other in names if other != patient]
    if others and patient.identifier != typed:
        return None
    if others:
        other = others[0]
        return Match(patient, f"Check that this is she: there is also a {other.identifier}.", other)
    if patient.identifier.casefold() != typed.casefold():
        return Match(patient, Namesake(typed, patient, former=typed).hint)
    return Match(patient)


def search(actor: Actor, text: str) -> Q:
    """The condition that a patient's identifier, now or once, holds this text or looks like it."""
    matches = Q(folded_identifier__contains=identifiers.folded(text))
    matches |= Q(lookalike_key=identifiers.lookalike_key(text))
    formers = FormerIdentifier.objects.visible_to(actor).filter(matches)
    return matches | Q(pk__in=formers.values("patient"))


def similar_visits(visits: Iterable[Visit], day: date | None, label: str) -> list[Visit]:
    """Those that may be this one: on its day, or with its label where one of the two is undated.

    There are none if she has the very visit.
    """
    similar = []
    for visit in visits:
        if (visit.date, visit.label) == (day, label):
            return []
        is_same_day = day is not None and visit.date == day
        is_same_label = label != "" and visit.label == label
        if is_same_day or (is_same_label and None in (day, visit.date)):
            similar.append(visit)
    return similar


def visit_queries(actor: Actor, values: Values, moving: Visit | None = None) -> Iterator[str]:
    """A forgotten label or date would part the measures from her photographs and panel's grade."""
    day = values.get("assessed_on")
    label = terms.Lists(adding=False).spell("visit", values.get("visit", ""))
    hers = Visit.objects.visible_to(actor).filter(patient__identifier=values.get("patient_id", ""))
    for other in similar_visits(hers.order_by("pk"), day, label):
        if other != moving:
            yield f"{_how_to_add_to(other, day)} Otherwise this is a separate visit."


def _how_to_add_to(visit: Visit, day: date | None) -> str:
    if visit.date is None:
        return (
            f"She already has an undated visit labelled “{visit.label}”. "
            "To add to it, leave the date empty."
        )
    when = formats.date_format(visit.date)
    if day is None:
        return (
            f"She already has a visit labelled “{visit.label}”, on {when}. "
            "To add to it, give that date."
        )
    if visit.label:
        return (
            f"She already has a visit on {when}, labelled “{visit.label}”. "
            "To add to it, give that label."
        )
    return f"She already has a visit on {when}, with no label. To add to it, leave the label empty."
