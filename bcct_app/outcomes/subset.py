"""Which patients a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.patients.models import Patient, Term


@dataclass(frozen=True)
class Subset:
    terms: Sequence[Term] = ()  # The patients have all of these.
    outside_studies: bool = False

    def patients(self, actor: Actor) -> QuerySet[Patient]:
        chosen: dict[str, Term | None] = {term.kind: term for term in self.terms}
        if self.outside_studies:
            chosen["study"] = None
        return Patient.objects.visible_to(actor).filter(**chosen)

    @property
    def sentences(self) -> list[str]:
        sentences = [f"{term.get_kind_display()}: {term} only." for term in self.terms]
        if self.outside_studies:
            sentences.append("Only patients who are not in any study.")
        return sentences


EVERYONE = Subset()
