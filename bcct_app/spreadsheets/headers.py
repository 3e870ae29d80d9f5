"""What each header means. One that is not known for certain is ignored, and shown to be."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.patients.fields import ENROLMENT
from bcct_app.patients.models import Variable
from bcct_app.spreadsheets.columns import (
    AREAS,
    CHOSEN,
    EVENT,
    EXACT,
    IGNORE,
    LENGTHS,
    REPEAT,
    REVERSED,
    SETS,
    TARGETS,
    VAGUE,
    Column,
    is_about_patient,
    keep_most_certain,
)
from bcct_app.spreadsheets.results import Refused

Variables = Mapping[str, Variable]

_RATIOS = tuple(name for name, measure in MEASURES.items() if measure.family is Family.RATIO)


def _phrases(firsts: Sequence[str], seconds: Sequence[str]) -> list[str]:
    """Each first word followed by each second word."""
    return [f"{first} {second}" for first, second in product(firsts, seconds)]


_PERSON = ("patient", "study", "subject", "participant", "record", "hospital", "trial", "case")
_GRADE_SCALES = ("harris", "harvard", "panel", "consensus")
_SPELLINGS = {
    "patient_id": [*_phrases(_PERSON, ("id", "number", "no", "code")), "pt id", "mrn"],
    "assessed_on": ["assessment date", "date assessed", "date seen", "visit date", "date of visit"],
    "visit": ["time point", "visit name", "follow up"],
    "operator": ["assessor", "observer", "assessed by"],
    "treated_side": ["laterality", "treated breast"],
    "surgery_date": ["operation date", "date of operation"],
    "radiotherapy_end": ["rt end", "end of rt", "radiotherapy end date"],
    "revision_date": ["date of revision", "revision surgery date"],
    "other_breast_date": ["contralateral surgery date", "date of contralateral surgery"],
    "technique": ["surgical technique"],
    "arm": ["study arm", "treatment arm"],
    "study": ["study name", "trial name"],
    # Never "site", which may be the tumour's, or "hospital", which may head her number there.
    "centre": [
        *("center", "centre name", "center name"),
        *_phrases(("study", "trial", "recruiting"), ("centre", "center", "site")),
    ],
    "grade": [*_GRADE_SCALES, *_phrases((*_GRADE_SCALES, "cosmetic"), ("grade", "score", "scale"))],
    "patient_opinion": ["patient's opinion", "self assessment"],
    "scar": ["scar grade"],
    "colour": ["skin colour", "colour grade"],
    EVENT: ["event name"],
    REPEAT: ["repeat instance"],
}
# A column with a vague header gives way to a column that names the same field more exactly.
_VAGUE = {
    "patient_id": ["id", "patient", "identifier", "subject", "participant", "case"],
    "assessed_on": ["date"],
    "treated_side": ["side"],
    "study": ["trial"],
    "grade": ["grade", "cosmesis"],
    "notes": ["note", "comment", "comments", "remarks"],
    **{name: [f"{name} value"] for name in MEASURES},  # As BCCT.core heads them.
}

# What a header may add to a name: the question that it answers, and the answer.
_MARKS = [
    ("length_unit", "mm", r"(in )?(sq ?)?(mm|millimet(re|er)s?)( ?\^?2)?"),
    ("length_unit", "cm", r"(in )?(sq ?)?(cm|centimet(re|er)s?)( ?\^?2)?"),
    ("length_unit", "%", r"%"),
    ("score_scale", "0-3", r"0 ?(-|to| ) ?3"),
    ("score_scale", "1-4", r"1 ?(-|to| ) ?4"),
    ("date_order", "dmy", r"dd?[ ./-]mm?[ ./-](yy)?yy"),
    ("date_order", "mdy", r"mm?[ ./-]dd?[ ./-](yy)?yy"),
    ("date_order", "", r"yyyy[ ./-]mm[ ./-]dd"),
    ("grade_coding", "1=excellent", r"1 ?= ?excellent(.*4 ?= ?poor)?"),
    ("grade_coding", "4=excellent", r"(1 ?= ?poor.*)?4 ?= ?excellent(.*1 ?= ?poor)?"),
    ("grade_coding", "0=excellent", r"0 ?= ?excellent(.*3 ?= ?poor)?"),
]
# On scar or colour, a header's coding gives the scale.
SCALES = {"0=excellent": "0-3", "1=excellent": "1-4", REVERSED: REVERSED}
_ENDINGS = [
    (question, answer, re.compile(rf"[ ,/(\[]+{pattern}[)\] ]*$"))
    for question, answer, pattern in _MARKS
]


def recognise(header: str) -> str:
    return understand_header(0, header, {}).name


def understand(headers: Sequence[str]) -> list[Column]:
    """For a table of which the user says nothing."""
    columns = [understand_header(index, header, {}) for index, header in enumerate(headers)]
    return keep_most_certain(columns)


def understand_header(index: int, header: str, variables: Variables) -> Column:
    if header in variables:
        return Column(index, header, header, {}, EXACT)
    text, marks = _split_marks(header)
    name, certainty = _meaning(text)
    if not marks_suit(name, marks):
        name = ""
    if not name:
        name, certainty = _variable_meant(header, variables), EXACT
    elif name in ENROLMENT:  # A unit may have recorded it as a variable of its own.
        own = _variable_meant(header, variables)
        if own:
            name, certainty = own, EXACT
    return Column(index, header, name, marks, certainty)


def choose(
    columns: Sequence[Column], chosen: Mapping[str, str], variables: Variables
) -> list[Column]:
    """`chosen` is as `Options.columns`."""
    columns = list(columns)
    for which, choice in chosen.items():
        name, _, visit = choice.partition("@")
        if not is_field(name, variables):
            choices = ", ".join([IGNORE, *TARGETS, *variables])
            raise Refused(f"“{name}” is not a field. Use one of: {choices}.")
        if name == IGNORE:
            name = ""
        if not name or is_about_patient(name):
            visit = ""
        for column in _columns_called(which, columns):
            columns[column.index] = replace(column, name=name, visit=visit, certainty=CHOSEN)
    return columns


def is_field(name: str, variables: Variables) -> bool:
    return name == IGNORE or name in TARGETS or name in SETS or name in variables


def _columns_called(which: str, columns: Sequence[Column]) -> list[Column]:
    """`which` is a position such as "#3", or else a header."""
    for column in columns:
        if column.position == which:
            return [column]
    named = [column for column in columns if _plain(column.header) == _plain(which)]
    if not named:
        headers = ", ".join(column.header for column in columns)
        raise Refused(f"The file has no column “{which}”. It has: {headers}.")
    return named


def _variable_meant(header: str, variables: Variables) -> str:
    """By its name or its label, with no unit or with its own."""
    key = _key(_plain(header[:200]))
    meant = []
    for name, variable in variables.items():
        spellings = (name, variable.label, f"{variable.label} {variable.unit}")
        if key and key in [_key(_plain(spelling)) for spelling in spellings]:
            meant.append(name)
    return meant[0] if len(meant) == 1 else ""


def _split_marks(header: str) -> tuple[str, dict[str, str]]:
    """The header without its endings, such as "(mm)", and the answers that those give."""
    text = _plain(header[:200])
    marks: dict[str, str] = {}
    for question, answer, ending in _ENDINGS:
        if question in marks:
            continue
        match = ending.search(text)
        if match:
            text = text[: match.start()]
            marks[question] = answer
    if "grade_coding" in marks:
        marks["score_scale"] = SCALES[marks["grade_coding"]]
    return text, marks


def _meaning(text: str) -> tuple[str, int]:
    """The field that a header names, and how certainly."""
    unknown = ("", VAGUE)
    meaning = _MEANINGS.get(_key(text))
    if meaning:
        return meaning
    # A name with its abbreviation: "Lower breast contour (LBC)".
    pair = re.fullmatch(r"(.+)\((.+)\)\s*", text)
    if not pair:
        return unknown
    name, certainty = _MEANINGS.get(_key(pair[1]), unknown)
    abbreviated, _ = _MEANINGS.get(_key(pair[2]), unknown)
    if name != abbreviated:
        return unknown
    return name, certainty


def marks_suit(name: str, marks: Mapping[str, str]) -> bool:
    """The headers "LBC (%)" and "LBC (1-4)" are no lengths, and "Scar (cm)" is no score."""
    if "score_scale" in marks and name in MEASURES and name not in SCORES:
        return False
    unit = marks.get("length_unit")
    if unit == "%":
        return name in _RATIOS
    return not unit or name in (*LENGTHS, *AREAS)


def _plain(header: str) -> str:
    text = unicodedata.normalize("NFKC", header).casefold().replace("–", "-").replace("_", " ")
    return " ".join(text.split())


def _key(text: str) -> str:
    return re.sub(r"[^\w%]|_", "", text.casefold()).replace("color", "colour")


def _meanings() -> dict[str, tuple[str, int]]:
    meanings = {}
    for name, label in TARGETS.items():
        spellings = [name, label, *_SPELLINGS.get(name, ())]
        if name in MEASURES:
            spellings += MEASURES[name].spellings
        for spelling in spellings:
            meanings[_key(spelling)] = (name, EXACT)
        for spelling in _VAGUE.get(name, ()):
            meanings[_key(spelling)] = (name, VAGUE)
    return meanings


_MEANINGS = _meanings()
