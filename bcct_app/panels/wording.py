"""A report's figures as text."""

import math

from bcct_app.clinical.agreement import Estimate

UNDEFINED = "–"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none"


def interval(estimate: Estimate) -> str:
    if not estimate.standard_error > 1e-9:
        return number(estimate.value)
    return f"{number(estimate.value)} ({number(estimate.low)} to {number(estimate.high)})"


def number(value: float) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:z.2f}".replace("-", "−")


def per_hundred(estimate: Estimate, unit: str) -> str:
    """A share, or a difference between two, with its interval."""
    if math.isnan(estimate.value):
        return UNDEFINED
    value, low, high = (f"{100 * each:z.1f}".replace("-", "−") for each in estimate[:3])
    return f"{value}{unit} ({low} to {high})"
