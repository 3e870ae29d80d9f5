"""What the text of one cell means: nothing, a number, or just that text."""

import re
import unicodedata

# Stands for a formula whose result was not saved, which would otherwise pass for an empty cell.
NO_RESULT = "#FORMULA!"

# Not "none" or "nil": of a scar, they could mean that it cannot be seen.
_MISSING = {
    *("", "-", "--", "---", "–", "—", ".", "..", "?", "na", "n/a", "n.a.", "n.a", "nan", "nd"),
    *("n/d", "nk", "unk", "null", "<na>", "#null!", "#n/a", "missing", "unknown", "not known"),
    *("not done", "not recorded", "not available", "not measured", "not assessed"),
    *("nask", "asku", "navu"),  # With NA and UNK, REDCap's usual codes.
}
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|count|mean|average|median|m(in|ax)(imum)?"
    r"|s\.?d\.?|st(d\.?|andard)? ?dev(iation)?):?",
    re.I,
)
_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|##+)")
_ROUNDED_AWAY = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d")
_FORCED_TEXT = re.compile(r'="([^"]*)"')
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?) ?([cm]m\^?2?|%)?", re.A)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_DITTO_MARK = r"""(["“”„″〃]{1,2}|''|’’|‘’|´´|``|,,|ditt?o\.?|dto\.|[ií]dem\.?|ibid\.?)"""
_DITTO = re.compile(rf"{_DITTO_MARK}|[-–—]+ ?({_DITTO_MARK}|do) ?[-–—]+|(same )?as above", re.I)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class BadCell(Exception):
    """The message says what is wrong with the cell and how to mend it."""


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_summary(cell: str) -> bool:
    """Whether the cell labels a row of totals or means."""
    return bool(_SUMMARY.fullmatch(cell))


def refuse_errors(cell: str) -> None:
    if cell == NO_RESULT:
        raise BadCell(
            "This formula has no saved result: it was never calculated. Open the file, recalculate "
            "it (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it again."
        )
    if _ERROR.fullmatch(cell):
        raise BadCell("This is a spreadsheet's error. Mend its formula, or empty the cell.")


def number(cell: str) -> tuple[float, str]:
    """The number, with either decimal mark, and any unit typed after it: mm, cm2, % and so on."""
    if cell.isascii() and cell.replace(".", "", 1).isdigit():
        return float(cell), ""
    plain = unicodedata.normalize("NFKC", cell).lower().replace("−", "-").removeprefix("'")
    # Normalising would make a digit of a footnote's mark, as in 1.2¹.
    has_mark = any(unicodedata.category(each) == "No" for each in cell.lower().removesuffix("m²"))
    match = _NUMBER.fullmatch(plain)
    if match and not has_mark:
        digits, unit = match.groups("")
        # Adding zero turns -0.0 into 0.0.
        return float(digits.replace(",", ".")) + 0.0, unit.replace("^", "")
    refuse_errors(cell)
    if re.match(r"\d{4}-\d\d-\d\d", cell):
        raise BadCell("The spreadsheet has turned this number into a date. Type it again.")
    raise BadCell("This is not a number. Write it like 1.2 or 1,2, or leave the cell empty.")


def may_be_thousands(cell: str) -> bool:
    """4,586 and 4.586 are each four thousand to some people, and four and a half to others."""
    return bool(_GROUPED.match(cell))


def text(cell: str) -> str:
    """The cell without the marks that keep a spreadsheet from interpreting it."""
    refuse_errors(cell)
    if cell.startswith("'") and needs_guard(cell[1:]):
        return cell[1:]
    forced = _FORCED_TEXT.fullmatch(cell)
    if forced:
        return forced[1]
    return cell


def name(cell: str) -> str:
    """The text of a cell that names someone or something, which a ditto mark does not."""
    if _DITTO.fullmatch(cell):
        raise BadCell("This is a ditto mark. Write out the value that it stands for.")
    return text(cell)


def identifier(cell: str) -> str:
    if _ROUNDED_AWAY.fullmatch(cell):
        raise BadCell(
            "A spreadsheet has rounded this long identifier and lost its last digits. "
            "Format the column as text and enter it again."
        )
    return name(cell)


def needs_guard(value: str) -> bool:
    """Whether a spreadsheet would run this text, or we would read it as something else."""
    bare = value.lstrip("'")
    if not bare:
        return value.startswith("''")  # A ditto mark.
    return bare.startswith(FORMULA_STARTS) or is_special(bare)


def is_special(value: str) -> bool:
    """Whether an import would take this text for something else, such as a missing value."""
    if not value:
        return False
    if is_missing(value) or value == NO_RESULT:
        return True
    patterns = (_SUMMARY, _ERROR, _ROUNDED_AWAY, _FORCED_TEXT, _DITTO)
    return any(pattern.fullmatch(value) for pattern in patterns)
