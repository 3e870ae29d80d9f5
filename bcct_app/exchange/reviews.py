"""Everything that a user should see before confirming an import, as JSON."""

import hashlib
import io
import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from django.utils import formats

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.exchange import import_plan
from bcct_app.exchange.import_plan import Plan
from bcct_app.exchange.models import Import, SavedMapping
from bcct_app.exchange.shapes import (
    FirstRows,
    ReviewedChange,
    ReviewedColumn,
    ReviewedFault,
    ReviewedQuestion,
    ReviewSummary,
)
from bcct_app.patients import fields
from bcct_app.spreadsheets import Fault, Options, Refused, Survey, read_rows, survey
from bcct_app.spreadsheets.columns import CORRECTION, IGNORE, explicit_header
from bcct_app.spreadsheets.results import printable, shown
from bcct_app.tables import SeveralSheets, Unreadable, write_workbook

FIRST_ROWS = 5
MOST_COLUMNS_SHOWN = 500  # Each is a field of the form, and a request may have 1,000.
MOST_FAULTS_SHOWN = 500


@dataclass
class Review:
    """As far as the reading got: it stops at a table it cannot find, or at an open question."""

    summary: ReviewSummary
    survey: Survey | None = None
    plan: Plan | None = None


def review(actor: Actor, content: bytes, options: Options) -> Review:
    try:
        surveyed = survey(content, options, _recall)
    except SeveralSheets as error:
        return Review({"sheets": error.names})
    except Unreadable as error:
        return Review({"refusal": [str(error)]})
    except Refused as error:
        return Review({"refusal": error.messages})
    summary = _of_survey(surveyed)
    if surveyed.problems or surveyed.open_questions:
        return Review(summary, surveyed)
    plan = import_plan.plan(actor, read_rows(surveyed))
    return Review(summary | _of_plan(plan), surveyed, plan)


def remember(surveyed: Survey, run: Import) -> None:
    """The next file with these headers starts from the same columns and answers."""
    columns = {column.position: column.name or IGNORE for column in surveyed.columns}
    answers = {each.name: each.answer for each in surveyed.questions if each.basis != "assumed"}
    run.mapping, _ = SavedMapping.objects.update_or_create(
        headers_digest=_digest(surveyed.table.headers),
        defaults={"columns": columns, "answers": answers},
    )
    run.save(update_fields=["mapping"])


def rows_to_correct(surveyed: Survey, plan: Plan) -> bytes:
    """The faulty rows as a workbook, which keeps identifiers as they are while it is edited."""
    if not plan.remarks.faults:
        return b""
    problems = defaultdict(list)
    for fault in plan.remarks.faults:
        problems[fault.row].append(str(fault))
    # A few rows may not show what the whole file did, so the headers carry the answers.
    headers = [CORRECTION, *(explicit_header(each, surveyed.answers) for each in surveyed.columns)]
    rows = (
        [" ".join(problems[number]), *cells]
        for number, cells in surveyed.table
        if number in problems
    )
    file = io.BytesIO()
    write_workbook(file, headers, rows, title="To correct", text_columns=headers, verbatim=True)
    return file.getvalue()


def _recall(headers: list[str]) -> Options:
    mapping = SavedMapping.objects.filter(headers_digest=_digest(headers)).first()
    return Options(answers=mapping.answers, columns=mapping.columns) if mapping else Options()


def _digest(headers: list[str]) -> str:
    return hashlib.sha256(json.dumps([each.casefold() for each in headers]).encode()).hexdigest()


def _of_survey(surveyed: Survey) -> ReviewSummary:
    table = surveyed.table
    questions = [
        ReviewedQuestion(name=each.name, why=each.why, answer=each.answer, basis=each.basis)
        for each in surveyed.questions
    ]
    return {
        "form": table.form,
        "rows": len(table),
        "sheet": table.sheet,
        "sheets": table.sheets,
        "columns": _columns(surveyed),
        "is_remembered": surveyed.is_remembered,
        "problems": surveyed.problems,
        "questions": questions,
    }


def _columns(surveyed: Survey) -> list[ReviewedColumn]:
    opening = [cells for _, cells in islice(surveyed.table, 100)]
    columns: list[ReviewedColumn] = []
    for column in surveyed.columns:
        examples = list(dict.fromkeys(filter(None, (row[column.index] for row in opening))))
        if column.name or ((column.header or examples) and len(columns) < MOST_COLUMNS_SHOWN):
            columns.append(
                {
                    "position": column.position,
                    "title": printable(column.title),
                    "name": column.name,
                    "examples": [printable(example, 24) for example in examples[:3]],
                }
            )
    return columns


def _of_plan(plan: Plan) -> ReviewSummary:
    remarks = plan.remarks
    faults = sorted(remarks.faults, key=lambda fault: fault.row)
    return {
        "first_rows": _first_rows(plan),
        "faults": [_fault(fault) for fault in faults[:MOST_FAULTS_SHOWN]],
        "fault_count": len(faults),
        "left_out": len(remarks.bad_rows),
        "warnings": remarks.warnings,
        "new": plan.new,
        "unchanged": plan.unchanged,
        "changed": plan.changed,
        "changes": [_change(change) for change in sorted(plan.changes)],
        "more_changes": plan.more_changes,
        "digest": plan.digest,
    }


def _first_rows(plan: Plan) -> FirstRows:
    names = [name for name in plan.remarks.headers if name in fields.LABELS]
    rows: list[list[int | str]] = []
    for row in plan.reading.rows[:FIRST_ROWS]:
        in_words = [_in_words(name, row.values.get(name)) for name in names]
        rows.append([row.number, *in_words])
    return {"headings": [_heading(name) for name in names], "rows": rows}


def _fault(fault: Fault) -> ReviewedFault:
    return {
        "row": fault.row,
        "column": fault.column,
        "value": printable(fault.value),
        "message": fault.message,
    }


def _change(change: import_plan.Change) -> ReviewedChange:
    return {
        "row": change.row,
        "patient_id": change.patient_id,
        "label": change.label,
        "before": change.before,
        "after": change.after,
    }


def _heading(name: str) -> str:
    unit = "0–3" if name in SCORES else MEASURES[name].unit if name in MEASURES else ""
    return f"{fields.LABELS[name]} ({unit})" if unit else fields.LABELS[name]


def _in_words(name: str, value: Any) -> str:
    """A month's name shows at a glance whether day and month were read the right way round."""
    if isinstance(value, date):
        return formats.date_format(value)
    return shown(value).capitalize() if name in fields.JUDGEMENTS else printable(shown(value), 30)
