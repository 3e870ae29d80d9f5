"""Schematic drawings for some of the demonstration's visits."""

import io
from collections.abc import Iterable

from django.db import transaction
from PIL import Image

from bcct_app.audit import trail
from bcct_app.clinical import landmarks
from bcct_app.patients import fields
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.fields import OCCASION
from bcct_app.patients.models import Assessment
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.models import Consent, Purpose, View
from bcct_app.photographs.pictures import Picture
from bcct_app.photographs.storing import add_photographs

VISITS = 12
_DRAWN = ("lbc", "bra", "unr", "scar", "colour")


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    """Every other visit is marked already, and the rest are left for the visitor to mark."""
    if Consent.objects.visible_to(actor).exists():
        return
    measured = (
        Assessment.objects.visible_to(actor)
        .live()
        .filter(**{f"{name}__isnull": False for name in _DRAWN})
    )
    latest = measured.filter(visit__label="year 1", prediction__isnull=False).order_by("-pk")
    for number, assessment in enumerate(latest.select_related("visit__patient")[:VISITS]):
        values = fields.assessment_values(assessment)
        visit, figure = assessment.visit, _draw(actor, assessment, View)
        for baseline in measured.filter(visit__patient=visit.patient, visit__label="baseline"):
            _draw(actor, baseline, [View.FRONT])
        if number % 2 == 0:
            front = visit.photographs.get(view=View.FRONT)
            marking = figure.landmarks | {"photograph": str(front.public_id)}
            correct_assessment(
                actor=actor,
                assessment=assessment,
                revision=assessment.revision,
                # Sent beside the marking, the stored measures are checked against the drawing's.
                values={
                    "landmarks": marking,
                    **fields.filled(fields.pick(values, landmarks.DERIVED)),
                },
                reason="Marked on a synthetic drawing.",
            )


def _draw(actor: trail.Actor, assessment: Assessment, views: Iterable[View]) -> Figure:
    values = fields.assessment_values(assessment)
    side = assessment.visit.patient.treated_side
    figure = Figure.measuring(**fields.pick(values, _DRAWN), treated_side=side)
    add_photographs(
        actor=actor,
        values=fields.pick(values, OCCASION),
        pictures={view: as_picture(figure.draw(view)) for view in views},
        consents=list(Purpose),
    )
    return figure


def as_picture(image: Image.Image) -> Picture:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=90)
    return Picture(content.getvalue(), "jpg", image.size)
