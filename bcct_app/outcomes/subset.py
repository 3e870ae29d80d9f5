"""Which patients a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.outcomes.dates import ANY_DATE, DateRange
from bcct_app.patients.models import Patient, Term
from bcct_app.patients.visibility import PatientDataQuerySet

Rows = TypeVar("Rows", bound=PatientDataQuerySet)


@dataclass(frozen=True)
class Subset:
    terms: Sequence[Term] = ()  # The patients have all of these.
    outside_studies: bool = False
    operated: DateRange = ANY_DATE

    def patients(self, actor: Actor) -> QuerySet[Patient]:
        return self.narrow(Patient.objects.visible_to(actor))

    def narrow(self, rows: Rows) -> Rows:
        """To those that belong to these patients."""
        chosen: dict[str, object] = {term.kind: term for term in self.terms}
        if self.outside_studies:
            chosen["study"] = None
        if self.operated:
            chosen["surgery_date__range"] = self.operated.ends
        return rows.filter(**{rows.to_patient + lookup: value for lookup, value in chosen.items()})

    @property
    def phrases(self) -> list[str]:
        phrases = [f"{term.get_kind_display()}: {term}" for term in self.terms]
        if self.outside_studies:
            phrases.append("Not in any study")
        if self.operated:
            phrases.append(f"Operated on {self.operated}")
        return phrases

    @property
    def sentences(self) -> list[str]:
        sentences = [f"{term.get_kind_display()}: {term} only." for term in self.terms]
        if self.outside_studies:
            sentences.append("Only patients who are not in any study.")
        if self.operated:
            sentences.append(f"Only patients operated on {self.operated}.")
        return sentences


EVERYONE = Subset()
