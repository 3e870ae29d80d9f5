"""Synthetic records, made through the product's own write functions."""

from datetime import date

from bcct_app.audit.trail import Named
from bcct_app.clinical.harris import GRADES
from bcct_app.grading import versions
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.grading.rule import Rule
from bcct_app.patients.actions.assessments import (
    correct_assessment,
    record_assessment,
    reinstate_assessment,
    withdraw_assessment,
)
from bcct_app.patients.actions.records import correct_patient, register_patient
from bcct_app.patients.actions.variables import define_variable
from bcct_app.patients.models import Assessment, Patient, Source
from bcct_app.patients.terms import Lists

ACTOR = Named("user:tester")
DAY = date(2024, 3, 14)


def assess(patient_id="P1", *, source=Source.IMPORT, **values):
    """An assessment that the published rule grades Good, with a score of 1.706."""
    usual = {"patient_id": patient_id, "assessed_on": DAY, "lbc": 1.2, "scar": 1, "colour": 1}
    assessment, _ = record_assessment(actor=ACTOR, values=usual | values, grade_source=source)
    return fresh(assessment)


def register(patient_id, **treatment):
    """A patient who has no visit yet."""
    return register_patient(actor=ACTOR, values={"patient_id": patient_id, **treatment})[0]


def term(kind, name):
    return Lists(adding=True).term(kind, name)


def correct(assessment, **values):
    return correct_assessment(**_as_it_stands(assessment), values=values)


def correct_her(patient, **values):
    revision = Patient.objects.get(pk=patient.pk).revision
    return correct_patient(
        actor=ACTOR, patient=patient, revision=revision, values=values, reason="A slip"
    )


def withdraw(assessment):
    withdraw_assessment(**_as_it_stands(assessment))


def reinstate(assessment):
    reinstate_assessment(**_as_it_stands(assessment))


def _as_it_stands(assessment):
    current = fresh(assessment)
    return {"actor": ACTOR, "assessment": current, "revision": current.revision, "reason": "A slip"}


def fresh(assessment):
    return Assessment.objects.get(pk=assessment.pk)


def model(weights=None, thresholds=(1, 2, 3), *, grades=GRADES, position=None):
    """A stored model, on LBC alone unless told otherwise, and active if it has a position."""
    rule = Rule(weights or {"lbc": 1.0}, tuple(thresholds), grades)
    definition = versions.definition(
        kind="osvm", features=list(rule.weights), parameters={}, rule=rule, summary={}
    )
    version = versions.create_version(
        actor=ACTOR, title="Test model", origin=Origin.TRAINED, definition=definition
    )
    if position is not None:
        versions.activate(actor=ACTOR, version=version, position=position)
    return version


def use_only_the_published_rule():
    versions.set_active(actor=ACTOR, versions=[ModelVersion.objects.get(origin=Origin.PUBLISHED)])


def variable(label, level="patient", **definition):
    return define_variable(actor=ACTOR, level=level, label=label, **definition)
