"""The text of one cell of an OpenDocument spreadsheet."""

import re
from datetime import datetime
from xml.etree.ElementTree import Element

from bcct_app.tables.cells import NO_RESULT
from bcct_app.tables.number_formats import cell_text
from bcct_app.tables.ods_styles import TABLE

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_LIBREOFFICE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_NUMBERS = ("float", "percentage", "currency")
_MOST_SPACES = 1000


def is_filled(cell: Element) -> bool:
    if cell.get(f"{_OFFICE}value-type") in _NUMBERS:
        return True
    return bool(text(cell, "").strip())


def text(cell: Element, code: str) -> str:
    """`code` is the cell's number format, or "" if it has none."""
    kind = cell.get(f"{_OFFICE}value-type")
    paragraphs = [_inner_text(each) for each in cell.findall(f"{_TEXT}p")]
    displayed = "\n".join(paragraphs)
    # A program that calculates a formula also saves how its result is displayed.
    is_uncalculated = f"{TABLE}formula" in cell.attrib and not paragraphs
    if cell.get(f"{_LIBREOFFICE}value-type") == "error":
        # LibreOffice has errors of its own, such as Err:502, and translates Excel's.
        return displayed if displayed in ("#N/A", "#DIV/0!") else "#VALUE!"
    if kind in _NUMBERS:
        value = cell.get(f"{_OFFICE}value")
        if is_uncalculated and not float(value or 0):
            return NO_RESULT
        if value is None:
            return displayed
        if not code and kind == "percentage":
            code = "0%"
        return _number(value, code, displayed)
    if kind == "date":
        return _date(cell.get(f"{_OFFICE}date-value", displayed))
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", displayed).upper()
    if kind == "time" and not displayed:
        return cell.get(f"{_OFFICE}time-value", "")
    value = cell.get(f"{_OFFICE}string-value")
    if is_uncalculated and value is None:
        return NO_RESULT
    return value or displayed


def _number(value: str, code: str, displayed: str) -> str:
    """From the value, because what is displayed may be rounded."""
    if displayed in ("TRUE", "FALSE"):
        return displayed
    if not code and re.fullmatch(r"0+[0-9]+", displayed) and float(displayed) == float(value):
        return displayed
    number = int(value) if value.isdigit() else float(value)
    return cell_text(number, code or "General")


def _date(value: str) -> str:
    try:
        return cell_text(datetime.fromisoformat(value).replace(tzinfo=None))
    except ValueError:
        return value


def _inner_text(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        if child.tag == f"{_TEXT}s":
            pieces.append(" " * min(int(child.get(f"{_TEXT}c", 1)), _MOST_SPACES))
        elif child.tag == f"{_TEXT}tab":
            pieces.append("\t")
        elif child.tag == f"{_TEXT}line-break":
            pieces.append("\n")
        elif child.tag != f"{_OFFICE}annotation":
            pieces.append(_inner_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)
