"""Reading every row of a surveyed file, and noting every fault."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.terms import Lists
from bcct_app.spreadsheets import agreement, cautions, dependent_rows, values
from bcct_app.spreadsheets.columns import EVENT, misaligned_rows
from bcct_app.spreadsheets.results import Reading, Remarks, Row
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import cells

_FINDINGS = frozenset({*MEASURES, *fields.JUDGEMENTS})
_OCCASION = frozenset({"assessed_on", "visit", "operator", "notes"})
_STANDINGS = {each.value: each for each in Standing}


def read_rows(survey: Survey, answers: Mapping[str, str] | None = None) -> Reading:
    """`answers` stand in for the survey's own, which otherwise have to be complete."""
    if answers is None:
        survey.require_answers()
        answers = survey.answers
    reader = _Reader(survey, answers)
    remarks, table = reader.remarks, survey.table
    misaligned = misaligned_rows(table, survey.columns)

    rows = []
    shapes: dict[tuple[str, ...], tuple[str, ...]] = {}  # Rows share their tuples of field names.
    for number, texts in table:
        if number in misaligned:
            remarks.fault(number, "", "", _misaligned(misaligned[number], len(table.headers)))
            continue
        clean = reader.row(number, texts)
        if clean:
            names = tuple(clean)
            rows.append(Row(number, shapes.setdefault(names, names), tuple(clean.values())))

    treatments = agreement.check_rows_agree(rows, remarks)
    dependent_rows.hold_back(survey, rows, misaligned, treatments, remarks)
    sound = [row for row in rows if row.number not in remarks.bad_rows]
    assessments = [row for row in sound if reader.is_assessment(row)]
    assessed = {row.patient_id for row in assessments}
    bare_rows = [row for row in sound if row.patient_id not in assessed]
    meanings = [column.name for column in survey.columns]
    interpretation = repr((table.sheet, meanings, sorted(answers.items())))
    reading = Reading(assessments, bare_rows, treatments, remarks, interpretation)
    cautions.add_warnings(survey, reading)
    return reading


class _Reader:
    def __init__(self, survey: Survey, answers: Mapping[str, str]) -> None:
        used = {column.name: column for column in survey.columns if column.name}
        self.is_redcap = any(header.startswith("redcap_") for header in survey.table.headers)
        self.is_redcap |= EVENT in used
        event = used.pop(EVENT, None)
        if event:
            used.setdefault("visit", event)
        self.source, self.standing = used.get("grade_source"), used.get("standing")
        self.used = fields.pick(used, fields.LABELS)
        self._steps = [
            (name, column.index, values.converter(column, answers), MEASURES.get(name))
            for name, column in self.used.items()
        ]
        self.lists = Lists(adding=False)
        self.remarks = Remarks({name: column.title for name, column in used.items()})

    def row(self, number: int, row: list[str]) -> FlatRecord:
        """The row's clean values, or none if it has a fault or is not about a patient."""
        identifier = row[self.used["patient_id"].index]
        if cells.is_summary(identifier) or (cells.is_summary(row[0]) and not identifier):
            self.remarks.warn("This is a row of totals or averages, so it is left out.", number)
            return {}
        measures, typed, faults = {}, {}, {}
        for name, index, convert, measure in self._steps:
            cell = row[index]
            if cells.is_missing(cell):
                continue
            try:
                value = convert(cell)
            except cells.BadCell as fault:
                faults[name] = str(fault)
                continue
            # Millions of cells are numbers already, and need only their measure's own rule.
            if measure and not measure.fault(value):
                measures[name] = value
            else:
                typed[name] = value
        if not (measures or typed or faults):
            return {}
        if " " in row[0] and not any(row[1:]):
            self.remarks.warn("This is taken for a heading or a footnote, and left out.", number)
            return {}
        if "patient_id" not in faults:
            typed = {"patient_id": "", **typed}  # So that a missing identifier is refused.
        try:
            clean = fields.clean(typed, allowed=fields.LABELS)
        except ValidationError as refusal:
            for name, messages in refusal.message_dict.items():
                faults[name] = " ".join(messages)
        if faults:
            self._note_faults(number, row, faults)
            return {}
        if self.source and row[self.source.index].lower() == "clinician":
            clean["grade_source"] = "clinician"
        if self.standing:
            stated = _STANDINGS.get(row[self.standing.index].lower())
            if stated:
                clean["standing"] = stated
        return self.lists.respell(fields.filled(clean)) | measures

    def _note_faults(self, number: int, row: list[str], faults: Mapping[str, str]) -> None:
        for name, column in self.used.items():
            if name in faults:
                self.remarks.fault(number, name, row[column.index], faults[name])

    def is_assessment(self, row: Row) -> bool:
        """REDCap writes a row for each of a patient's forms, whatever the form is about."""
        if not _FINDINGS.isdisjoint(row.names):
            return True
        return not self.is_redcap and not _OCCASION.isdisjoint(row.names)


def _misaligned(found: int, expected: int) -> str:
    if found > expected:
        cause = "A comma in a number or a note needs quotation marks around its cell."
    else:
        cause = "A cell may be missing, or the file cut short."
    return f"This row has {found} cells but the header has {expected}. {cause}"
