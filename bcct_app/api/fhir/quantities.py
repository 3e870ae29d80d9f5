"""Measures as quantities with UCUM units."""

import re
from decimal import Decimal

from bcct_app.api.fhir.elements import Element
from bcct_app.api.fhir.terminology import Json
from bcct_app.clinical.measures import Measure

UCUM = "http://unitsofmeasure.org"

# For each of our units, the UCUM codes that convert to it, by a power of ten. Its own is first.
_POWERS = {"cm": {"cm": 0, "mm": -1}, "cm²": {"cm2": 0, "mm2": -2}, "": {"1": 0}}
# How each code may be spelt for people, in `unit`.
_SPELLINGS = {
    "cm": r"cm|centimet(re|er)s?",
    "mm": r"mm|millimet(re|er)s?",
    "cm2": r"cm\^?[2²]|square centimet(re|er)s?",
    "mm2": r"mm\^?[2²]|square millimet(re|er)s?",
    "1": r"1?|\{?(score|ratio)\}?",
}


def quantity(value: float, unit: str = "") -> Json:
    return {"value": value, "unit": unit, "system": UCUM, "code": next(iter(_POWERS[unit]))}


def read_quantity(element: Element, measure: Measure) -> float:
    """A Quantity's value in the measure's own unit."""
    element.only("value", "unit", "system", "code")
    if element["system"].text() not in ("", UCUM):
        element["system"].refuse(f"Units must be from {UCUM}.")
    powers = _POWERS[measure.unit]
    code, unit = element["code"].text(), element["unit"].text()
    code = "1" if code in ("{score}", "{ratio}") else code or _code_for(unit)
    if code not in powers:
        element.refuse(f"Give {measure.label} with the UCUM code {' or '.join(powers)}.")
    if unit and _code_for(unit) != code:
        element["unit"].refuse(f"The unit does not match the code, {code}. Check which is right.")
    # In binary, 12.3 / 10 is not 1.23, and a score on a threshold could change its grade.
    return float(Decimal(str(element["value"].number())).scaleb(powers[code]))


def _code_for(unit: str) -> str:
    return next((code for code, spelt in _SPELLINGS.items() if re.fullmatch(spelt, unit)), "")
