"""Reading every assessment as a plain row, which is far quicker than as a model instance."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bcct_app.clinical.eligibility import Standing, standing
from bcct_app.clinical.measures import SCORES
from bcct_app.patients import operation_dates
from bcct_app.patients.models import AssessmentQuerySet, model_inputs

_COLUMNS = (
    "pk",
    "visit_id",
    "visit__patient_id",
    "visit__grade",
    "visit__grade_source",
    "prediction__grade",
    "prediction__model_id",
    "visit__date",
    "visit__label",
    "visit__patient__treated_side",
    "visit__patient__surgery_date",
    "visit__patient__radiotherapy_end",
)


class Row(NamedTuple):
    assessment: int
    visit: int
    patient: int
    grade: str
    source: str
    predicted: str | None
    predicted_by: int | None
    standing: Standing
    inputs: dict[str, float]  # The values that it has of the measures asked for.
    has_panel_scores: bool


def read_rows(assessments: AssessmentQuerySet, measures: Iterable[str]) -> Iterator[Row]:
    """The live ones among these assessments, patient by patient."""
    operations = operation_dates.by_patient(assessments.values("visit__patient"))
    names = list(dict.fromkeys(measures))
    scores = [name for name in SCORES if name in names]
    columns = (*_COLUMNS, *names, *(f"visit__panel_{name}" for name in scores))
    ordered = assessments.live().order_by("visit__patient_id", "visit_id", "pk")
    for values in ordered.values_list(*columns):
        # The first seven columns are the first seven fields of a `Row`.
        copied, patient = values[:7], values[2]
        day, label, side, surgery, radiotherapy, *numbers = values[7:]
        status = standing(
            visited_on=day,
            label=label,
            treated_side=side,
            surgery_date=surgery,
            radiotherapy_end=radiotherapy,
            operations=operations.get(patient, ()),
        )
        panel = _present(scores, numbers[len(names) :])
        inputs = model_inputs(_present(names, numbers), panel)
        yield Row._make((*copied, status, inputs, bool(panel)))


def by_last_column(rows: Iterable[tuple]) -> dict[int, tuple[tuple, ...]]:
    """In their order. The garbage collector ignores tuples, but would keep searching lists."""
    groups: dict[int, tuple[tuple, ...]] = {}
    for row in rows:
        key = row[-1]
        groups[key] = (*groups[key], row) if key in groups else (row,)
    return groups


def _present(names: Iterable[str], numbers: Iterable[float | None]) -> dict[str, float]:
    return {name: each for name, each in zip(names, numbers, strict=False) if each is not None}
