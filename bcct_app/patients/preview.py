"""The grade that an assessment would get, worked out without storing anything."""

from collections.abc import Mapping
from typing import Any

from bcct_app.clinical.measures import MEASURES
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields, terms
from bcct_app.patients.actions import visits
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.predictions import point_to, result_for


def draft(values: Mapping[str, Any], correcting: Assessment | None = None) -> Assessment:
    """An unsaved, graded assessment of these clean values, set in what is stored about her."""
    identifier = values.get("patient_id", "")
    patient = Patient.objects.filter(identifier=identifier).first() or Patient()
    visit = stored_visit(values) or Visit(patient=patient, **_occasion(values))
    if correcting and visits.takes_visit_along(correcting, identifier):
        for name, score in (correcting.visit.panel_scores | visit.panel_scores).items():
            setattr(visit, f"panel_{name}", score)
    assessment = Assessment(visit=visit, **fields.pick(values, MEASURES))
    point_to(assessment, result_for(assessment, Grader.active()))
    return assessment


def stored_visit(values: Mapping[str, Any]) -> Visit | None:
    hers = Visit.objects.filter(patient__identifier=values.get("patient_id", ""))
    return hers.filter(**_occasion(values)).first()


def visits_beside(values: Mapping[str, Any]) -> list[Visit]:
    """Her visits on that day under other labels, if these values would start one more."""
    if not values.get("assessed_on") or stored_visit(values):
        return []
    hers = Visit.objects.filter(patient__identifier=values.get("patient_id", ""))
    return list(hers.filter(date=values["assessed_on"]).order_by("pk"))


def _occasion(values: Mapping[str, Any]) -> dict[str, Any]:
    label = terms.Lists(adding=False).spell("visit", values.get("visit", ""))
    return {"date": values.get("assessed_on"), "label": label}
