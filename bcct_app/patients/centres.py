"""What an account or a key that is limited to centres may write. `visibility` limits its reads."""

from django.core.exceptions import ValidationError

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.patients.models import Patient, Term

# All that is ever said of a patient beyond the limit.
IN_USE_ELSEWHERE = "That identifier is in use outside your centres. Ask a data manager."


def reaches(actor: Actor, centre: str) -> bool:
    return not actor.limited_to or Term.key_for(centre) in map(Term.key_for, actor.limited_to)


def require_reach(actor: Actor, patient: Patient) -> None:
    """For a patient who was found by her identifier, which is unique across all centres."""
    if actor.limited_to and not reaches(actor, str(patient.centre or "")):
        raise Conflict({"patient_id": IN_USE_ELSEWHERE})


def require_own(actor: Actor, centre: str) -> None:
    """Or the write would put her out of the actor's own reach."""
    if not reaches(actor, centre):
        theirs = ", ".join(actor.limited_to)
        raise ValidationError({"centre": f"Give her centre as one of yours: {theirs}."})


def for_new_patient(actor: Actor, centre: str) -> str:
    """An actor with one centre need not name it."""
    if not centre and len(actor.limited_to) == 1:
        (centre,) = actor.limited_to
    require_own(actor, centre)
    return centre
