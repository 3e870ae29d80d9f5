"""Rounding for a person to read. Nothing that is stored or exported is rounded here."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

MOST_DECIMALS = 17  # All that a float has.


def round_half_up(value: float, decimals: int) -> Decimal:
    """As it is done by hand: 1.25 is 1.3, where Python gives 1.2."""
    whole = Decimal(str(value)).scaleb(decimals).to_integral_value(ROUND_HALF_UP)
    return Decimal(int(whole)).scaleb(-decimals)


def round_keeping(value: float, decimals: int, judge: Callable[[float], object]) -> Decimal:
    """To `decimals`, or as many more as `judge` needs to say the same of the rounded number."""
    verdict = judge(value)
    while decimals < MOST_DECIMALS and judge(float(round_half_up(value, decimals))) != verdict:
        decimals += 1
    return round_half_up(value, decimals)
