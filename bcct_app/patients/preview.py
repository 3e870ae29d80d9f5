"""The grade that an assessment would get, worked out without storing anything."""

from bcct_app.audit.trail import Actor
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields, terms
from bcct_app.patients.actions.moving import takes_visit_along
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.predictions import predict


def draft(actor: Actor, values: Values, correcting: Assessment | None = None) -> Assessment:
    """An unsaved, graded assessment of these clean values, set in what is stored about her."""
    patient = stored_patient(actor, values) or Patient()
    visit = stored_visit(actor, values) or Visit(patient=patient, **_occasion(values))
    if correcting and takes_visit_along(correcting, values.get("patient_id", "")):
        for name, score in (correcting.visit.panel_scores | visit.panel_scores).items():
            setattr(visit, f"panel_{name}", score)
    assessment = Assessment(visit=visit, **fields.pick(values, fields.FINDINGS))
    predict(assessment, Grader.active())
    return assessment


def stored_patient(actor: Actor, values: Values) -> Patient | None:
    return Patient.objects.visible_to(actor).filter(identifier=values.get("patient_id", "")).first()


def stored_visit(actor: Actor, values: Values) -> Visit | None:
    hers = Visit.objects.visible_to(actor).filter(patient__identifier=values.get("patient_id", ""))
    return hers.filter(**_occasion(values)).first()


def _occasion(values: Values) -> Values:
    label = terms.Lists(adding=False).spell("visit", values.get("visit", ""))
    return {"date": values.get("assessed_on"), "label": label}
