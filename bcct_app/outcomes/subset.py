"""Which patients a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.outcomes.dates import ANY_DATE, DateRange
from bcct_app.patients.models import Patient, Term


@dataclass(frozen=True)
class Subset:
    terms: Sequence[Term] = ()  # The patients have all of these.
    outside_studies: bool = False
    operated: DateRange = ANY_DATE

    def patients(self, actor: Actor) -> QuerySet[Patient]:
        chosen: dict[str, Term | None] = {term.kind: term for term in self.terms}
        if self.outside_studies:
            chosen["study"] = None
        patients = Patient.objects.visible_to(actor).filter(**chosen)
        if self.operated:
            return patients.filter(surgery_date__range=self.operated.ends)
        return patients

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
