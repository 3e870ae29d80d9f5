"""The difference in colour between the breasts, and between a scar and the skin beside it.

Colours are CIELAB under D65, and a difference is ΔE*ab (CIE 1976). Nothing here has been tested on
a photograph of a person.
"""

from typing import NamedTuple

from bcct_app.clinical.landmarks import Marking
from bcct_app.imaging.colour.patches import Ring, Withheld, pixels_per_cm
from bcct_app.imaging.colour.scar import compare_scar
from bcct_app.imaging.colour.skin import compare_breasts
from bcct_app.imaging.pixels import Pixels

__all__ = ["Colours", "Ring", "measure_colours"]

# Black against white. Only paint or cloth could differ by more.
LARGEST_DIFFERENCE = 100.0


class Colours(NamedTuple):
    measures: dict[str, float]
    withheld: list[str]  # A sentence for each reason why a measure is left out.
    regions: dict[str, list[Ring]]  # "skin", "scar" and "beside_scar". Fill by the even-odd rule.


def measure_colours(pixels: Pixels, marking: Marking) -> Colours:
    """The four skin measures, and `scar_de` if a scar is traced, for a cleaned marking.

    A measure that the picture cannot give is left out, with its regions, and `withheld` says why.
    """
    comparisons = [compare_breasts]
    if "scar_line" in marking:
        comparisons.append(compare_scar)

    colours = Colours({}, [], {})
    for compare in comparisons:
        try:
            measures, regions = compare(pixels, marking, pixels_per_cm(marking))
        except Withheld as reason:
            if str(reason) not in colours.withheld:
                colours.withheld.append(str(reason))
            continue
        for name, value in measures.items():
            colours.measures[name] = round(min(float(value), LARGEST_DIFFERENCE), 2)
        colours.regions.update(regions)
    return colours
