"""What an account or a key that is limited to centres may write. `visibility` limits its reads."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Patient, Term
from bcct_app.patients.visibility import limit_for

# All that is ever said of a patient beyond the limit.
IN_USE_ELSEWHERE = "That identifier is in use outside your centres. Ask a data manager."


def is_among(centre: str, names: Collection[str]) -> bool:
    return Term.key_for(centre) in map(Term.key_for, names)


def reaches(actor: Actor, centre: str) -> bool:
    return not actor.limited_to or is_among(centre, actor.limited_to)


def require_reach(actor: Actor, patient: Patient) -> None:
    """For a patient who was found by her identifier, which is unique across all centres."""
    if actor.limited_to and not reaches(actor, str(patient.centre or "")):
        raise Conflict({"patient_id": IN_USE_ELSEWHERE})


def require_still_within(actor: Actor, keys: Collection[int]) -> None:
    """For patients who were found first and locked afterwards, and may have moved in between."""
    if actor.limited_to and _beyond(actor).filter(pk__in=keys).exists():
        raise Conflict("This patient is no longer in your centres, so nothing was saved.")


def in_use_elsewhere(actor: Actor, identifiers: Collection[str]) -> set[str]:
    if not actor.limited_to:
        return set()
    theirs = _beyond(actor).filter(identifier__in=identifiers)
    return set(theirs.values_list("identifier", flat=True))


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


def after_move(actor: Actor, former: Patient) -> str:
    """The centre of a patient who is created by moving an assessment from another."""
    return str(former.centre or "") if actor.limited_to else ""


def check_row(actor: Actor, values: Values, *, is_new: bool, taken: Collection[str]) -> None:
    """Refuse now what storing a file's row would. `taken` is from `in_use_elsewhere`."""
    if values["patient_id"] in taken:
        raise Conflict({"patient_id": IN_USE_ELSEWHERE})
    if is_new:
        for_new_patient(actor, values.get("centre", ""))
    elif "centre" in values:
        require_own(actor, values["centre"])


def _beyond(actor: Actor) -> QuerySet[Patient]:
    return Patient.objects.unscoped().exclude(limit_for(actor, ""))
