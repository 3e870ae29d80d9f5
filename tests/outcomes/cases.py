"""Small worked cases, and ways to read a report."""

import io
from datetime import date

from django.http import QueryDict
from pypdf import PdfReader

from bcct_app.outcomes.forms import OverviewForm
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Patient, Term
from bcct_app.reports.blocks import Table, Text, as_plain
from tests.factories import ACTOR, assess

SURGERY = date(2018, 1, 10)


def month(number):
    return date(SURGERY.year + number // 12, 1 + number % 12, SURGERY.day)


def seen(name, months, grade="", **values):
    dates = {"surgery_date": SURGERY, "assessed_on": None if months is None else month(months)}
    return assess(name, grade=grade, **dates | values)


def operate(name, procedure, months):
    patient = Patient.objects.get(identifier=name)
    add_operation(actor=ACTOR, patient=patient, procedure=procedure, date=month(months))


def term(name):
    return str(Term.objects.get(name=name).public_id)


def report(form_class=OverviewForm, **choices):
    query = QueryDict(mutable=True)
    query.update({name: str(value) for name, value in choices.items()})
    form = form_class(query, actor=ACTOR)
    assert form.is_valid(), form.errors
    return form.report()


def counted(**choices):
    """Each patient's grade, or why she has none."""
    return {
        each.patient.identifier: each.grade or each.missing for each in report(**choices).results
    }


def blocks(made, section):
    return next(each.blocks for each in made.sections(section) if each.name == section)


def table(made, section, caption):
    found = (each for each in blocks(made, section) if isinstance(each, Table))
    rows = next(each.rows for each in found if each.caption == caption)
    return {as_plain(name): [*filter(None, map(as_plain, cells))] for name, *cells in rows}


def prose(made, section):
    return " ".join(each.text for each in blocks(made, section) if isinstance(each, Text))


def pdf_pages(content):
    return PdfReader(io.BytesIO(content)).pages


def pdf_text(content):
    return " ".join(" ".join(page.extract_text() for page in pdf_pages(content)).split())
