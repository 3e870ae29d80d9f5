"""An export's columns and rows, for whatever has been chosen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.cohorts.visits import live_visits
from bcct_app.exchange.exporting import codebook, coding, wide
from bcct_app.exchange.exporting.columns import column_names
from bcct_app.exchange.exporting.progress import Progress, Tally
from bcct_app.exchange.exporting.records import Records
from bcct_app.exchange.exporting.spool import Spool
from bcct_app.exchange.models import CodeKey
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.variables import defined
from bcct_app.spreadsheets import points
from bcct_app.tables.labelled import LONGEST_SPSS_NAME, LONGEST_STATA_NAME, Column
from bcct_app.tables.writing import Row

FORMATS = {"xlsx": "Excel workbook", "csv": "CSV", "sav": "SPSS", "dta": "Stata"}
LAYOUTS = ("assessment", "visit", "patient")  # What has a row each.


@dataclass(frozen=True)
class Export:
    format: str
    columns: list[Column]
    rows: Iterator[Row]  # They can be read once.

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def __iter__(self) -> Iterator[Any]:
        """It unpacks as a plain table: `headers, rows`."""
        return iter((self.headers, self.rows))


class _Chosen(NamedTuple):
    pk: int
    identifier: str
    public_id: UUID


def export(
    *,
    actor: trail.Actor,
    patients: QuerySet[Patient],
    format: str = "csv",
    rows: str = "assessment",
    coded: bool = False,
    model: ModelVersion | None = None,
    landmarks: bool = False,
    variables: bool = False,
    only_codebook: bool = False,
    progress: Progress | None = None,
) -> Export:
    """Every one of these patients, without her withdrawn assessments. The export is audited.

    With a model, its scores and grades stand in place of the stored ones. `variables` keeps the
    unit's own in a coded export; any other has them anyway.

    `progress` is called now and then as the rows are read, and may raise to stop the export. A
    step is a patient. Where the columns depend on the rows she is two, and the first is done here.
    """
    averaged = rows != "assessment"
    if model and model.cannot_grade_because:
        raise ValidationError(f"{model.name} cannot grade patients. {model.cannot_grade_because}")
    check_layout(rows, landmarks=landmarks)
    own = defined() if variables or not coded else {}
    names = column_names(coded=coded, averaged=averaged, variables=own)
    records = Records(actor, averaged=averaged, model=model, landmarks=landmarks)
    is_read_twice = landmarks or rows == "patient"  # The columns depend on the rows.
    # Read once, so that the file holds nobody whom its event does not.
    chosen = list(map(_Chosen._make, patients.values_list(*_Chosen._fields)))
    tally = Tally(progress, total=len(chosen) * (2 if is_read_twice else 1))
    found = _coded(records, patients, chosen) if coded else _named(records, chosen)
    by_patient: Iterable[list[FlatRecord]] = tally.counting(found)
    if is_read_twice:
        by_patient = Spool(by_patient)
    if landmarks:
        filled = {name for hers in by_patient for row in hers for name in row}
        names += [name for name in points.COLUMNS if name in filled]
        by_patient = tally.counting(by_patient)
    columns = codebook.describe(
        names, own, coded=coded, averaged=averaged, has_one_model=model is not None
    )
    flat: Iterator[FlatRecord] = chain.from_iterable(by_patient)
    if rows == "patient":
        columns, flat = wide.widen(
            columns,
            by_patient,
            label_in="shared_label" if coded else "visit",
            longest_name=LONGEST_STATA_NAME if format == "dta" else LONGEST_SPSS_NAME,
        )
        flat = tally.counting(flat)

    choices = {"format": format, "rows": rows, "coded": coded, "landmarks": landmarks}
    choices["variables"] = bool(own)
    if model:
        choices["model"] = model.name
    if only_codebook:
        trail.record_read(actor=actor, action="codebook.exported", after=choices)
        return Export(format, columns, iter(()))
    _audit(actor, patients, chosen, choices)
    headers = [column.name for column in columns]
    return Export(format, columns, (list(map(row.get, headers)) for row in flat))


def check_layout(rows: str, *, landmarks: bool) -> None:
    if landmarks and rows != "assessment":
        fault = "Landmarks cannot be averaged. Choose a row for each assessment, or leave them out."
        raise ValidationError({"landmarks": fault})


def _named(records: Records, chosen: list[_Chosen]) -> Iterator[list[FlatRecord]]:
    in_order = sorted(chosen, key=lambda each: each.identifier)
    for _, rows in records.of([each.pk for each in in_order]):
        yield rows


def _coded(
    records: Records, patients: QuerySet[Patient], chosen: list[_Chosen]
) -> Iterator[list[FlatRecord]]:
    key = CodeKey.objects.get()
    visits = live_visits(Visit.objects.visible_to(records.actor).filter(patient__in=patients))
    coder = coding.Coder(key, coding.shared_labels(visits), timezone.localdate())
    # In the order of their codes, since the order of identifiers would give them away.
    codes = {pk: key.code("P", each) for pk, _, each in chosen}
    for pk, rows in records.of(sorted(codes, key=codes.__getitem__)):
        yield coder.rows(codes[pk], rows)


def _audit(
    actor: trail.Actor, patients: QuerySet[Patient], chosen: list[_Chosen], choices: dict[str, Any]
) -> None:
    theirs = Assessment.objects.visible_to(actor).live().filter(visit__patient__in=patients)
    trail.record_read(
        actor=actor,
        action="assessments.exported",
        after={"patients": len(chosen), "assessments": theirs.count(), **choices},
        read=[each.public_id for each in chosen],
    )
