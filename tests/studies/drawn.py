"""A queue of synthetic drawings, read by simulated observers."""

import random

from bcct_app.photographs import pictures, storing
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.models import Purpose, View
from tests.factories import ACTOR, DAY
from tests.photographs.factories import image_file
from tests.studies import factories as studies


def read_drawings(count, **settings):
    """They accept about half of the proposals. Ben turns the first picture by 6°."""
    truths = {}
    for number in range(count):
        lbc = 0.5 + number % 7 / 2
        figure = Figure.measuring(
            lbc=lbc, bra=lbc + 1, unr=lbc * 0.8, scar=1, colour=0, treated_side="left"
        )
        visit = storing.add_photographs(
            actor=ACTOR,
            values={"patient_id": f"SYNTHETIC-{number}", "assessed_on": DAY},
            pictures={View.FRONT: pictures.prepare(image_file(figure.draw()))},
            consents=list(Purpose),
        )
        truths[visit] = figure.landmarks

    def mark(reading):
        visit = reading.case.photograph.visit
        marking = dict(truths[visit])
        # Seeded for each reading, since they come in a new order every time.
        chance = random.Random(f"{visit.patient.identifier} {reading.observer} {reading.is_repeat}")
        if visit.patient.identifier == "SYNTHETIC-0" and reading.observer.name == "ben":
            marking["tilt_degrees"] = 6
        elif chance.random() < 0.5:
            return marking | {"origin": "proposal"}
        for side in ("image_left", "image_right"):
            marking[f"{side}_nipple"] = [
                at + chance.gauss(0, 2) for at in marking[f"{side}_nipple"]
            ]
            slip = chance.gauss(0, 4)
            marking[f"{side}_contour"] = [[x, y + slip] for x, y in marking[f"{side}_contour"]]
        return marking

    queue = studies.queue(*truths, **settings)
    for name in ("ana", "ben"):
        studies.read_all(studies.seated(queue, name).observer, mark)
    return queue
