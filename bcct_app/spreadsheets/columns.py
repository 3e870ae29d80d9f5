"""What a column can hold, and whether a file's columns make sense together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bcct_app.clinical.measures import MEASURES, SCORES, listed
from bcct_app.patients import fields
from bcct_app.patients.models import Term, Variable
from bcct_app.spreadsheets import day_columns, points
from bcct_app.tables import Table

IGNORE = "ignore"
CORRECTION = "What to correct"  # The column that we add to rows with faults.
EVENT, REPEAT = "redcap_event_name", "redcap_repeat_instance"
REVERSED = "4=excellent"  # A scale of scar and colour that only a header can give.
UNLABELLED = "unlabelled"  # The scale of codes that SPSS or Stata labels only in part.
DATES = (*fields.DATES, *fields.OPERATIONS)
HISTORY = (*fields.TREATMENT, *fields.OPERATIONS)  # Fields that any one row can give for a patient.
LENGTHS = tuple(name for name, measure in MEASURES.items() if measure.unit == "cm")
AREAS = tuple(name for name, measure in MEASURES.items() if measure.unit == "cm²")
PANEL_SCORES = tuple(f"panel_{name}" for name in SCORES)
# Our export writes these columns for people to read. An import works them out again.
RESULTS = ("standing", *PANEL_SCORES, "score", "predicted_grade", "model")
# How certain it is that a column holds its field.
VAGUE, EXACT, CHOSEN = range(3)

# The fields that a user can choose for any column, with their labels.
TARGETS = {name: label for name, label in fields.LABELS.items() if name != "landmarks"} | {
    "grade_source": "Who gave the reference grade",
    "standing": "Whether the visit is graded",
    "score_scale": "Scale of scar and colour",
    "length_unit": "Unit of lengths",
    EVENT: "REDCap event, as the visit label",
    REPEAT: "REDCap repeat",
}
_CODED = day_columns.LABELS | {f"panel_{name}": f"Panel's {name} score" for name in SCORES}
_POINTS = {name: f"Landmark: {name}" for name in points.COLUMNS}
# These come as whole sets under their own names, so that a stray "surgery_day" is not misread.
SETS = _CODED | _POINTS
_SIGNS_OF_SETS = [
    ({"surgery_day", "follow_up_months"}, _CODED),
    ({"notch_x", "image_left_nipple_x", "image_right_nipple_x"}, _POINTS),
]

_OCCASION = {"assessed_on", "visit", "operator", "assessed_day", "assessed_month", "shared_label"}
_ABOUT_PATIENT = {
    *("patient_id", *HISTORY, "score_scale", "length_unit"),
    *(day_columns.LABELS.keys() - _OCCASION),
}
_FINDINGS = {*MEASURES, *fields.GRADED, *_POINTS}


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    name: str  # The field that it holds, or "" if it is ignored.
    marks: Mapping[str, str]  # The answers that its header gives.
    certainty: int = VAGUE
    visit: str = ""  # Where each visit has columns of its own, the label of this one's.
    label: str = ""  # What SPSS or Stata says that it holds.

    @property
    def position(self) -> str:
        return f"#{self.index + 1}"

    @property
    def title(self) -> str:
        return " ".join(self.header.split()) or f"column {self.index + 1}"

    @property
    def choice(self) -> str:
        """As `Options.columns` would choose it."""
        return choice_of(self.name, self.visit)

    @property
    def place(self) -> tuple[str, str]:
        """Equal for two columns that would fill one field of one visit."""
        return self.name, Term.key_for(self.visit)


def choice_of(name: str, visit: str) -> str:
    if name in ("", IGNORE):
        return IGNORE
    return f"{name}@{visit}" if visit else name


def label_of(name: str) -> str:
    return TARGETS.get(name) or SETS.get(name) or fields.LABELS.get(name, name)


def is_about_patient(name: str) -> bool:
    """Whether the field is the same at all her visits."""
    return name in _ABOUT_PATIENT or fields.is_variable(name, Variable.Level.PATIENT)


def is_finding(name: str) -> bool:
    """Whether a value of this field makes its row an assessment."""
    return name in _FINDINGS or fields.is_variable(name, Variable.Level.VISIT)


def is_occasion(name: str) -> bool:
    return name in _OCCASION


def is_roster(columns: Sequence[Column]) -> bool:
    """Whether the file is only about patients and their treatment."""
    names = {column.name for column in columns}
    if any(map(is_finding, names)) or any(map(is_occasion, names)):
        return False
    return any(
        name in HISTORY or fields.is_variable(name, Variable.Level.PATIENT) for name in names
    )


def sets_in(headers: Sequence[str]) -> set[str]:
    """The fields of each set of which these headers show the signs."""
    names: set[str] = set()
    for signs, fields_of_set in _SIGNS_OF_SETS:
        if signs <= {*headers}:
            names.update(fields_of_set)
    return names


def keep_most_certain(columns: Sequence[Column]) -> list[Column]:
    """A column is ignored if another holds the same field with more certainty."""
    best: dict[tuple[str, str], int] = {}
    for column in columns:
        best[column.place] = max(best.get(column.place, VAGUE), column.certainty)
    kept = []
    for column in columns:
        if column.certainty < best[column.place]:
            column = replace(column, name="", visit="")
        kept.append(column)
    return kept


def problems(columns: Sequence[Column]) -> Iterator[str]:
    """Why a file cannot be read with these columns."""
    names = {column.name for column in columns}
    if "patient_id" not in names:
        yield "No column was recognised as the patient's identifier (patient_id)."
    if not any(map(is_finding, names)) and not is_roster(columns):
        yield "No column was recognised as a measure, such as lbc, or as a grade."
        if not names.isdisjoint(HISTORY):
            titles = listed(f"“{each.title}”" for each in columns if is_occasion(each.name))
            yield f"If the file is only a roster of patients, ignore {titles}."
    if any(each.name in MEASURES and re.fullmatch(r"[\d.,]+", each.header) for each in columns):
        yield (
            "The first row holds numbers, not headers. Add a row that names the columns, or give "
            "0 as the header row."
        )
    by_place: dict[tuple[str, str], list[Column]] = {}
    for column in columns:
        if column.name:
            by_place.setdefault(column.place, []).append(column)
    for rivals in by_place.values():
        if len(rivals) > 1:
            yield _rivalry(rivals)


def _rivalry(rivals: Sequence[Column]) -> str:
    name = rivals[0].name
    titles = " and ".join(f"“{each.title}” ({each.position})" for each in rivals)
    if is_about_patient(name):
        return f"{titles} would each be read as {label_of(name)}. Ignore all but one."
    return (
        f"{titles} would each be read as {label_of(name)}. If they are of different visits, "
        "give each its visit. Otherwise ignore all but one."
    )


def misaligned_rows(table: Table, columns: Sequence[Column]) -> dict[int, int]:
    needed = [column.index + 1 for column in columns if column.name not in ("", "notes")]
    return table.misaligned(max(needed, default=0))
