"""A workbook's number as its cell shows it, so that 7 formatted `0000` is the text 0007."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache

_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(General|@|[0#?.,]+(?:E[+-]0+)?)|(.)', re.I)
_FRACTION = re.compile(r"\?/[?\d]")


def cell_text(value: object, code: str = "General") -> str:
    """The text for a cell that holds a number, a date, a time or a truth value."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown(value, code)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def shown(number: float, code: str) -> str:
    """The format's padding and fixed text are kept. Rounding or grouping digits would mislead."""
    text = repr(number).removesuffix(".0")
    if code == "General" or number < 0 or not math.isfinite(number):
        return text
    parts = _parts(code)
    masks = [part for part, is_mask in parts if is_mask]
    if not masks or _FRACTION.search(code):
        return text
    value = Decimal(text)
    if _is_percentage(code):
        value = value.scaleb(2)
    whole, _, fraction = f"{value:f}".partition(".")
    if len(masks) == 1:
        return _filled_in(parts, [_padded(whole, fraction, masks[0])])
    if fraction or "." in "".join(masks):
        return text
    return _filled_in(parts, _share_out(whole, masks))


def _filled_in(parts: Sequence[tuple[str, bool]], fills: list[str]) -> str:
    """The format with each mask replaced by its digits."""
    pieces = []
    for part, is_mask in parts:
        if is_mask:
            pieces.append(fills.pop(0))
        else:
            pieces.append(part)
    return "".join(pieces).strip()


def _padded(whole: str, fraction: str, mask: str) -> str:
    """The digits with as many zeros on each side as a mask such as 000.00 asks for."""
    before, _, after = mask.upper().partition("E")[0].partition(".")
    whole = whole.zfill(before.count("0"))
    fraction = fraction.ljust(after.count("0"), "0")
    if fraction:
        return f"{whole}.{fraction}"
    return whole


@lru_cache(maxsize=256)
def _parts(code: str) -> tuple[tuple[str, bool], ...]:
    """The format for positive numbers, as fixed texts and masks of digits."""
    parts = []
    for quoted, escaped, mask, other in _PART.findall(code):
        if other == ";":
            break
        parts.append((mask or quoted or escaped or other, bool(mask)))
    return tuple(parts)


@lru_cache(maxsize=256)
def _is_percentage(code: str) -> bool:
    """A % that is quoted or escaped is only text, and does not multiply the number by 100."""
    for *_, other in _PART.findall(code):
        if other in (";", "%"):
            return other == "%"
    return False


def _share_out(digits: str, masks: list[str]) -> list[str]:
    """Fill a format such as 000-0000 from the right. The first mask takes what is left over."""
    fills = []
    for mask in reversed(masks[1:]):
        fills.append(digits[-len(mask) :].zfill(mask.count("0")))
        digits = digits[: -len(mask)]
    return [digits.zfill(masks[0].count("0")), *reversed(fills)]
