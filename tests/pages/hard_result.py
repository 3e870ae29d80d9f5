"""A synthetic result with as much to say as can be contrived."""

from datetime import date

from bcct_app.grading import regrading
from bcct_app.jobs.models import Job, State
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.photographs import pictures, storing
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.models import Purpose, View
from tests.factories import ACTOR, assess, variable
from tests.photographs.factories import image_file


def hard_result():
    """Early, borderline, a range, oddly marked, after a revision and a visit by another model."""
    variable("BREAST-Q satisfaction", "visit", patient_reported=True, better="higher")
    earlier = assess(
        assessed_on=date(2023, 9, 1), surgery_date=date(2023, 6, 1), lbc=2.3, scar=0, colour=0
    )
    add_operation(
        actor=ACTOR, patient=earlier.visit.patient, procedure="revision", date=date(2023, 12, 1)
    )
    occasion = {"patient_id": "P1", "assessed_on": date(2024, 3, 14), "visit": "month 9 in clinic"}
    figure = Figure.measuring(lbc=1.9, bra=2.1, unr=1.8, scar=1, colour=1, treated_side="left")
    visit = storing.add_photographs(
        actor=ACTOR,
        values=occasion,
        pictures={View.FRONT: pictures.prepare(image_file(figure.draw()))},
        consents=[Purpose.CARE],
    )
    marking = figure.landmarks | {"photograph": str(visit.photographs.get().public_id)}
    Job.objects.create(task=regrading.TASK, state=State.FAILED)
    return assess(
        **occasion,
        lbc=None,
        landmarks=marking | {"scale_cm": 12},
        scar=3,
        colour=None,
        patient_opinion="poor",
        visit_breast_q_satisfaction=41,
    )
