"""The flat view of patients and assessments that forms, files and the API share, and its rules.

Nothing here queries the database, so that a file of any size can be checked by the same rules.
"""

from collections.abc import Callable, Collection, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.clinical import landmarks
from bcct_app.clinical.eligibility import Procedure, Side
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import COLOURS, MEASURES, RATIOS
from bcct_app.core.models import Conflict
from bcct_app.patients.cleaners import (
    clean_choice,
    clean_date,
    clean_landmarks,
    clean_measure,
    clean_text,
    clean_variable,
    is_empty,
)
from bcct_app.patients.models import Assessment, Patient, Variable, Visit

# A flat record holds some of the names in LABELS, each with the type that its cleaner returns: a
# float for a measure, a date, a marking, or text. It may also hold the unit's own variables, by
# their names. A name that is left out is left alone.
FlatRecord = dict[str, Any]
Values = Mapping[str, Any]  # A flat record that is only read.

NOTES_LENGTH = 2000
# How far a measure sent with its landmarks may be from what they give, by unit: room for rounding.
AGREEMENT = {"cm": 0.05, "cm²": 0.5, "": 0.01}

IDENTITY = ("patient_id", "assessed_on", "visit", "operator")
DATES = ("assessed_on", "surgery_date", "radiotherapy_end")
ENROLMENT = ("study", "centre")  # Many units have neither.
LISTED = ("surgeon", "technique", "arm", *ENROLMENT)
NO_STUDY = "(none)"  # In a filter, in place of a study.
NO_STUDY_CHOICE = (NO_STUDY, "Not in any study")
TREATMENT = ("treated_side", "surgery_date", "radiotherapy_end", *LISTED)
OPERATIONS = {f"{each}_date": each.value for each in Procedure}  # Only files have these.
JUDGEMENTS = ("grade", "patient_opinion")  # These belong to the visit.
GRADED = (*JUDGEMENTS, "bcct_core_grade")  # These hold a grade.
OF_VISIT = (*JUDGEMENTS, "grade_source")
FINDINGS = (*MEASURES, "landmarks", "notes", "bcct_core_grade")  # These belong to the assessment.
OCCASION = ("patient_id", "assessed_on", "visit")  # These name a visit.
OF_PATIENT = ("patient_id", *TREATMENT)
OF_ASSESSMENT = (*IDENTITY, *JUDGEMENTS, *FINDINGS)
# The field that holds each name, in a patient's row and in a visit's.
PATIENT_FIELDS = {"patient_id": "identifier", **{name: name for name in TREATMENT}}
VISIT_FIELDS = {"assessed_on": "date", "visit": "label"}
# The parts of a marking that say which skin its colours were measured on.
_COLOUR_REGIONS = ("photograph", *landmarks.ANCHORS, *landmarks.CONTOURS, "scar_line")

LABELS = {
    "patient_id": "Patient identifier",
    "assessed_on": "Date of assessment",
    "visit": "Visit label",
    "operator": "Measured by",
    "treated_side": "Treated side",
    "surgery_date": "Date of surgery",
    "radiotherapy_end": "End of radiotherapy",
    "surgeon": "Surgeon",
    "technique": "Technique",
    "arm": "Trial arm",
    "study": "Study",
    "centre": "Centre",
    "revision_date": "Date of revision surgery",
    "other_breast_date": "Date of surgery to the other breast",
    "mastectomy_date": "Date of mastectomy",
    "grade": "Reference grade",
    "patient_opinion": "Patient's own opinion",
    "bcct_core_grade": "BCCT.core's grade",
    "landmarks": "Landmarks",
    "notes": "Notes",
} | {name: measure.label for name, measure in MEASURES.items()}
OF_BOTH = tuple(name for name in LABELS if name not in OPERATIONS)  # Patient and assessment.
_BUILT_IN = frozenset((*LABELS, *OF_VISIT))


def clean(
    values: Values,
    allowed: Collection[str] = OF_BOTH,
    variables: Mapping[str, Variable] | None = None,
) -> FlatRecord:
    """Tidy typed values, or raise every fault at once by field. Empty text is "", all else None.

    Landmarks set all 14 asymmetry measures, to None where they give none. `variables` are those
    of the unit's own that are allowed too.
    """
    cleaned, faults = {}, {}
    for name, value in values.items():
        try:
            if name in allowed:
                cleaned[name] = _CLEANERS[name](LABELS[name], value)
            elif variables and name in variables:
                cleaned[name] = clean_variable(variables[name], value)
            else:
                faults[name] = f"{name} is not a field that can be set here."
        except ValidationError as fault:
            faults[name] = str(fault.message)
    if cleaned.get("patient_id") == "":
        faults["patient_id"] = "Enter the patient's identifier."
    if faults:
        raise ValidationError(faults)
    if cleaned.get("landmarks"):
        cleaned |= _marked_measures(cleaned)
    return cleaned


def corrections(values: Values, stored: Values) -> FlatRecord:
    """What clean values change in a stored assessment. Every correction goes through here.

    While it has landmarks, its asymmetry measures are exactly those that they give: new landmarks
    replace all 14, and none can be changed by hand unless the landmarks are cleared too.
    """
    values = {**values, **dict.fromkeys(outdated_colours(values, stored))}
    if values.get("landmarks"):
        values["landmarks"] = _keeping_origin(values["landmarks"], stored["landmarks"] or {})
        return differing({**dict.fromkeys(landmarks.DERIVED), **values}, stored)
    changes = differing(values, stored)
    by_hand = pick(changes, landmarks.DERIVED)
    if by_hand and stored["landmarks"] and "landmarks" not in changes:
        fault = "comes from points marked on a photograph. Correct the marking, or remove it first."
        raise Conflict({name: f"{LABELS[name]} {fault}" for name in by_hand})
    return changes | dict.fromkeys(outdated_ratios(values, stored))


def _keeping_origin(marking: Values, stored: Values) -> Values:
    """Mending a confirmed proposal does not make it a marking by hand."""
    if "photograph" in stored and marking.get("photograph") == stored["photograph"]:
        return {**pick(stored, ["origin"]), **marking}
    return marking


def outdated_ratios(values: Values, stored: Values) -> list[str]:
    """A ratio is worked out from its length, so it goes when that changes, unless it is given."""
    outdated = []
    for length, ratio in RATIOS.items():
        was = stored.get(length)
        is_changed = was is not None and values.get(length, was) != was
        if is_changed and ratio not in values and stored.get(ratio) is not None:
            outdated.append(ratio)
    return outdated


def outdated_colours(values: Values, stored: Values) -> list[str]:
    """Colours from a stored photograph go when its regions change, unless they are given."""
    before = stored.get("landmarks") or {}
    after = values.get("landmarks", before) or {}
    if "photograph" not in before or pick(before, _COLOUR_REGIONS) == pick(after, _COLOUR_REGIONS):
        return []
    return [name for name in COLOURS if name not in values and stored[name] is not None]


def refuse_overwriting(stored: Values, variables: Mapping[str, Variable]) -> None:
    """`stored` holds the values that a new record would contradict."""
    way_out = "Leave it out here, or correct the record first."
    faults = {}
    for name, value in stored.items():
        label = label_of(name)
        if variable := variables.get(name):
            label, value = variable.label, variable.in_words(value)
        faults[name] = f"{label} is already recorded as {value}. {way_out}"
    if faults:
        raise Conflict(faults)


def check_treatment(patient: Patient) -> None:
    """The rules that span a patient's fields."""
    surgery, radiotherapy = patient.surgery_date, patient.radiotherapy_end
    # Radiotherapy is sometimes given first, but not years before: that is a mistyped year.
    if surgery and radiotherapy and radiotherapy < surgery - timedelta(days=365):
        fault = "Radiotherapy ended over a year before the surgery. Check both dates."
        raise ValidationError({"radiotherapy_end": fault})


def clean_reason(reason: str) -> str:
    try:
        reason = clean_text("The reason", reason, length=NOTES_LENGTH, lines=True)
    except ValidationError as fault:
        raise ValidationError({"reason": fault.message}) from fault
    if not reason:
        raise ValidationError({"reason": "Give a reason. It is kept in the audit trail."})
    return reason


def label_of(name: str) -> str:
    """A variable's own label is in the database, so its name stands in for it."""
    return LABELS.get(name, name)


def has_only_built_in(values: Values) -> bool:
    """A quick test, which spares the rows of a large import any search for variables."""
    return _BUILT_IN.issuperset(values)


def variables_in(values: Values, level: Variable.Level | None = None) -> FlatRecord:
    """The unit's own variables of the patient, of the visit, or of either."""
    if has_only_built_in(values):
        return {}
    return {name: value for name, value in values.items() if is_variable(name, level)}


def is_variable(name: str, level: Variable.Level | None = None) -> bool:
    """By its name alone, which starts with its level."""
    prefix, underscore, _ = name.partition("_")
    levels = (level,) if level else Variable.Level.values
    return bool(underscore) and prefix in levels and name not in LABELS


def patient_values(patient: Patient) -> FlatRecord:
    values = {name: getattr(patient, field) for name, field in PATIENT_FIELDS.items()}
    values |= {name: str(values[name] or "") for name in LISTED}
    return values | (patient.variables or {})


def visit_values(visit: Visit) -> FlatRecord:
    return {name: getattr(visit, field) for name, field in VISIT_FIELDS.items()}


def assessment_values(assessment: Assessment) -> FlatRecord:
    """Everything but the patient's treatment."""
    visit = assessment.visit
    return {
        "patient_id": visit.patient.identifier,
        **visit_values(visit),
        "operator": assessment.operator,
        **{name: getattr(visit, name) for name in JUDGEMENTS},
        **(visit.variables or {}),
        **{name: getattr(assessment, name) for name in FINDINGS},
    }


def filled(values: Values) -> FlatRecord:
    return {name: value for name, value in values.items() if not is_empty(value)}


def pick(values: Values, names: Collection[str]) -> FlatRecord:
    return {name: value for name, value in values.items() if name in names}


def differing(values: Values, stored: Values) -> FlatRecord:
    """A variable that has no value is not among the stored ones."""
    return {name: value for name, value in values.items() if value != stored.get(name)}


def as_stored(changes: Values, stored: Values) -> FlatRecord:
    """What each of these changes would replace."""
    return {name: stored.get(name) for name in changes}


def _marked_measures(values: Values) -> dict[str, float | None]:
    """What the landmarks give. A measure sent beside them has to agree."""
    try:
        marked = landmarks.measures(values["landmarks"])
    except landmarks.BadMarking as fault:
        raise ValidationError({"landmarks": str(fault)}) from fault
    faults = {}
    for name, sent in filled(pick(values, landmarks.DERIVED)).items():
        measure = MEASURES[name]
        if name not in marked or abs(sent - marked[name]) > AGREEMENT[measure.unit]:
            given = measure.unrounded(marked[name]) if name in marked else "none"
            faults[name] = (
                f"{measure.label} is {measure.unrounded(sent)}, but the landmarks give {given}. "
                "Leave out the measure or the landmarks."
            )
    if faults:
        raise ValidationError(faults)
    return {name: marked.get(name) for name in landmarks.DERIVED}


_CLEANERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("patient_id", "visit", "operator", *LISTED), clean_text),
    **dict.fromkeys((*DATES, *OPERATIONS), clean_date),
    **dict.fromkeys(GRADED, partial(clean_choice, GRADES)),
    "treated_side": partial(clean_choice, tuple(Side)),
    "notes": partial(clean_text, length=NOTES_LENGTH, lines=True),
    "landmarks": clean_landmarks,
    **{name: partial(clean_measure, measure) for name, measure in MEASURES.items()},
}
