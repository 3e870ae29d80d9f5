"""What the parts of a file's name mean: views, dates, and what computers add by themselves."""

import re
import unicodedata
from datetime import date

from bcct_app.patients import identifiers
from bcct_app.photographs import pictures
from bcct_app.photographs.models import View
from bcct_app.spreadsheets import visit_names
from bcct_app.tables import dates

# Without spaces or punctuation. "Side", "lateral" and "up" alone would not say enough.
_VIEWS = {
    View.FRONT: r"(front(al)?|ap|anterior|facing|frente)(armsdown|down)?|armsdown",
    View.FRONT_ARMS_UP: r"(front(al)?|ap|anterior|facing)(armsup|up)|armsup|armsraised",
    View.LEFT_SIDE: r"(left|lt|l)(side|lat|lateral)?(armsup)?|(side|lat|lateral)(left|l)",
    View.RIGHT_SIDE: r"(right|rt|r)(side|lat|lateral)?(armsup)?|(side|lat|lateral)(right|r)",
}
_ENDING = re.compile(f"({'|'.join(map(re.escape, pictures.ENDINGS))})+$", re.I)
_COPY_MARKS = re.compile(r"(?:^|(?<=/))copy of |(?:(?: -)? copy(?: \d+)?| ?\(\d+\))+$", re.I)
_CLUTTER = re.compile(r"\..*|thumbs\.db|ehthumbs\.db|desktop\.ini|__macosx|@eadir|icon\r", re.I)
_CAMERAS = re.compile(r"_?(img|dsc[nf]?|pxl|dcim|mg)", re.I)
_NUMERIC_DATE = re.compile(r"\d{1,4}([-_. ])\d\d?\1\d{1,4}|\d{6}|\d{8}", re.A)


def tidy(path: str) -> str:
    """A Mac sends accents apart from their letters."""
    return unicodedata.normalize("NFC", path).strip()


def is_clutter(path: str) -> bool:
    return any(_CLUTTER.fullmatch(part) for part in path.split("/"))


def is_picture(path: str) -> bool:
    return path.lower().endswith(pictures.ENDINGS)


def without_ending(path: str) -> str:
    return _ENDING.sub("", path)


def without_copy_marks(name: str) -> str:
    return _COPY_MARKS.sub("", name)


def is_cameras(word: str) -> bool:
    return bool(_CAMERAS.fullmatch(word))


def plain(word: str) -> str:
    return re.sub(r"[\W_]", "", identifiers.folded(word))


def view(word: str) -> View | None:
    for each, spellings in _VIEWS.items():
        if re.fullmatch(spellings, plain(word)):
            return each
    return None


def ends_in_another_view(text: str) -> bool:
    """Such as "year 1 left". Stored as a front view, it would be measured."""
    parts = re.split(r"[\W_]+", text)
    endings = ("".join(parts[start:]) for start in range(len(parts)))
    return any(len(each) > 1 and view(each) not in (None, View.FRONT) for each in endings)


def is_time(text: str) -> bool:
    return visit_names.is_time(text.replace("_", " "))


def is_date(text: str) -> bool:
    """By its shape, so that a date that cannot be is reported as that."""
    if _NUMERIC_DATE.fullmatch(text):
        return True
    return text[0].isalnum() and text[-1].isalnum() and bool(days(text))


def days(text: str) -> dict[str, date]:
    """The day that it means under each order, "dmy", "mdy" or "ymd", in which it means one."""
    text = text.replace("_", "-").replace(" ", "-")
    if re.fullmatch(r"\d{6}|\d{4}(19|20)\d\d", text):
        text = f"{text[:2]}-{text[2:4]}-{text[4:]}"
    found = dict(dates.readings(text))
    if short := re.fullmatch(r"(\d\d)[-.](\d\d)[-.](\d\d)", text):
        backwards = dates.readings("-".join(reversed(short.groups())))
        if "dmy" in backwards:
            found["ymd"] = backwards["dmy"]
    return found
