"""Whether a file's row is graded, by what the file and the record say about her."""

from bcct_app.clinical import eligibility
from bcct_app.clinical.eligibility import Standing
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Patient


def once_stored(values: Values, patient: Patient | None) -> Standing:
    """`values` are the row's, with all that the file says of her treatment."""
    treatment = values
    if patient:
        treatment = {**fields.patient_values(patient), **values}
    return eligibility.standing(
        visited_on=values.get("assessed_on"),
        label=values.get("visit", ""),
        operations=operation_dates.with_dates(patient, values),
        treated_side=treatment.get("treated_side", ""),
        surgery_date=treatment.get("surgery_date"),
        radiotherapy_end=treatment.get("radiotherapy_end"),
    )


def unrecorded(values: Values, patient: Patient | None) -> Standing | None:
    """What an export's `standing` holds against the visit, if the record here would not show it.

    A coded export has no dates, of operations or of visits.
    """
    stated = values.get("standing", Standing.STANDARD)
    if stated is Standing.STANDARD:
        return None
    recorded = once_stored(values, patient)
    return stated if recorded.is_graded and recorded is not stated else None
