"""Small synthetic files, and the commands run on them."""

import csv
import io
from typing import NamedTuple

import openpyxl
from django.core.management import call_command

from bcct_app.exchange import import_plan, importing
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment
from bcct_app.spreadsheets import Options, read_rows, survey
from tests.factories import ACTOR


class Output(NamedTuple):
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return Output(out.getvalue(), err.getvalue())


def text(*lines):
    return "\n".join(lines).encode()


def workbook(*rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def reading(content, columns=None, **answers):
    return read_rows(survey(content, Options(answers, columns=columns or {})))


def values(content, columns=None, **answers):
    """The rows as read, from a file that has no fault."""
    result = reading(content, columns, **answers)
    assert not result.remarks.faults
    return [row.values for row in result.rows]


def plan(content, **answers):
    return import_plan.plan(ACTOR, reading(content, **answers))


def load(content, **choices):
    return importing.apply_import(actor=ACTOR, plan=plan(content), **choices)


def stored():
    """Every live assessment as flat values, with its grade's source and its predicted grade."""
    assessments = Assessment.objects.live().for_grading()
    return [
        fields.filled(
            fields.patient_values(each.visit.patient)
            | fields.assessment_values(each)
            | {"source": each.visit.grade_source}
            | {"predicted": each.prediction and each.prediction.grade}
        )
        for each in assessments.order_by(
            "visit__patient__identifier", "visit__date", "visit__label", "operator"
        )
    ]
