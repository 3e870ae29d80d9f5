"""What becomes of photographs when an assessment moves to another patient.

Those of a visit go if the visit does. The one that was marked is of the same woman as its
measures, so it goes with the last assessment that was marked on it.
"""

from collections.abc import Iterator

from bcct_app.audit import trail
from bcct_app.patients.actions import visits
from bcct_app.patients.actions.moving import is_alone_on_visit
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.photographs import consent, measured
from bcct_app.photographs.models import Photograph, Purpose

_REFUSAL_STAYS = {
    Purpose.CARE: "A photograph that would move is hidden, because {old} refused or withdrew her "
    "consent. That decision does not move, so it will be shown whenever {new} consents. If the "
    "decision was really of {new}, record it on her page.",
    Purpose.REVIEW: "A photograph that would move is kept from outside review, because {old} "
    "refused or withdrew her consent. That decision does not move, so a panel can see it whenever "
    "{new} consents. If the decision was really of {new}, record it on her page.",
}


def queries(assessment: Assessment, to: Patient) -> Iterator[str]:
    former = assessment.visit.patient
    takes_all = is_alone_on_visit(assessment) and assessment.visit.photographs.exists()
    if not (takes_all or _marked_for_it_alone(assessment, former)):
        return
    for purpose, sentence in _REFUSAL_STAYS.items():
        stays_hidden = to.pk and consent.is_refused(to, purpose)
        if consent.is_refused(former, purpose) and not stays_hidden:
            yield sentence.format(old=former.identifier, new=to.identifier)


def notes(assessment: Assessment) -> Iterator[str]:
    if is_alone_on_visit(assessment):
        return
    former, staying = assessment.visit.patient, assessment.visit.photographs.all()
    if marked := _marked_for_it_alone(assessment, former):
        yield "The photograph that it was measured on goes too."
        staying = staying.exclude(pk=marked.pk)
    if titles := "; ".join(each.title for each in staying):
        yield f"These photographs stay on {former.identifier}: {titles}. Delete any not of her."


def bring_marked_photograph(
    actor: trail.Actor, assessment: Assessment, former: Patient, reason: str
) -> None:
    if photograph := _marked_for_it_alone(assessment, former):
        move_photograph(actor, photograph, assessment.visit, reason)


def move_photograph(actor: trail.Actor, photograph: Photograph, to: Visit, reason: str) -> None:
    """To another patient's visit. The caller holds both women's locks."""
    former_visit, former, patient = photograph.visit, photograph.visit.patient, to.patient
    photograph.visit = to
    photograph.save(update_fields=["visit"])
    trail.record(
        actor=actor,
        action="photograph.moved",
        subject=photograph,
        patient=patient,
        other_patient=former,
        before={"patient_id": former.identifier, "visit": former_visit.title},
        after={"patient_id": patient.identifier, "visit": to.title},
        reason=reason,
    )
    visits.remove_if_empty(former_visit)


def _marked_for_it_alone(assessment: Assessment, patient: Patient) -> Photograph | None:
    """The patient's photograph that it was marked on, if no other assessment of hers was too."""
    hers = Photograph.objects.unscoped().filter(visit__patient=patient)
    marked = hers.filter(markings__assessment=assessment).first()
    if marked and set(measured.assessments_marked_on(marked)) <= {assessment}:
        return marked
    return None
