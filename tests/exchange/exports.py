"""Exports of synthetic records, and the same files as other programs read them."""

import io
from datetime import date

import openpyxl
import pandas
import pyreadstat

from bcct_app.exchange import exporting
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.panel_results import set_panel_results
from bcct_app.patients.actions.visits import open_visit
from bcct_app.patients.fields import filled
from bcct_app.patients.models import Patient
from tests.factories import ACTOR

CONVENTIONS = {"length_unit": "cm", "score_scale": "0-3"}


def table(**choices):
    return exporting.export(actor=ACTOR, patients=Patient.objects.all(), **choices)


def rows(**choices):
    """Each row's filled cells."""
    made = table(**choices)
    return [filled(dict(zip(made.headers, row, strict=True))) for row in made.rows]


def content(format, **choices):
    exporting.write_export(file := io.BytesIO(), table(format=format, **choices))
    return file.getvalue()


def frame(format, data):
    """With categories as their words."""
    file = io.BytesIO(data)
    if format == "sav":
        return pyreadstat.read_sav(file, apply_value_formats=True)[0]
    if format == "dta":
        return pandas.read_stata(file)
    if format == "csv":
        return pandas.read_csv(file, dtype=str)
    header, *body = openpyxl.load_workbook(file).worksheets[0].values
    return pandas.DataFrame(body, columns=header)


def operate(identifier, procedure, day):
    patient = Patient.objects.get(identifier=identifier)
    add_operation(actor=ACTOR, patient=patient, procedure=procedure, date=day)


def unmeasured_visit(patient, day=date(2024, 6, 1), label=""):
    return open_visit(actor=ACTOR, patient=patient, day=day, label=label)


def judge(visit, **values):
    set_panel_results(actor=ACTOR, results={visit: values})
