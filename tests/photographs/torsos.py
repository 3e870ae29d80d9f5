"""Synthetic torsos, stored through the product's own write function."""

import io
from functools import cache

from bcct_app.photographs import pictures, storing
from bcct_app.photographs.models import Purpose, View
from benchmarks._torsos import INVENTED, Conditions, Scar, Shift, draw
from tests.factories import ACTOR, DAY

PLAIN = Conditions()
RED_AND_SCARRED = Conditions(shift=Shift((-4, 8, 0)), scar=Scar())


@cache
def torso(conditions=PLAIN):
    return draw(INVENTED, conditions)


def stored_torso(patient_id="P1", conditions=PLAIN):
    visit = storing.add_photographs(
        actor=ACTOR,
        values={"patient_id": patient_id, "assessed_on": DAY},
        pictures={View.FRONT: pictures.prepare(io.BytesIO(torso(conditions).jpeg))},
        consents=[Purpose.CARE],
    )
    return visit.photographs.latest("pk")


def marking_on(photograph, conditions=PLAIN, **more):
    """The true marking, naming its stored photograph."""
    return torso(conditions).marking | {"photograph": str(photograph.public_id), **more}
