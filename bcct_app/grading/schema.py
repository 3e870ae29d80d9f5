"""The JSON Schema of a model file."""

from collections.abc import Mapping
from typing import Any

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.grading.models import FORMAT, KINDS

Schema = dict[str, Any]


def _object(required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None) -> Schema:
    return {
        "type": "object",
        "properties": {**required, **(optional or {})},
        "required": list(required),
        "additionalProperties": False,
    }


def _array(items: Schema, fewest: int, most: int, *, unique: bool = False) -> Schema:
    sizes = {"minItems": fewest, "maxItems": most}
    return {"type": "array", "items": items, "uniqueItems": unique, **sizes}


def _number(low: float = -1e9, high: float = 1e9) -> Schema:
    return {"type": "number", "minimum": low, "maximum": high}


def _nullable(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def _line(most: int) -> Schema:
    unprintable = {"pattern": r"[\x00-\x1f\x7f\ud800-\udfff]"}
    return {"type": "string", "pattern": r"\S", "maxLength": most, "not": unprintable}


def _estimate(number: Schema) -> Schema:
    return _object(dict.fromkeys(("value", "low", "high"), number))


def _by_grade(schema: Schema) -> Schema:
    return _object(dict.fromkeys(_GRADE["enum"], schema))


_GRADE = {"enum": [grade.value for grade in GRADES]}
_GRADES = _array(_GRADE, 2, len(GRADES))
_COUNT = {"type": "integer", "minimum": 0, "maximum": 10**9}
_SHARE = _number(0, 1)
_WEIGHTS = _array(_number(), 1, len(MEASURES))
_CUTS = _array(_number(), 1, len(GRADES))

_RULE = _object(
    {"weights": _WEIGHTS, "thresholds": _CUTS, "grades": _GRADES, "margin": _number(1e-9, 1e9)}
)
_FUNCTIONS = _object({"weights": _array(_WEIGHTS, 1, 4), "cuts": _CUTS, "grades": _GRADES})
_PARAMETERS = _object(
    {},
    {
        "C": _number(0),
        "h": _number(0),
        "s": _nullable(_COUNT),
        "costs": {"anyOf": [{"enum": ["equal", "halfway", "balanced"]}, _by_grade(_number(0))]},
        "refine_thresholds": {"type": "boolean"},
        "members": _COUNT,
        "least_recall": _SHARE,
        "thresholds": {"const": "quantiles"},
        "adapted_from": {"type": "string", "pattern": r"^[-\w]+$", "maxLength": 80},
    },
)
_PATIENTS = {"patients": _COUNT | {"minimum": 1}, "patients_by_grade": _by_grade(_COUNT)}
_FIGURES = {
    "accuracy": _estimate(_SHARE),
    "two_way_accuracy": _estimate(_SHARE),
    "mae": _estimate(_number(0, 3)),
    "weighted_kappa": _estimate(_nullable(_number(-2, 1))),
    "recall": _by_grade(_estimate(_nullable(_SHARE))),
}
_VALIDATION = {**_PATIENTS, **_FIGURES, "commonest_share": _SHARE}
COHORT_GRADERS = ("held_out", "from_other_cohort", "bcct_core")
_COHORT = _object(
    {
        "name": _line(60),
        "source": _line(600),
        **_PATIENTS,
        **dict.fromkeys(COHORT_GRADERS, _object(_FIGURES)),
    }
)
_SUMMARY = _object(
    {},
    {
        **_VALIDATION,
        "never_given": _array(_GRADE, 0, len(GRADES), unique=True),
        "ranges": _array(_array(_number(0), 2, 2), 1, len(MEASURES)),
        "calibration": _object({"slope": _number(0), "cutpoints": _CUTS}),
        "synthetic": {"type": "boolean"},
        "credit": _line(600),
        "cohorts": _array(_COHORT, 2, 2),
    },
) | {
    "dependentRequired": {name: [*_VALIDATION] for name in (*_VALIDATION, "calibration", "cohorts")}
}

_FEATURE = _object({"name": {"enum": list(MEASURES)}, "unit": {"type": "string"}})
MODEL_FILE = _object(
    {
        "title": _line(180),
        "format": {"const": FORMAT},
        "kind": {"enum": list(KINDS)},
        "features": _array(_FEATURE, 1, len(MEASURES), unique=True),
        "parameters": _PARAMETERS,
        "rule": _nullable(_RULE),
        "summary": _SUMMARY,
    },
    {"functions": _FUNCTIONS},
)
