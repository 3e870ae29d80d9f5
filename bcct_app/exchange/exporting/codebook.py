"""What each exported column holds."""

from collections.abc import Iterable, Iterator, Mapping

from bcct_app.clinical.eligibility import Side, Standing
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.exchange.exporting.coding import FEWEST_SHARING, PREFIXES
from bcct_app.exchange.exporting.columns import COUNTS
from bcct_app.patients import fields
from bcct_app.patients.models import Source, Variable
from bcct_app.spreadsheets import day_columns, points
from bcct_app.spreadsheets.columns import DATES
from bcct_app.tables.labelled import Column, Kind
from bcct_app.tables.writing import Row

HEADERS = ("Name", "Label", "Unit", "Type", "Codes", "How it was worked out")

_LABELS = {
    **fields.LABELS,
    **{name: measure.title for name, measure in MEASURES.items()},
    **day_columns.LABELS,
    "length_unit": "Unit of lengths",
    "score_scale": "Scale of scar and colour",
    "grade_source": "Who gave the reference grade",
    "standing": "Whether the visit is graded",
    "panel_scar": "Panel's scar score",
    "panel_colour": "Panel's colour score",
    "score": "Model's score",
    "predicted_grade": "Predicted grade",
    "model": "Model that gave the score",
    "assessments": "Number of assessments",
    "scored_from": "Number of assessments behind the score",
}
# A category's code is its place here, from 1. Statisticians' programs rely on these orders.
_GRADED = (*fields.GRADED, "predicted_grade")
_CATEGORIES = {
    "treated_side": [side.value for side in Side],
    "grade_source": Source.values,
    "standing": [standing.value for standing in Standing],
}
_PANEL_SCORES = tuple(f"panel_{name}" for name in SCORES)

_SCALE = "From 0 (Excellent) to 3 (Poor)."
_DAY_0 = "Where surgery_day is empty, counted from her earliest exported date instead."
_ORIGINS = {
    **{name: measure.help for name, measure in MEASURES.items()},
    **{name: f"{MEASURES[name].help} {_SCALE}" for name in SCORES},
    **dict.fromkeys(fields.OPERATIONS, "Her first operation of this kind."),
    **dict.fromkeys(_PANEL_SCORES, f"The raters' mean, used in place of an operator's. {_SCALE}"),
    **{f"{stem}_day": _DAY_0 for stem in day_columns.STEMS.values()},
    **{f"{stem}_month": f"By the calendar. {_DAY_0}" for stem in day_columns.STEMS.values()},
    "grade": "On the Harris scale. It belongs to the visit.",
    "patient_opinion": "On the Harris scale. It belongs to the visit.",
    "standing": "From her dates, side and operations, and the label. Only standard and early "
    "visits are graded. Early is under 12 months after treatment.",
    "score": "The model's weighted sum of the measures. Compare scores only within one model.",
    "predicted_grade": "From the score and the model's thresholds.",
    "assessments": "Withdrawn ones do not count.",
    "scored_from": "Those that have all the model's measures.",
    "surgery_day": "Empty if the date of surgery is unknown.",
    "follow_up_months": "Empty if the date of surgery is unknown.",
    "shared_label": f"Shown if at least {FEWEST_SHARING} exported patients have it and it holds "
    "no date, or if it only says that the visit was before surgery.",
}
_CODE = "A code, the same in every export from this installation."
_CODED_ORIGINS = {
    **dict.fromkeys(("patient_id", *PREFIXES), _CODE),
    "visit": "Her visits are numbered by date, with undated ones first.",
}
_MEAN = "The mean of the visit's assessments that have it."
_AVERAGED_ORIGINS = {
    **{name: f"{_ORIGINS[name]} {_MEAN}" for name in MEASURES},
    "score": f"{_ORIGINS['score']} It scores the mean of the assessments that have all its "
    "measures, with a panel's scar and colour in place of theirs.",
    "bcct_core_grade": "Empty if the visit's assessments have different ones.",
}
_STORED_MODEL = "The one that gave the stored grade."
_STORED_MODELS = "Of those that gave its assessments' stored grades, the first in the active list."
_CHOSEN_MODEL = "The one that was chosen for this export."
_POINT = "As marked, in the picture's own units: x runs to the right, and y down."
_NOT_POINTS = {
    "scale_cm": Column("scale_cm", "Length of the scale", Kind.NUMBER, "cm"),
    "tilt_degrees": Column("tilt_degrees", "Turn that levels the picture", Kind.NUMBER, "degrees"),
}


def describe(
    names: Iterable[str],
    variables: Mapping[str, Variable],
    *,
    coded: bool,
    averaged: bool,
    has_one_model: bool,
) -> list[Column]:
    origins = _ORIGINS | {"model": _STORED_MODEL}
    if coded:
        origins |= _CODED_ORIGINS
    if averaged:
        origins |= _AVERAGED_ORIGINS | {"model": _STORED_MODELS}
    if has_one_model:
        origins["model"] = _CHOSEN_MODEL
    columns = []
    for name in names:
        if name in variables:
            columns.append(_own(variables[name]))
        elif name in points.COLUMNS:
            columns.append(_landmark(name))
        else:
            columns.append(_standard(name, origins.get(name, "")))
    return columns


def entries(columns: Iterable[Column], *, numbered: bool) -> Iterator[Row]:
    """`numbered` is for a format that holds a category as a code, and not as its words."""
    for column in columns:
        codes = "; ".join(column.categories)
        if numbered and column.codes:
            codes = "; ".join(f"{code} = {words}" for code, words in column.codes.items())
        yield column.name, column.label, column.unit, column.kind.value, codes, column.origin


def _standard(name: str, origin: str) -> Column:
    label = _LABELS[name]
    if name in _GRADED:
        grades = [grade.value for grade in GRADES]
        return Column(name, label, Kind.ORDERED, categories=grades, origin=origin)
    if name in _CATEGORIES:
        return Column(name, label, Kind.CATEGORY, categories=_CATEGORIES[name], origin=origin)
    if name in (*SCORES, *_PANEL_SCORES):
        return Column(name, label, Kind.NUMBER, "0-3", origin=origin)
    if name in MEASURES:
        return Column(name, label, Kind.NUMBER, MEASURES[name].unit, origin=origin)
    return Column(name, label, _kind(name), origin=origin)


def _kind(name: str) -> Kind:
    if name in DATES:
        return Kind.DATE
    if name == "score":
        return Kind.NUMBER
    if name in (*COUNTS, *day_columns.LABELS) and name != "shared_label":
        return Kind.WHOLE_NUMBER
    return Kind.TEXT


def _own(variable: Variable) -> Column:
    kind = Kind.CATEGORY if variable.categories else Kind.NUMBER
    origin = f"The unit's own variable, of the {variable.level}. It never affects a grade."
    if variable.patient_reported:
        origin += " The patient reports it herself."
    if variable.better:
        origin += f" {variable.get_better_display()}."
    return Column(variable.name, variable.label, kind, variable.unit, variable.categories, origin)


def _landmark(name: str) -> Column:
    if name in _NOT_POINTS:
        return _NOT_POINTS[name]
    label = name.replace("_", " ").capitalize()
    return Column(name, label, Kind.NUMBER, origin=_POINT)
