"""What each header means. One that is not known for certain is ignored, and shown to be."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.patients import fields
from bcct_app.spreadsheets.results import Refused
from bcct_app.tables import Table

IGNORE = "ignore"
CORRECTION = "What to correct"  # The column that we add to rows with faults.
EVENT = "redcap_event_name"
DATES = (*fields.DATES, *fields.OPERATIONS)
HISTORY = (*fields.TREATMENT, *fields.OPERATIONS)  # One of a patient's rows is enough for these.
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

_PERSON = ("patient", "study", "subject", "participant", "record", "hospital", "trial", "case")
_SPELLINGS = {
    "patient_id": [
        *(f"{who} {what}" for who in _PERSON for what in ("id", "number", "no", "code")),
        "pt id",
        "mrn",
    ],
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
    "grade": [
        *(
            f"{scale} {noun}"
            for scale in ("harris", "harvard", "panel", "consensus", "cosmetic")
            for noun in ("", "grade", "score", "scale")
            if noun or scale != "cosmetic"
        ),
    ],
    "patient_opinion": ["patient's opinion", "self assessment"],
    "scar": ["scar grade"],
    "colour": ["skin colour", "colour grade"],
    EVENT: ["event name"],
}
# These give way to a column that names the same field more exactly.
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
    certainty: int = 0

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
            raise Refused(f"“{name}” is not a field. Use one of: {', '.join([IGNORE, *TARGETS])}.")
        named = [each for each in columns if each.position == which] or [
            each for each in columns if _plain(each.header).strip() == _plain(which).strip()
        ]
        if not named:
            raise Refused(f"The file has no column “{which}”. It has: {', '.join(headers)}.")
        for each in named:
            columns[each.index] = replace(each, name="" if name == IGNORE else name, certainty=2)

    best: dict[str, int] = {}
    for each in columns:
        best[each.name] = max(best.get(each.name, 0), each.certainty)
    return [replace(c, name="") if c.certainty < best[c.name] else c for c in columns]


def problems(columns: Sequence[Column]) -> Iterator[str]:
    """Why a file cannot be read with these columns."""
    names = [column.name for column in columns if column.name]
    if "patient_id" not in names:
        yield "No column was recognised as the patient's identifier (patient_id)."
    if not {*MEASURES, *fields.JUDGEMENTS} & {*names}:
        yield "No column was recognised as a measure, such as lbc, or as a grade."
    if any(c.name in MEASURES and re.fullmatch(r"[\d.,]+", c.header) for c in columns):
        yield "The first row holds numbers, not headers. Add a row that names the columns."
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        rivals = [f"“{c.title}” ({c.position})" for c in columns if c.name == name]
        yield f"{' and '.join(rivals)} would each be read as {TARGETS[name]}. Ignore all but one."


def misaligned_rows(table: Table, columns: Sequence[Column]) -> dict[int, int]:
    needed = [column.index + 1 for column in columns if column.name not in ("", "notes")]
    return table.misaligned(max(needed, default=0))


def explicit_header(column: Column, answers: Mapping[str, str]) -> str:
    """A header that needs no answer and no choice to be read as this column was."""
    if not column.name:
        return f"{column.header} (ignored)" if recognise(column.header) else column.header
    answers = {**answers, **fields.filled(column.marks)}
    mark = column.marks.get("length_unit", "")
    if column.name in DATES:
        mark = {"dmy": "dd/mm/yyyy", "mdy": "mm/dd/yyyy"}.get(answers.get("date_order", ""), "")
    elif column.name in fields.JUDGEMENTS:
        mark = answers.get("grade_coding", "")
    elif column.name in SCORES:
        mark = answers.get("score_scale", "")
    elif column.name in (*LENGTHS, *AREAS) and "length_unit" in answers:
        mark = answers["length_unit"] + "²" * (column.name in AREAS)
    return f"{TARGETS[column.name]} ({mark})".removesuffix(" ()")


def _understand(index: int, header: str) -> Column:
    text, marks = _plain(header[:200]), {}
    for question, answer, ending in _ENDINGS:
        if question not in marks and (match := ending.search(text)):
            text, marks[question] = text[: match.start()], answer
    if coding := marks.get("grade_coding"):
        marks["score_scale"] = _SCALES[coding]
    meaning = _MEANINGS.get(_key(text))
    # A name with its abbreviation: "Lower breast contour (LBC)".
    if not meaning and (pair := re.fullmatch(r"(.+)\((.+)\)\s*", text)):
        first, second = (_MEANINGS.get(_key(part), ("", 0)) for part in pair.groups())
        meaning = first if first[0] == second[0] else None
    name, certainty = meaning or ("", 0)
    # "LBC (%)" and "LBC (1-4)" are no lengths, and "Scar (cm)" no score.
    unit = marks.get("length_unit")
    if unit and name not in (_RATIOS if unit == "%" else (*LENGTHS, *AREAS)):
        name = ""
    if "score_scale" in marks and name in MEASURES and name not in SCORES:
        name = ""
    return Column(index, header, name, marks, certainty)


def _plain(header: str) -> str:
    text = unicodedata.normalize("NFKC", header).casefold().replace("–", "-").replace("_", " ")
    return " ".join(text.split())


def _key(text: str) -> str:
    return re.sub(r"[^\w%]|_", "", text.casefold()).replace("color", "colour")


def _meanings() -> dict[str, tuple[str, int]]:
    meanings = {}
    for name, label in TARGETS.items():
        measure = MEASURES[name].spellings if name in MEASURES else ()
        for spelling in (name, label, *measure, *_SPELLINGS.get(name, ())):
            meanings[_key(spelling)] = (name, 1)
        meanings |= {_key(spelling): (name, 0) for spelling in _VAGUE.get(name, ())}
    return meanings


_MEANINGS = _meanings()
