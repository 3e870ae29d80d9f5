"""Recording, correcting, moving and withdrawing assessments, from flat values."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.audit.trail import Actor
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, terms, variables
from bcct_app.patients.actions import judgements, moving, records, steps
from bcct_app.patients.actions.locks import lock_assessment
from bcct_app.patients.actions.storing import store
from bcct_app.patients.actions.write import Write
from bcct_app.patients.entries import Stored
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Source, Variable, Visit


class AlreadyStored(Conflict):
    def __init__(self, assessment: Assessment) -> None:
        super().__init__(
            "This patient already has an assessment with that date, visit label and operator, "
            "and its values differ. Correct that one, or change one of the three.",
            code="already_stored",
        )
        self.assessment = assessment


@transaction.atomic
def record_assessment(
    *, actor: Actor, values: Values, grade_source: Source
) -> tuple[Assessment, bool]:
    """Store and grade an assessment, creating its patient and visit if they are new.

    Returns it and whether it is new: sending the same values twice stores them once. It fills
    blanks on the patient and the visit, but a value that contradicts a stored one is a Conflict.
    """
    lists, defined = terms.Lists(adding=True), variables.defined()
    values = {**dict.fromkeys(fields.IDENTITY), **values}
    values = fields.clean(values, variables=defined)
    given = fields.filled(lists.respell(values))
    records.lock_or_create(
        actor=actor, identifier=given["patient_id"], centre=given.get("centre", "")
    )
    entry = Stored(actor, [given["patient_id"]]).compare(given, grade_source)

    if entry.assessment:
        if entry.changes.keys() - {"grade_source"}:
            raise AlreadyStored(entry.assessment)
        if entry.changes:
            store(actor=actor, entries=[entry], lists=lists)
        return _fresh(entry.assessment), False
    fields.refuse_overwriting(entry.overwritten, defined)
    entry.check_dates()
    (assessment,) = store(actor=actor, entries=[entry], lists=lists)
    if "grade" in given:
        _refuse_ungradable(assessment.visit, grade_source)
    return assessment, True


@transaction.atomic
def correct_assessment(
    *,
    actor: Actor,
    assessment: Assessment,
    revision: int,
    values: Values,
    reason: str,
    grade_source: Source | None = None,
    confirmed: Collection[str] = (),
) -> Assessment:
    """Set the values given, where an empty one clears its field.

    A new `patient_id`, `assessed_on` or `visit` moves the assessment, and any `move_queries` have
    to be among those `confirmed`. Without a `grade_source`, a mended grade keeps the source that
    it had, and a first one is a clinician's.
    """
    of_visit = variables.defined(Variable.Level.VISIT)
    values = terms.respell(fields.clean(values, fields.OF_ASSESSMENT, of_visit))
    reason = fields.clean_reason(reason)
    assessment = lock_assessment(assessment, revision)
    if assessment.withdrawn_at:
        raise Conflict("This assessment has been withdrawn. Reinstate it before correcting it.")
    visit = assessment.visit
    source = grade_source or _source_of_a_mend(visit)
    before = fields.assessment_values(assessment)
    changes = fields.corrections(values, before)
    is_moving = bool(fields.pick(changes, fields.OCCASION))
    if is_moving and fields.pick(changes, fields.JUDGEMENTS):
        raise Conflict(
            "A grade or an opinion belongs to the visit. Save that change first, then move it."
        )
    if is_moving and (changed := fields.variables_in(changes)):
        fault = "belongs to the visit. Save that change first, then move it."
        raise Conflict({name: f"{of_visit[name].label} {fault}" for name in changed})
    if not is_moving and visit.is_confirmed_by(values.get("grade"), source):
        before["grade_source"], changes["grade_source"] = visit.grade_source, source.value
    if not changes:
        return assessment
    if changes.get("grade") and not visit.grade:
        _refuse_ungradable(visit, source)

    write, former_patient = Write(actor, reason), visit.patient
    if new_identity := fields.pick(changes, fields.IDENTITY):
        moving.move(
            write, assessment, fields.pick(before, fields.IDENTITY), new_identity, confirmed
        )
    mends = fields.pick(changes, changes.keys() - fields.IDENTITY)
    others = moving.others_on_visit(assessment)
    steps.change_assessment(write, assessment, mends, before=before, source=source, others=others)
    write.save()
    if "patient_id" in changes:
        hooks.run("moved", actor, _fresh(assessment), former_patient, reason)
    return _fresh(assessment)


@transaction.atomic
def withdraw_assessment(
    *, actor: Actor, assessment: Assessment, revision: int, reason: str
) -> None:
    """Keep it on record, with what came with it, but out of every grade, list, export and model."""
    assessment = lock_assessment(assessment, revision)
    write = Write(actor, fields.clean_reason(reason))
    if assessment.withdrawn_at:
        raise Conflict("This assessment is already withdrawn.")
    assessment.withdrawn_at = timezone.now()
    write.change(assessment)
    write.audit("assessment.withdrawn", assessment, assessment.visit.patient)
    judgements.take_away(write, assessment, moving.others_on_visit(assessment))
    write.save()


@transaction.atomic
def reinstate_assessment(
    *, actor: Actor, assessment: Assessment, revision: int, reason: str
) -> None:
    assessment = lock_assessment(assessment, revision)
    moving.require_vacancy(assessment.visit, assessment.operator, assessment)
    write = Write(actor, fields.clean_reason(reason))
    if not assessment.withdrawn_at:
        raise Conflict("This assessment is not withdrawn.")
    assessment.withdrawn_at = None
    write.change(assessment)
    write.audit("assessment.reinstated", assessment, assessment.visit.patient)
    judgements.bring(write, assessment)
    write.save()


def _source_of_a_mend(visit: Visit) -> Source:
    return Source.IMPORT if visit.grade_source == Source.IMPORT else Source.CLINICIAN


def _refuse_ungradable(visit: Visit, source: Source) -> None:
    """A file or a system is only warned: it may hold what was recorded long ago."""
    standing = visit.standing
    if source == Source.CLINICIAN and not standing.is_graded:
        raise ValidationError({"grade": f"{standing.explanation} Leave out your own grade."})


def _fresh(assessment: Assessment) -> Assessment:
    return Assessment.objects.unscoped().get(pk=assessment.pk)
