"""The encoding of a text file: detected among the Unicode forms and cp1252, or else chosen."""

import codecs
import re
from itertools import chain

from bcct_app.tables.limits import SAVE_AS, Unreadable, WrongEncoding
from bcct_app.tables.table import Table

# Offered on pages. The commands take any name that Python knows.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "mac-roman": "Western European (Mac Roman)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "cp949": "Korean (EUC-KR)",
}
WESTERN = "cp1252"

# Left to choose among all encodings, detectors misread most short Western files.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", WESTERN),
)
# Databases leave control characters in notes and at a file's end. chardet takes that for binary.
_CONTROLS = bytes(code for code in range(1, 32) if code not in b"\t\n\r")
_CONTROLS_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CHOOSE = "Choose the file's encoding (--encoding on the command line)"
_QUOTED_LENGTH = 40


def decode(content: bytes, chosen: str) -> tuple[str, str]:
    """The text, and Python's name for its encoding, which is detected if none is `chosen`."""
    encoding = chosen or _detect(content)
    try:
        text = content.decode(encoding)
        text.encode()  # A few codecs let through halves of characters, which cannot be stored.
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)].decode(encoding, "replace")
        raise WrongEncoding(
            f"Line {_last_line(before)} is not {title(encoding)} text. {_CHOOSE}, "
            "or save it as “CSV UTF-8”."
        ) from None
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        line = _last_line(text[: text.index("\0")])
        raise Unreadable(f"Line {line} holds a NUL character, which is not text. {SAVE_AS}")
    return text, encoding.removesuffix("-sig")


def canonical(name: str) -> str:
    """Refuses a name that is unknown, or that of a codec which is not for text, such as `zip`."""
    try:
        b"text".decode(name, "replace")
        encoding = codecs.lookup(name).name
    except (LookupError, ValueError):
        encoding = ""
    if not encoding or encoding.endswith("escape") or encoding == "punycode":
        raise WrongEncoding(
            f"“{_quotable(name)}” is not an encoding of text. "
            "Give --encoding a name such as utf-8, cp1252 or cp1250."
        )
    return encoding


def title(encoding: str) -> str:
    return re.sub(r"^CP(?=125\d)", "Windows-", encoding.upper())


def encoding_warning(table: Table) -> str:
    """Nearly any bytes pass for cp1252, so only a reader can tell whether they were meant so."""
    if table.encoding.startswith("utf") or not table.is_encoding_detected:
        return ""
    # A name shows a wrong encoding better than the ² of a header does.
    in_rows = (cell for _, cells in table for cell in cells)
    values = chain(in_rows, table.headers, table.titles, table.labels)
    for value in values:
        if not value.isascii():
            return (
                f"The file was read as {title(table.encoding)} text ({table.encoding}), so one "
                f"value reads “{_quotable(value)}”. If that is misspelt, choose another encoding "
                "(--encoding on the command line)."
            )
    return ""


def _detect(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content.translate(_CONTROLS_AS_SPACES),
        max_bytes=len(content) or 1,  # By default it stops early, and would miss a late accent.
        include_encodings=_DETECTED,
        compat_names=False,
    )
    if not found["encoding"]:
        raise WrongEncoding(
            f"The file holds NUL or other characters that are not text. {SAVE_AS} "
            "If it is text, choose its encoding (--encoding on the command line)."
        )
    if found["encoding"] == "ascii":
        return "utf-8"
    return codecs.lookup(found["encoding"]).name


def _last_line(text: str) -> int:
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")


def _quotable(value: str) -> str:
    """Printable and short, and showing the first accent."""
    accent = re.search(r"[^\0-\x7f]", value)
    start = 0
    if accent and len(value) > _QUOTED_LENGTH:
        start = max(0, accent.start() - _QUOTED_LENGTH // 2)
    end = start + _QUOTED_LENGTH
    part = "".join(each if each.isprintable() else " " for each in value[start:end])
    before = "…" if start else ""
    after = "…" if end < len(value) else ""
    return f"{before}{part}{after}"
