"""Everything that a user should see before confirming an import, as JSON."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from django.utils import formats

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.exchange import import_plan, mappings, new_names
from bcct_app.exchange.column_reviews import review_columns
from bcct_app.exchange.import_plan import Plan
from bcct_app.exchange.plan_lines import Lines, in_words
from bcct_app.exchange.shapes import (
    FirstRows,
    ReviewedFault,
    ReviewedQuestion,
    ReviewedValue,
    ReviewSummary,
)
from bcct_app.patients import fields, terms
from bcct_app.spreadsheets import Column, Fault, Options, Refused, Survey, read_rows, survey
from bcct_app.spreadsheets.columns import CORRECTION, EVENT, SETS, TARGETS
from bcct_app.spreadsheets.questions import FileQuestion
from bcct_app.spreadsheets.results import printable
from bcct_app.spreadsheets.statements import explicit_header
from bcct_app.spreadsheets.vocabulary import MISSING, meanings_of
from bcct_app.tables import (
    SeveralSheets,
    Unreadable,
    WrongEncoding,
    encoding_warning,
    without_options,
    write_workbook,
)

FIRST_ROWS = 5
MOST_FAULTS_SHOWN = 500


@dataclass
class Review:
    """As far as the reading got: it stops at a table it cannot find, or at an open question."""

    summary: ReviewSummary
    survey: Survey | None = None
    plan: Plan | None = None


def review(actor: Actor, content: bytes, options: Options) -> Review:
    try:
        surveyed = survey(content, options, partial(mappings.recall, actor), importer=actor)
    except SeveralSheets as error:
        return Review({"sheets": error.names})
    except WrongEncoding as error:
        return Review({"refusal": [without_options(str(error))], "needs_encoding": True})
    except Unreadable as error:
        return Review({"refusal": [str(error)]})
    except Refused as error:
        return Review({"refusal": error.messages})
    summary = _of_survey(surveyed)
    if surveyed.problems or surveyed.open_questions:
        return Review(summary, surveyed)
    plan = import_plan.plan(actor, read_rows(surveyed), options)
    summary["own_values"] = _own_values(surveyed, plan)
    return Review(summary | _of_plan(plan), surveyed, plan)


def rows_to_correct(surveyed: Survey, plan: Plan) -> bytes:
    """The faulty rows as a workbook, which keeps identifiers as they are while it is edited."""
    if not plan.remarks.faults:
        return b""
    problems = defaultdict(list)
    for fault in plan.remarks.faults:
        problems[fault.row].append(str(fault))
    # A few rows may not show what the whole file did, so the headers carry the answers.
    headers = [CORRECTION, *(_header_to_correct(each, surveyed) for each in surveyed.columns)]
    rows = (
        [" ".join(problems[number]), *cells]
        for number, cells in surveyed.table
        if number in problems
    )
    file = io.BytesIO()
    write_workbook(file, headers, rows, title="To correct", text_columns=headers, verbatim=True)
    return file.getvalue()


def patients_to_correct(surveyed: Survey, plan: Plan) -> list[str]:
    """The identifiers in the faulty rows."""
    faulty = {fault.row for fault in plan.remarks.faults}
    places = [each.index for each in surveyed.columns if each.name == "patient_id"]
    named: set[str] = set()
    for number, cells in surveyed.table if faulty else ():
        if number in faulty:
            named.update(" ".join(cells[place].split()) for place in places)
    return sorted(named)


def identifiers_in(summary: ReviewSummary) -> set[str]:
    """Those that a review shows, whether or not they are stored patients'."""
    named = {line["patient_id"] for line in summary.get("additions", ())}
    named.update(line["patient_id"] for line in summary.get("changes", ()))
    named.update(line["patient_id"] for line in summary.get("kept", ()))
    named.update(line["patient_id"] for line in summary.get("twins", ()))
    for column in summary.get("columns", ()):
        if column["name"] == "patient_id":
            named.update(column["examples"])
    first = summary.get("first_rows")
    if first and fields.LABELS["patient_id"] in first["headings"]:
        place = 1 + first["headings"].index(fields.LABELS["patient_id"])
        named.update(str(row[place]) for row in first["rows"])
    return named


def _header_to_correct(column: Column, surveyed: Survey) -> str:
    if column.name:
        return explicit_header(column, surveyed.answers)
    if surveyed.understand(column.index, column.header).name:
        return f"{column.header} (ignored)"
    return column.header


def _of_survey(surveyed: Survey) -> ReviewSummary:
    table = surveyed.table
    return {
        "form": table.form,
        "rows": len(table),
        "sheet": table.sheet,
        "sheets": table.sheets,
        "encoding": table.encoding,
        "encoding_warning": without_options(encoding_warning(table)),
        "header_row": table.header_row,
        "is_numbered": surveyed.is_numbered,
        "columns": review_columns(surveyed),
        "is_remembered": surveyed.is_remembered,
        "problems": surveyed.problems,
        "questions": [_question(each) for each in surveyed.questions],
        "statements": [_question(each) for each in surveyed.statements],
        "own_values": list(_known_values(surveyed)),
    }


def _question(question: FileQuestion) -> ReviewedQuestion:
    return {
        "name": question.name,
        "why": question.why,
        "answer": question.answer,
        "basis": question.basis,
        "is_unsure": question.is_unsure,
        "is_declared": question.is_declared,
    }


def _own_values(surveyed: Survey, plan: Plan) -> list[ReviewedValue]:
    """Those whose meaning has been given, and then those whose meaning is wanted."""
    values = list(_known_values(surveyed))
    answered = {each["theirs"] for each in values if each["is_name"]}
    for unknown in plan.remarks.unknown.values():
        meanings = sorted(unknown.meanings, key=lambda meaning: meaning == MISSING)
        values.append(_value(unknown.value, "", unknown.columns, meanings, is_name=False))
    for match in new_names.near_matches(plan.actor, plan.new_terms):
        if match.name not in answered:
            meanings = [match.like, match.name]
            values.append(_value(match.name, "", [match.kind], meanings, is_name=True))
    return values


def _known_values(surveyed: Survey) -> Iterator[ReviewedValue]:
    for (_, ours), (theirs, by_index) in surveyed.vocabulary.used.items():
        columns = list(by_index.values())
        is_name = ours != MISSING and columns[0].name in (*terms.KINDS, EVENT)
        meanings = (
            [ours, theirs] if is_name else meanings_of(theirs, columns[0], surveyed.variables)
        )
        yield _value(theirs, ours, [each.title for each in columns], meanings, is_name=is_name)


def _value(
    theirs: str, ours: str, titles: Iterable[str], meanings: list[str], *, is_name: bool
) -> ReviewedValue:
    return {
        "theirs": theirs,
        "ours": ours,
        "where": printable(", ".join(titles), 120),
        "meanings": list(dict.fromkeys(meanings)),
        "is_name": is_name,
    }


def _of_plan(plan: Plan) -> ReviewSummary:
    remarks = plan.remarks
    faults = sorted(remarks.faults, key=lambda fault: fault.row)
    return {
        "first_rows": _first_rows(plan),
        "faults": [_fault(fault) for fault in faults[:MOST_FAULTS_SHOWN]],
        "fault_count": len(faults),
        "left_out": len(remarks.bad_rows),
        "warnings": [without_options(warning) for warning in remarks.warnings],
        "new": plan.new,
        "unchanged": plan.unchanged,
        "changed": plan.changed,
        "changes": _as_json(plan.changes),
        "more_changes": plan.changes.more,
        "additions": _as_json(plan.additions),
        "more_additions": plan.additions.more,
        "kept": _as_json(plan.kept),
        "more_kept": plan.kept.more,
        "twins": _as_json(plan.near_twins),
        "more_twins": plan.near_twins.more,
        "new_names": list(new_names.in_sentences(plan.new_terms)),
        "digest": plan.digest,
    }


def _as_json(lines: Lines[Any]) -> list[Any]:
    return [line._asdict() for line in sorted(lines.first)]


def _first_rows(plan: Plan) -> FirstRows:
    reading = plan.reading
    first = (reading.rows or reading.bare_rows)[:FIRST_ROWS]
    labels = {**reading.labels}
    for row in first:  # Such as a visit that a header names, or a date that days give.
        labels |= {name: fields.LABELS[name] for name in row.names if name in fields.LABELS}
    names = [name for name in labels if name in fields.LABELS or name not in (*TARGETS, *SETS)]
    names.sort(key=lambda name: name not in fields.IDENTITY)
    rows: list[list[int | str]] = []
    for row in first:
        rows.append([row.number, *(_in_words(name, row.values.get(name)) for name in names)])
    return {"headings": [_heading(name, labels[name]) for name in names], "rows": rows}


def _fault(fault: Fault) -> ReviewedFault:
    return {
        "row": fault.row,
        "column": fault.column,
        "value": printable(fault.value),
        "message": fault.message,
    }


def _heading(name: str, label: str) -> str:
    if name in SCORES:
        return f"{label} (0–3)"
    if name in MEASURES and MEASURES[name].unit:
        return f"{label} ({MEASURES[name].unit})"
    return label


def _in_words(name: str, value: Any) -> str:
    """A month's name shows at a glance whether day and month were read the right way round."""
    if isinstance(value, date):
        return formats.date_format(value)
    if name in fields.GRADED:
        return in_words(name, value).capitalize()
    return printable(in_words(name, value), 30)
