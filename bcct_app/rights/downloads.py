"""Everything about one patient, as a file to download."""

from dataclasses import dataclass
from typing import IO, Self

from bcct_app.audit import trail
from bcct_app.core.filenames import download_name
from bcct_app.core.models import Conflict
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than
from bcct_app.panels import blindness
from bcct_app.patients.models import Patient
from bcct_app.photographs import measured
from bcct_app.rights.copy import archive
from bcct_app.rights.copy.holdings import Holdings

MOST_AT_ONCE = 2000  # Events.
MOST_PHOTOGRAPHS_AT_ONCE = 24


@dataclass(frozen=True)
class Everything(Recipe):
    title = "Everything about a patient"

    patient: int  # Her key.
    # A later change may have withdrawn a consent, or shown an assessment to be another woman's.
    last_change: int | None
    hidden_too: bool

    @classmethod
    def of(cls, hers: Holdings, *, hidden_too: bool = False) -> Self:
        _require_sight(hers)
        return cls(hers.user, hers.patient.pk, hers.last_change, hidden_too)

    @property
    def name(self) -> str:
        return download_name("patient-record", "zip")

    def is_long(self) -> bool:
        hers = self._holdings()
        if len(hers.photographs) > MOST_PHOTOGRAPHS_AT_ONCE:
            return True
        return more_than(MOST_AT_ONCE, trail.about(hers.ids))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        hers = self._holdings()
        _require_sight(hers)
        trail.catch_up()
        trail.record_read(
            actor=self.user,
            action="patient.downloaded",
            subject=hers.patient,
            patient=hers.patient,
            after={"with_hidden_photographs": True} if self.hidden_too else None,
        )
        archive.write(file, hers, progress, hidden_too=self.hidden_too)
        if self._holdings().last_change != self.last_change:
            raise Conflict("Her record changed while the file was being made. Ask for it again.")

    def is_withheld(self) -> bool:
        try:
            hers = self._holdings()
        except ChoiceGone:
            return True
        return hers.last_change != self.last_change or _is_judging_her(hers)

    def _holdings(self) -> Holdings:
        patient = Patient.objects.visible_to(self.user).filter(pk=self.patient).first()
        if patient is None:
            raise ChoiceGone
        return Holdings(self.user, patient)


def _require_sight(hers: Holdings) -> None:
    """The file has her ratings and markings, so it is not for someone who is judging her blind."""
    if _is_judging_her(hers) or not all(blindness.unblind(hers.user, each) for each in hers.panels):
        raise Conflict(
            "You are a rater or an observer in a study that has her photographs, and have to stay "
            "blind. Ask another administrator to download this, or wait until your part is done."
        )


def _is_judging_her(hers: Holdings) -> bool:
    if any(blindness.is_blinded(hers.user, panel) for panel in hers.panels):
        return True
    return any(measured.is_blind_to(hers.user, visit) for visit in hers.visits)
