"""The one way to create or change each kind of record. A form, the API and a file all come here.

The values are clean, and spelt as the lists have them.
"""

from collections.abc import Sequence
from datetime import date
from uuid import UUID

from bcct_app.patients import centres, fields, identifiers
from bcct_app.patients.actions import judgements
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Patient, Source, Variable, Visit
from bcct_app.patients.predictions import predict

_FINDINGS = frozenset(fields.FINDINGS)
_TREATMENT = frozenset(fields.TREATMENT)
_OF_PATIENT = frozenset((*fields.OF_PATIENT, *fields.OPERATIONS))


def create_patient(write: Write, identifier: str, treatment: Values, **columns: UUID) -> Patient:
    if centre := centres.for_new_patient(write.actor, treatment.get("centre", "")):
        treatment = {**treatment, "centre": centre}
    patient = write.add(Patient, **identifiers.columns(identifier), **columns)
    _set_treatment(write, patient, treatment)
    after = {"patient_id": identifier, **treatment}
    write.audit("patient.created", patient, patient, after=after, reason="")
    return patient


def change_patient(write: Write, patient: Patient, changes: Values) -> None:
    """Her identifier, her treatment or her variables."""
    if not changes:
        return
    before = fields.as_stored(changes, fields.patient_values(patient))
    if "centre" in changes:
        centres.require_own(write.actor, changes["centre"])
        write.leave_centre(patient, patient.centre)
    if "patient_id" in changes:
        _rename(patient, changes["patient_id"])
    _set_treatment(write, patient, changes)
    write.change(patient)
    action = "patient.corrected" if fields.filled(before) else "patient.completed"
    write.audit(action, patient, patient, before=before, after=changes)


def remember_identifier(patient: Patient, former: str) -> None:
    if not patient.former_identifiers.filter(identifier=former).exists():
        patient.former_identifiers.create(**identifiers.columns(former))


def create_visit(write: Write, patient: Patient, day: date | None, label: str) -> Visit:
    """It has no event of its own: whatever it is made for has one."""
    write.concern(patient)
    return write.add(Visit, patient=patient, date=day, label=label)


def create_assessment(
    write: Write, visit: Visit, values: Values, *, source: Source, replacing: Values
) -> Assessment:
    """`replacing` holds the visit's stored values that these overwrite, for the trail."""
    findings = fields.pick(values, _FINDINGS)
    operator = values.get("operator", "")
    assessment = write.add(Assessment, visit=visit, operator=operator, **findings)
    if findings.get("landmarks"):
        write.marked.append(assessment)
    judgements.give(write, assessment, values, source)
    set_variables(write, visit, values)
    predict(assessment, write.grader, write.rows)
    after = _without_patient(values)
    write.audit("assessment.recorded", assessment, visit.patient, before=replacing, after=after)
    return assessment


def change_assessment(
    write: Write,
    assessment: Assessment,
    changes: Values,
    *,
    before: Values,
    source: Source,
    others: Sequence[Assessment],
) -> None:
    """Its findings, and what its visit holds. `others` are that visit's live ones."""
    changes = _without_patient(changes)
    if not changes:
        return
    for name, value in fields.pick(changes, _FINDINGS).items():
        setattr(assessment, name, value)
        write.change(assessment)
    if "landmarks" in changes:
        write.marked.append(assessment)
    judgements.mend(write, assessment, changes, before=before, source=source, others=others)
    set_variables(write, assessment.visit, changes)
    before = fields.as_stored(changes, before)
    patient = assessment.visit.patient
    write.audit("assessment.corrected", assessment, patient, before=before, after=changes)


def set_variables(write: Write, record: Patient | Visit, values: Values) -> None:
    """Those among these values that are of this kind of record. None clears one."""
    if fields.has_only_built_in(values):
        return
    level = Variable.Level.PATIENT if isinstance(record, Patient) else Variable.Level.VISIT
    stored = record.variables or {}
    changes = fields.differing(fields.variables_in(values, level), stored)
    if changes:
        record.variables = fields.filled(stored | changes) or None
        write.change(record)
        write.variable_values.update(fields.filled(changes).items())


def _rename(patient: Patient, identifier: str) -> None:
    remember_identifier(patient, patient.identifier)
    patient.former_identifiers.filter(identifier=identifier).delete()
    for column, value in identifiers.columns(identifier).items():
        setattr(patient, column, value)


def _set_treatment(write: Write, patient: Patient, treatment: Values) -> None:
    set_variables(write, patient, treatment)
    for name, value in fields.pick(treatment, _TREATMENT).items():
        if name in fields.LISTED:
            value = write.lists.term(name, value)
        setattr(patient, name, value)
    fields.check_treatment(patient)


def _without_patient(values: Values) -> Values:
    hers = _OF_PATIENT
    if not fields.has_only_built_in(values):
        hers = hers.union(fields.variables_in(values, Variable.Level.PATIENT))
    return {name: value for name, value in values.items() if name not in hers}
