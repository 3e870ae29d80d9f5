"""Her record. Every write to it is a function in `actions`."""

from bcct_app.patients.models.assessments import (
    Assessment,
    AssessmentQuerySet,
    Prediction,
    is_live,
    model_inputs,
)
from bcct_app.patients.models.definitions import (
    NAME_LENGTH,
    UNIT_LENGTH,
    VARIABLE_NAME_LENGTH,
    Term,
    Variable,
)
from bcct_app.patients.models.erasure import PendingOverwrite
from bcct_app.patients.models.patients import FormerIdentifier, Operation, Patient
from bcct_app.patients.models.sync import Removal, Stamp
from bcct_app.patients.models.visits import Source, Visit

__all__ = [
    "NAME_LENGTH",
    "UNIT_LENGTH",
    "VARIABLE_NAME_LENGTH",
    "Assessment",
    "AssessmentQuerySet",
    "FormerIdentifier",
    "Operation",
    "Patient",
    "PendingOverwrite",
    "Prediction",
    "Removal",
    "Source",
    "Stamp",
    "Term",
    "Variable",
    "Visit",
    "is_live",
    "model_inputs",
]
