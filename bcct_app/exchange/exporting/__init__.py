"""Exporting assessments, under the column names that the importer reads."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import COLOURS, MEASURES, SCORES
from bcct_app.exchange.models import CodeKey
from bcct_app.grading.grader import Grader, Result
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.rule import rounded_score
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.models import Assessment, Patient
from bcct_app.spreadsheets.cautions import RESULTS
from bcct_app.spreadsheets.columns import DATES, HISTORY
from bcct_app.tables import write_workbook

# With these in every row, our own files never raise a question.
CONVENTIONS = {"length_unit": "cm", "score_scale": "0-3"}
COLUMNS = (
    *fields.IDENTITY,
    *HISTORY,
    *(name for name in MEASURES if name not in COLOURS),
    *CONVENTIONS,
    "grade",
    "grade_source",
    "patient_opinion",
    "notes",
    *RESULTS,
    *COLOURS,  # Last, since a program may read the others by their places.
)
CODED_COLUMNS = tuple(name for name in COLUMNS if name not in (*DATES, "notes"))
TEMPLATE_COLUMNS = (
    *fields.IDENTITY,
    *("lbc", "bra", "unr", *SCORES, "grade", "notes"),
    *HISTORY,
    *CONVENTIONS,
)
TEMPLATE_ROWS = 200
PATIENTS_AT_A_TIME = 200
TEXT_COLUMNS = ("patient_id", "visit", "operator", "notes", *fields.LISTED, *CONVENTIONS)


def export(
    *,
    actor: trail.Actor,
    patients: QuerySet[Patient],
    coded: bool = False,
    model: ModelVersion | None = None,
) -> tuple[tuple[str, ...], Iterator[list[Any]]]:
    """The headers and rows of these patients' live assessments. The export is audited.

    With a model, its scores and grades stand in place of the stored ones.
    """
    if model and model.cannot_grade_because:
        raise ValidationError(f"{model.name} cannot grade patients. {model.cannot_grade_because}")
    count = Assessment.objects.visible_to(actor).live().filter(visit__patient__in=patients).count()
    after: dict[str, Any] = {"assessments": count, "coded": coded}
    if model:
        after["model"] = model.name
    trail.record(actor=actor, action="assessments.exported", after=after)
    # In the order of their codes, since the order of identifiers would give them away.
    people = patients.values_list("pk", "identifier", "public_id")
    key = CodeKey.objects.get()
    names = {pk: key.code("P", public_id) if coded else name for pk, name, public_id in people}
    rows = _rows(actor, names, model)
    columns = CODED_COLUMNS if coded else COLUMNS
    return columns, (
        [row[name] for name in columns] for row in (_coded(rows, key) if coded else rows)
    )


def write_template(file: IO[bytes]) -> None:
    blank = [CONVENTIONS.get(name) for name in TEMPLATE_COLUMNS]
    write_workbook(
        file,
        TEMPLATE_COLUMNS,
        [blank] * TEMPLATE_ROWS,
        title="Assessments",
        text_columns=TEXT_COLUMNS,
        choices={"grade": GRADES, "treated_side": list(Side)},
    )


def _rows(
    actor: trail.Actor, names: dict[int, str], model: ModelVersion | None
) -> Iterator[dict[str, Any]]:
    ordered = sorted(names, key=names.__getitem__)
    for start in range(0, len(ordered), PATIENTS_AT_A_TIME):
        hers = (
            Assessment.objects.visible_to(actor)
            .live()
            .filter(visit__patient__in=ordered[start : start + PATIENTS_AT_A_TIME])
        )
        listed = (f"visit__patient__{name}" for name in fields.LISTED)
        assessments = hers.by_date().for_grading().prefetch_related(*listed)
        for each in sorted(assessments, key=lambda each: names[each.visit.patient_id]):
            yield _row(each, _result(each, model)) | {"patient_id": names[each.visit.patient_id]}


def _result(assessment: Assessment, model: ModelVersion | None) -> Result | None:
    if model:
        return Grader([model]).grade_visit(assessment.visit.standing, assessment.inputs)
    return assessment.prediction.result if assessment.prediction else None


def _row(assessment: Assessment, result: Result | None) -> dict[str, Any]:
    visit = assessment.visit
    return {
        **fields.patient_values(visit.patient),
        **operation_dates.first_dates(visit.patient),
        **fields.assessment_values(assessment),
        **CONVENTIONS,
        "grade_source": visit.grade_source,
        "standing": visit.standing.value,
        "panel_scar": visit.panel_scar,
        "panel_colour": visit.panel_colour,
        "score": rounded_score(result.score) if result else None,
        "predicted_grade": result.grade.value if result else "",
        "model": result.model.name if result else "",
    }


def _coded(rows: Iterable[dict[str, Any]], key: CodeKey) -> Iterator[dict[str, Any]]:
    """Visits are numbered, since a label or a date could identify her. Staff get codes too."""
    numbers: dict[tuple[Any, ...], int] = {}
    visits: Counter[str] = Counter()
    for row in rows:
        visit = (row["patient_id"], row["assessed_on"], row["visit"])
        if visit not in numbers:
            visits[row["patient_id"]] += 1
            numbers[visit] = visits[row["patient_id"]]
        staff = {name: key.code(name[0].upper(), row[name]) for name in ("operator", "surgeon")}
        yield row | staff | {"visit": f"visit {numbers[visit]}"}
