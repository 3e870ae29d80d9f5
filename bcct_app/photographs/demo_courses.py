"""Invented patients whose visits can be set side by side, each drawn as if from another place."""

from datetime import date
from typing import Any, NamedTuple

from django.db import transaction
from PIL import Image

from bcct_app.audit import trail
from bcct_app.clinical import asymmetry
from bcct_app.clinical.alignment import Placement
from bcct_app.clinical.eligibility import Procedure
from bcct_app.patients.actions.assessments import record_assessment
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Patient, Source
from bcct_app.photographs import drawings
from bcct_app.photographs.demo import as_picture
from bcct_app.photographs.drawings import Breast, Figure
from bcct_app.photographs.models import Purpose, View
from bcct_app.photographs.storing import add_photographs


class Shot(NamedTuple):
    patient_id: str
    visit: str
    day: date
    # LBC, how far the nipple has moved outwards, UNR, scar and colour.
    measures: tuple[float, float, float, int, int]
    magnification: float
    tilt_degrees: float


REVISED, REVISION_DAY = "DEMO-201", date(2024, 9, 16)
PATIENTS = {REVISED: "left", "DEMO-202": "right"}  # With the treated side.
UNTREATED = Breast(nipple=(10.5, 22), depth=27)  # The same at every visit.
TREATMENT = {"surgery_date": date(2022, 2, 7), "radiotherapy_end": date(2022, 5, 2)}
# The last comes first on the home page.
SHOTS = (
    Shot(REVISED, "year 1", date(2023, 5, 15), (2.1, 0.9, 1.8, 1, 1), 0.9, 2),
    Shot(REVISED, "year 2", date(2024, 5, 13), (4.2, 2.1, 3.3, 2, 1), 0.75, -4),
    Shot("DEMO-202", "year 1", date(2023, 5, 22), (0.8, 0.4, 0.9, 1, 0), 1.1, 0),
    Shot("DEMO-202", "year 3", date(2025, 5, 19), (2.4, 1.2, 2.1, 1, 1), 0.8, 3),
    Shot(REVISED, "year 3", date(2025, 9, 22), (1.3, 0.6, 1.2, 1, 1), 1.05, 0),
)


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    if Patient.objects.visible_to(actor).filter(identifier__in=PATIENTS).exists():
        return
    for shot in SHOTS:
        _photograph_and_mark(actor, shot)
    revised = Patient.objects.visible_to(actor).get(identifier=REVISED)
    add_operation(actor=actor, patient=revised, procedure=Procedure.REVISION, date=REVISION_DAY)


def _photograph_and_mark(actor: trail.Actor, shot: Shot) -> None:
    lbc, outwards, unr, scar, colour = shot.measures
    side = PATIENTS[shot.patient_id]
    nipple = (UNTREATED.nipple[0] + outwards, UNTREATED.nipple[1] - unr)
    treated = Breast(nipple, UNTREATED.depth - lbc, UNTREATED.width - lbc / 5, scar, colour)
    figure = Figure(UNTREATED, treated) if side == "left" else Figure(treated, UNTREATED)
    image, marking = _as_taken(figure, shot)
    occasion = {"patient_id": shot.patient_id, "assessed_on": shot.day, "visit": shot.visit}
    # Without consent to review, they stay out of the demonstration's panels and queue.
    visit = add_photographs(
        actor=actor,
        values=occasion,
        pictures={View.FRONT: as_picture(image)},
        consents=[Purpose.CARE],
    )
    marking["photograph"] = str(visit.photographs.get().public_id)
    findings = {"landmarks": marking, "scar": scar, "colour": colour, "notes": "Synthetic patient"}
    values = {**occasion, **TREATMENT, "treated_side": side, **findings}
    record_assessment(actor=actor, values=values, grade_source=Source.IMPORT)


def _as_taken(figure: Figure, shot: Shot) -> tuple[Image.Image, dict[str, Any]]:
    """The drawing and its true marking, magnified and tilted about the drawing's top centre."""
    drawn = figure.draw()
    pivot = (drawings.SIZE[0] / 2, 0)
    offset = asymmetry.turned([each / shot.magnification for each in pivot], shot.tilt_degrees)
    corner = (pivot[0] - offset[0], pivot[1] - offset[1])  # Of the new picture, in the drawing.
    to_picture = Placement(corner, -shot.tilt_degrees, shot.magnification)
    a, b, c, d, *_ = Placement((0, 0), shot.tilt_degrees, 1 / shot.magnification).matrix
    image = drawn.transform(
        drawn.size,
        Image.Transform.AFFINE,
        (a, c, corner[0], b, d, corner[1]),
        Image.Resampling.BILINEAR,
        fillcolor=drawn.getpixel((0, 0)),
    )
    points = to_picture.moved(figure.landmarks)
    return image, {**figure.landmarks, **points, "tilt_degrees": shot.tilt_degrees}
