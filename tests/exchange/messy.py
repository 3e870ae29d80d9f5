"""A seeded, synthetic unit whose records have all that makes an export hard."""

import random
from contextlib import suppress
from datetime import date, timedelta

from django.core.exceptions import ValidationError

from bcct_app.clinical.eligibility import Procedure, Side
from bcct_app.clinical.harris import GRADES
from bcct_app.patients import fields
from bcct_app.patients.models import Source
from tests.clinical.markings import FIVE_POINTS
from tests.exchange.exports import judge, operate, unmeasured_visit
from tests.factories import assess, model, register, variable, withdraw

TEXTS = ["=1+1", "+44", "-x", "@home", "'=a", "NA", "Total", 'a, "b"', "Zoë 李", "007", "Ana"]
LABELS = ["", "", "year 1", "Year 3", "pre-op", "Pre op", "Visit 2", "=late", "Review 14 March"]
CENTRES = ["Porto", "Leeds", ""]
NUMBERS = [0, 1, 0.1 + 0.2, 1e-7, 1.25, 2]
SURGERY = date(2019, 1, 31)


def fill(patients, seed=0):
    chance = random.Random(seed)
    variable("Age")
    variable("Fibrosis", "visit", categories=["None", "=Marked"])
    for number in chance.sample(range(patients), patients):
        if number == patients // 2:
            model({"bra": 1.0}, position=0)  # Those entered from now on may be graded by it.
        patient = _patient(chance, f"{chance.choice(TEXTS)}{number}")
        for _ in range(chance.randrange(4)):
            _visit(chance, patient)


def _patient(chance, identifier):
    treatment = {
        **{name: chance.choice(TEXTS) for name in fields.LISTED},
        "centre": chance.choice(CENTRES),
        "treated_side": chance.choice([*Side, Side.LEFT, Side.RIGHT]),
        "surgery_date": SURGERY,
        "radiotherapy_end": SURGERY + timedelta(days=120),
        "patient_age": chance.choice([0, 54, 61.5]),
    }
    patient = register(identifier, **_some_of(chance, treatment))
    for days in chance.sample(range(1, 1200), chance.choice([0, 1, 1, 3])):
        operate(identifier, chance.choice(list(Procedure)), SURGERY + timedelta(days))
    return patient


def _visit(chance, patient):
    days = chance.choice([None, None, -5, 0, 200, 400, 400, 1100, 1900])
    day = None if days is None else SURGERY + timedelta(days)
    visit = unmeasured_visit(patient, day, chance.choice(LABELS))
    of_visit = {
        "grade": chance.choice(GRADES),
        "patient_opinion": chance.choice(GRADES),
        "visit_fibrosis": chance.choice(["None", "=Marked"]),
    }
    for operator in chance.sample(["", *TEXTS], chance.randrange(4)):
        values = fields.visit_values(visit) | _some_of(chance, of_visit) | _findings(chance)
        with suppress(ValidationError):  # It may contradict an earlier entry for this visit.
            assessment = assess(patient.identifier, operator=operator, **values)
            if chance.random() < 0.25:
                withdraw(assessment)
    if chance.random() < 0.3:
        visit.refresh_from_db()
        means = _some_of(chance, {"panel_scar": 0.0, "panel_colour": 4 / 3})
        judge(visit, grade="fair", grade_source=Source.PANEL, **means)


def _findings(chance):
    numbers = {name: chance.choice(NUMBERS) for name in ("lbc", "bra", "scar", "colour", "skin_de")}
    findings = numbers | {
        "notes": "\n".join(chance.sample(TEXTS, 2)),
        "bcct_core_grade": chance.choice(GRADES),
    }
    findings = dict.fromkeys(numbers) | _some_of(chance, findings)
    if chance.random() < 0.3:
        findings |= {"lbc": None, "bra": None, "landmarks": FIVE_POINTS}
    return findings


def _some_of(chance, values):
    return {name: value for name, value in values.items() if chance.random() < 0.8}
