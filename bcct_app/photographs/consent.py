"""Recording consent, and the one rule for which photographs may be shown."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery

from bcct_app.audit import trail
from bcct_app.patients import centres
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Patient
from bcct_app.patients.visibility import OfVisitQuerySet
from bcct_app.photographs.models import Consent, Photograph, Purpose


def viewable(purpose: Purpose) -> OfVisitQuerySet[Photograph]:
    """The photographs that may be shown for this purpose now. Ask again at every request.

    Outside review needs both consents: without consent to care the unit may show them to no one.
    Consent is all that this looks at, so narrow it to what the actor may see.
    """
    photographs = Photograph.objects.unscoped()
    for needed in {Purpose.CARE, purpose}:
        latest = _newest_first(needed).filter(patient=OuterRef("visit__patient"))
        consents = Subquery(latest.values("given")[:1])
        photographs = photographs.alias(**{str(needed): consents}).filter(**{str(needed): True})
    return photographs


def decision(patient: Patient, purpose: Purpose) -> Consent | None:
    """The decision that stands, if she has been asked."""
    return _newest_first(purpose).filter(patient=patient).first()


def is_given(patient: Patient, purpose: Purpose) -> bool:
    latest = decision(patient, purpose)
    return latest is not None and latest.given


@transaction.atomic
def record_consent(
    *, actor: trail.Actor, patient: Patient, purpose: Purpose, given: bool, reason: str = ""
) -> None:
    """Give, refuse or withdraw it. Repeating the decision that stands changes nothing."""
    if purpose not in Purpose.values:
        raise ValidationError(f"Consent is for one of: {', '.join(Purpose.values)}.")
    patient = lock_patient(patient)
    centres.require_still_within(actor, [patient.pk])
    latest = decision(patient, purpose)
    if latest and latest.given == given:
        return
    consent = patient.consents.create(purpose=purpose, given=given)
    verb = "given" if given else "withdrawn" if latest else "refused"
    trail.record(
        actor=actor,
        action=f"consent.{verb}",
        subject=consent,
        patient=patient,
        after={"photographs_for": Purpose(purpose).value},
        reason=reason,
    )


def prevailing(decisions: Iterable[Consent | None]) -> Consent | None:
    """Of two records' decisions, a no: whoever recorded a later yes may not have known of it."""
    return min(filter(None, decisions), key=lambda each: each.given, default=None)


def keep_refusals(actor: trail.Actor, *merging: Patient) -> None:
    reason = "Merged with a record in which she does not consent."
    for purpose in Purpose:
        decisions = [decision(patient, purpose) for patient in merging]
        if (kept := prevailing(decisions)) and not kept.given:
            for each in filter(None, decisions):
                record_consent(
                    actor=actor, patient=each.patient, purpose=purpose, given=False, reason=reason
                )


def is_refused(patient: Patient, purpose: Purpose) -> bool:
    """Or withdrawn, as against never asked."""
    latest = decision(patient, purpose)
    return latest is not None and not latest.given


def refusing(purpose: Purpose, actor: trail.Actor) -> set[int]:
    """The keys of the patients of whom `is_refused` holds."""
    latest = _newest_first(purpose).filter(patient=OuterRef("pk")).values("given")[:1]
    patients = Patient.objects.visible_to(actor).alias(given=Subquery(latest))
    return set(patients.filter(given=False).values_list("pk", flat=True))


def _newest_first(purpose: Purpose) -> QuerySet[Consent]:
    return Consent.objects.unscoped().filter(purpose=purpose).order_by("-pk")
