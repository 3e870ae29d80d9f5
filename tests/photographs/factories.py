"""Plain coloured rectangles, stored through the product's own write function."""

import io

from PIL import Image

from bcct_app.photographs import pictures, storing
from bcct_app.photographs.models import Purpose, View
from tests.factories import ACTOR, DAY


def image_file(image=None, kind="JPEG", **options):
    file = io.BytesIO()
    (image or Image.new("RGB", (400, 300), "tan")).save(file, kind, **options)
    file.name = f"Mrs Example.{kind.lower()}"
    file.seek(0)
    return file


def photograph(
    patient_id="P1", *, view=View.FRONT, consents=(Purpose.CARE,), colour="tan", **values
):
    picture = pictures.prepare(image_file(Image.new("RGB", (400, 300), colour)))
    visit = storing.add_photographs(
        actor=ACTOR,
        values={"patient_id": patient_id, "assessed_on": DAY, **values},
        pictures={view: picture},
        consents=consents,
    )
    return visit.photographs.latest("pk")
