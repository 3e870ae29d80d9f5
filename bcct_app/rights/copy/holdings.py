"""What is hers now, as against what has only passed through her record."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.core.files.storage import default_storage

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.panels.models import Case, Panel, Rater, Rating
from bcct_app.patients import variables
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Assessment, Patient, Variable, Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose


@dataclass(frozen=True)
class Holdings:
    """Each answer is worked out once, so make a new one to see a later change."""

    user: User
    patient: Patient

    @cached_property
    def visits(self) -> list[Visit]:
        return list(self.patient.visits_by_date)

    @cached_property
    def assessments(self) -> list[Assessment]:
        hers = Assessment.objects.visible_to(self.user).filter(visit__patient=self.patient)
        return list(hers.by_date().for_grading())

    @cached_property
    def photographs(self) -> list[Photograph]:
        hers = Photograph.objects.visible_to(self.user).filter(visit__patient=self.patient)
        hers = hers.select_related("visit").prefetch_related("visit__photographs")
        return list(hers.order_by("visit__date", "visit", "pk"))

    @cached_property
    def hidden_photographs(self) -> list[Photograph]:
        shown = set(consent.viewable(Purpose.CARE).filter(visit__patient=self.patient))
        return [each for each in self.photographs if each not in shown]

    @property
    def missing_photographs(self) -> list[Photograph]:
        return [each for each in self.photographs if not default_storage.exists(each.file.name)]

    @cached_property
    def panels(self) -> list[Panel]:
        cases = Case.objects.visible_to(self.user).filter(visit__patient=self.patient)
        return list(Panel.objects.filter(pk__in=cases.values("panel")).order_by("pk"))

    @cached_property
    def rater_numbers(self) -> dict[int, int]:
        """By the key of each seat, counted within its panel."""
        numbers: dict[int, int] = {}
        for panel in self.panels:
            seats = Rater.objects.filter(panel=panel).values_list("pk", flat=True)
            numbers |= {key: number for number, key in enumerate(seats, 1)}
        return numbers

    @cached_property
    def has_sealed_ratings(self) -> bool:
        hers = Rating.objects.filter(case__visit__patient=self.patient)
        return hers.filter(round__closed_at=None).exists()

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return variables.defined()

    @cached_property
    def titles(self) -> dict[UUID | None, str]:
        """Of her visits, assessments and photographs. The copy points at nothing else."""
        titles: dict[UUID | None, str] = {}
        titles |= {each.public_id: each.title for each in self.visits}
        titles |= {each.public_id: each.title for each in self.assessments}
        titles |= {each.public_id: f"{each.visit.title}: {each.title}" for each in self.photographs}
        return titles

    @cached_property
    def ids(self) -> list[UUID]:
        return ids_in_trail(self.patient)

    @cached_property
    def own_ids(self) -> set[UUID]:
        """Hers, and those of the records that were merged into hers."""
        return {self.patient.public_id, *map(UUID, self.patient.merged_ids)}

    @cached_property
    def last_change(self) -> int | None:
        return trail.changes(self.ids).values_list("pk", flat=True).first()

    @cached_property
    def moves(self) -> list[Event]:
        """Each that took an assessment or a photograph between two women, oldest first."""
        of_two = trail.changes(self.ids).exclude(other_patient=None).order_by("pk")
        return [each for each in of_two if self.names_another(each)]

    def names_another(self, event: Event) -> bool:
        return not self.own_ids.issuperset(filter(None, (event.patient, event.other_patient)))

    def was_elsewhere(self, assessment: Assessment, moment: datetime) -> bool:
        """Whether it was in another woman's record then."""
        later = [
            each for each in self.moves if each.subject == assessment.public_id and each.at > moment
        ]
        return bool(later) and later[0].other_patient not in self.own_ids
