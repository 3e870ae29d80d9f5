"""A workbook's number as its cell shows it, so that 7 formatted `0000` is the text 0007."""

import re
from decimal import Decimal
from functools import lru_cache

_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|(General|@|[0#?.,]+(?:E[+-]0+)?)|(.)', re.I)


def shown(number: float, code: str) -> str:
    """It keeps padding and fixed text, but never rounds or groups digits: both would mislead."""
    text = repr(number).removesuffix(".0")
    if code == "General" or number < 0:
        return text
    parts = _parts(code)
    masks = [part for part, is_mask in parts if is_mask]
    if not masks:
        return text
    value = Decimal(text).scaleb(2) if ("%", False) in parts else Decimal(text)
    whole, _, fraction = f"{value:f}".partition(".")
    if len(masks) > 1 and (fraction or "." in "".join(masks)):
        return text
    if len(masks) == 1:
        before, _, after = masks[0].upper().partition("E")[0].partition(".")
        fraction = fraction.ljust(after.count("0"), "0")
        fills = [whole.zfill(before.count("0")) + (f".{fraction}" if fraction else "")]
    else:
        fills = _share_out(whole, masks)
    return "".join(fills.pop(0) if is_mask else part for part, is_mask in parts).strip()


@lru_cache(maxsize=256)
def _parts(code: str) -> tuple[tuple[str, bool], ...]:
    """The format for positive numbers, as fixed texts and masks of digits."""
    parts = []
    for quoted, escaped, mask, other in _PART.findall(code):
        if other == ";":
            break
        parts.append((mask or quoted or escaped or other, bool(mask)))
    return tuple(parts)


def _share_out(digits: str, masks: list[str]) -> list[str]:
    """Fill a format such as 000-0000 from the right. The first mask takes what is left over."""
    fills = []
    for mask in reversed(masks[1:]):
        fills.append(digits[-len(mask) :].zfill(mask.count("0")))
        digits = digits[: -len(mask)]
    return [digits.zfill(masks[0].count("0")), *reversed(fills)]
