"""Analysing a stored photograph, while she consents.

`imaging` takes a second to load, so the rest of this app imports this module only where it is used.
"""

from bcct_app.clinical.landmarks import Marking
from bcct_app.imaging.colour import Colours, measure_colours
from bcct_app.imaging.pixels import Pixels
from bcct_app.photographs import viewing
from bcct_app.photographs.models import Photograph


def pixels_of(photograph: Photograph) -> Pixels:
    with viewing.open_unseen(photograph) as file:
        return Pixels.read(file)


def colours_of(photograph: Photograph, marking: Marking) -> Colours:
    return measure_colours(pixels_of(photograph), marking)
