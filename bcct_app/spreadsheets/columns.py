"""What each header means. One that is not known for certain is ignored, and shown to be."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.patients import fields
from bcct_app.spreadsheets.results import Refused
from bcct_app.tables import Table

IGNORE = "ignore"
CORRECTION = "What to correct"  # The column that we add to rows with faults.
EVENT = "redcap_event_name"
DATES = (*fields.DATES, *fields.OPERATIONS)
HISTORY = (*fields.TREATMENT, *fields.OPERATIONS)  # Fields that any one row can give for a patient.
LENGTHS = tuple(name for name, measure in MEASURES.items() if measure.unit == "cm")
AREAS = tuple(name for name, measure in MEASURES.items() if measure.unit == "cm²")
_RATIOS = tuple(name for name, measure in MEASURES.items() if measure.family is Family.RATIO)

# Every field that a column can hold, with its label.
TARGETS = {name: label for name, label in fields.LABELS.items() if name != "landmarks"} | {
    "grade_source": "Who gave the reference grade",
    "standing": "Whether the visit is graded",
    "score_scale": "Scale of scar and colour",
    "length_unit": "Unit of lengths",
    EVENT: "REDCap event, as the visit label",
}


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
    "grade": [*_GRADE_SCALES, *_phrases((*_GRADE_SCALES, "cosmetic"), ("grade", "score", "scale"))],
    "patient_opinion": ["patient's opinion", "self assessment"],
    "scar": ["scar grade"],
    "colour": ["skin colour", "colour grade"],
    EVENT: ["event name"],
}
# A column with a vague header gives way to a column that names the same field more exactly.
_VAGUE = {
    "patient_id": ["id", "patient", "identifier", "subject", "participant", "case"],
    "assessed_on": ["date"],
    "treated_side": ["side"],
    "grade": ["grade", "cosmesis"],
    "notes": ["note", "comment", "comments", "remarks"],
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
REVERSED = "4=excellent"
_SCALES = {"0=excellent": "0-3", "1=excellent": "1-4", REVERSED: REVERSED}
_ENDINGS = [
    (question, answer, re.compile(rf"[ ,/(\[]+{pattern}[)\] ]*$"))
    for question, answer, pattern in _MARKS
]


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    name: str  # The field that it holds, or "" if it is ignored.
    marks: Mapping[str, str]  # The answers that its header gives.
    certainty: int = 0  # 0 for a vague header, 1 for an exact one, and 2 for a user's choice.

    @property
    def position(self) -> str:
        return f"#{self.index + 1}"

    @property
    def title(self) -> str:
        return " ".join(self.header.split()) or f"column {self.index + 1}"


def recognise(header: str) -> str:
    return _understand(0, header).name


def understand(headers: Sequence[str], chosen: Mapping[str, str]) -> list[Column]:
    columns = [_understand(index, header) for index, header in enumerate(headers)]
    for which, name in chosen.items():
        if name not in (*TARGETS, IGNORE):
            choices = ", ".join([IGNORE, *TARGETS])
            raise Refused(f"“{name}” is not a field. Use one of: {choices}.")
        field = "" if name == IGNORE else name
        for column in _columns_called(which, columns):
            columns[column.index] = replace(column, name=field, certainty=2)
    return _keep_most_certain(columns)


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


def _keep_most_certain(columns: Sequence[Column]) -> list[Column]:
    """A column is ignored if another holds the same field with more certainty."""
    best: dict[str, int] = {}
    for column in columns:
        best[column.name] = max(best.get(column.name, 0), column.certainty)
    kept = []
    for column in columns:
        if column.certainty < best[column.name]:
            column = replace(column, name="")
        kept.append(column)
    return kept


def problems(columns: Sequence[Column]) -> Iterator[str]:
    """Why a file cannot be read with these columns."""
    by_field: dict[str, list[Column]] = {}
    for column in columns:
        if column.name:
            by_field.setdefault(column.name, []).append(column)
    if "patient_id" not in by_field:
        yield "No column was recognised as the patient's identifier (patient_id)."
    if by_field.keys().isdisjoint([*MEASURES, *fields.JUDGEMENTS]):
        yield "No column was recognised as a measure, such as lbc, or as a grade."
    if any(each.name in MEASURES and re.fullmatch(r"[\d.,]+", each.header) for each in columns):
        yield "The first row holds numbers, not headers. Add a row that names the columns."
    for name, rivals in by_field.items():
        if len(rivals) > 1:
            titles = " and ".join(f"“{each.title}” ({each.position})" for each in rivals)
            yield f"{titles} would each be read as {TARGETS[name]}. Ignore all but one."


def misaligned_rows(table: Table, columns: Sequence[Column]) -> dict[int, int]:
    needed = [column.index + 1 for column in columns if column.name not in ("", "notes")]
    return table.misaligned(max(needed, default=0))


def explicit_header(column: Column, answers: Mapping[str, str]) -> str:
    """A header that needs no answer and no choice to be read as this column was."""
    if not column.name:
        if recognise(column.header):
            return f"{column.header} (ignored)"
        return column.header
    answers = {**answers, **fields.filled(column.marks)}
    mark = column.marks.get("length_unit", "")
    if column.name in DATES:
        mark = {"dmy": "dd/mm/yyyy", "mdy": "mm/dd/yyyy"}.get(answers.get("date_order", ""), "")
    elif column.name in fields.JUDGEMENTS:
        mark = answers.get("grade_coding", "")
    elif column.name in SCORES:
        mark = answers.get("score_scale", "")
    elif column.name in (*LENGTHS, *AREAS) and "length_unit" in answers:
        mark = answers["length_unit"]
        if column.name in AREAS:
            mark += "²"
    return f"{TARGETS[column.name]} ({mark})".removesuffix(" ()")


def _understand(index: int, header: str) -> Column:
    text, marks = _split_marks(header)
    name, certainty = _meaning(text)
    if not _marks_suit(name, marks):
        name = ""
    return Column(index, header, name, marks, certainty)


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
        marks["score_scale"] = _SCALES[marks["grade_coding"]]
    return text, marks


def _meaning(text: str) -> tuple[str, int]:
    """The field that a header names, and how certainly."""
    unknown = ("", 0)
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


def _marks_suit(name: str, marks: Mapping[str, str]) -> bool:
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
            meanings[_key(spelling)] = (name, 1)
        for spelling in _VAGUE.get(name, ()):
            meanings[_key(spelling)] = (name, 0)
    return meanings


_MEANINGS = _meanings()
