"""Seeded, random histories of synthetic records, against the simple model in `expected.py`.

A step may be refused, and must then change nothing. A failure prints the steps that led to it.
BCCT_TEST_HISTORIES sets how many are run.
"""

import os
import random
from datetime import date
from itertools import count

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.exchange.exporting import export
from bcct_app.exchange.undoing import undo_import
from bcct_app.grading import versions
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.variables import delete_variable
from bcct_app.patients.models import Assessment, Patient, Source, Variable, Visit
from bcct_app.photographs.models import Purpose
from bcct_app.spreadsheets import Refused
from tests import factories
from tests.exchange.files import load, text
from tests.factories import ACTOR
from tests.outcomes.cases import report
from tests.panels.factories import rated_and_finished
from tests.patients import expected
from tests.photographs.factories import photograph

HISTORIES = int(os.environ.get("BCCT_TEST_HISTORIES", "8"))
# Each step's name, and its weight in the draw.
STEPS = {
    "enter": 4,
    "correct_a_length": 1,
    "correct_a_judgement": 2,
    "correct_a_variable": 2,
    "erase_a_variable": 0.3,
    "move": 4,
    "withdraw": 2,
    "reinstate": 2,
    "record_a_mastectomy": 0.5,
    "merge": 1.5,
    "import_a_file": 4,
    "undo": 4,
    "finish_a_panel": 1,
    "erase": 1,
}
# So few of each that records keep meeting.
IDENTIFIERS = "ABCD"
OCCASIONS = [(date(2023, 3, 1), ""), (date(2024, 3, 1), ""), (date(2024, 3, 1), "review")]
OPERATORS = ["ann", "bea", "cat"]
LENGTHS = [0.4, 1.4, 2.4, 3.4]
JUDGEMENTS = ["", "", "good", "poor"]
VARIABLES = {"patient_age": ("Age", "patient"), "visit_pain": ("Pain", "visit")}
MASTECTOMY = date(2024, 1, 1)


class NothingToChooseFrom(Exception):
    pass


class History:
    """In each step the product goes first, so that a refusal leaves the model as it was."""

    def __init__(self, seed):
        self.random, self.record = random.Random(seed), expected.Record()
        self.names = (f"entry {number}" for number in count())

    def take_step(self):
        """The step's name, if it was not refused."""
        (name,) = self.random.choices(list(STEPS), STEPS.values())
        print(f"\n{name}", end=" ")
        try:
            getattr(self, name)()
        except (ValidationError, Refused, NothingToChooseFrom) as refusal:
            print("REFUSED", refusal, end="")
            return None
        return name

    def choose(self, among):
        if not among:
            raise NothingToChooseFrom
        chosen = self.random.choice(among)
        print(chosen, end="; ")
        return chosen

    def visit_key(self):
        return self.choose(IDENTIFIERS), *self.choose(OCCASIONS)

    def entry(self):
        key, operator = self.visit_key(), self.choose(OPERATORS)
        measures = {"lbc": self.choose(LENGTHS), "scar": self.choose(range(4))}
        given = {"grade": self.choose(JUDGEMENTS), "patient_opinion": self.choose(JUDGEMENTS)}
        name = self.choose([next(self.names)])
        return expected.Entry(name, key, operator, measures, given, {})

    def enter(self):
        entry = self.entry()
        entry.measures.update(self.choose([{}, {"plbc": 0.05}, {"plbc": 0.25}]))
        entry.variables.update(self.choose([{}, {"patient_age": 1}, {"visit_pain": 0}]))
        values = {**occasion(entry.key), **entry.measures, **entry.given, "colour": None}
        values |= entry.variables
        factories.assess(
            source=Source.CLINICIAN, operator=entry.operator, notes=entry.name, **values
        )
        self.record.enter(entry)

    def correct_a_length(self):
        assessment, lbc = self.choose(self.record.assessments), self.choose(LENGTHS)
        factories.correct(stored_assessment(assessment), lbc=lbc)
        assessment.correct_length(lbc)

    def correct_a_judgement(self):
        assessment = self.choose(self.record.assessments)
        name, new = self.choose(["grade", "patient_opinion"]), self.choose(JUDGEMENTS)
        stored = stored_assessment(assessment)
        old = getattr(stored.visit, name)
        factories.correct(stored, **{name: new})
        self.record.mend(assessment, name, old, new)

    def correct_a_variable(self):
        assessment, name = self.choose(self.record.assessments), self.choose(list(VARIABLES))
        holder, value = assessment.visit, self.choose([None, 0, 1])
        if name == "visit_pain":
            factories.correct(stored_assessment(assessment), visit_pain=value)
        else:
            holder = holder.woman
            factories.correct_her(stored_patient(holder), patient_age=value)
        holder.variables.pop(name, None)
        if value is not None:
            holder.variables[name] = value

    def erase_a_variable(self):
        name = self.choose(list(VARIABLES))
        delete_variable(actor=ACTOR, variable=Variable.objects.get(name=name), erasing=True)
        factories.variable(*VARIABLES[name])
        for holder in (*self.record.women, *self.record.visits):
            holder.variables.pop(name, None)

    def move(self):
        assessment, key = self.choose(self.record.assessments), self.visit_key()
        factories.correct(stored_assessment(assessment), **occasion(key))
        self.record.move(assessment, key)

    def withdraw(self):
        assessment = self.choose(self.record.assessments)
        factories.withdraw(stored_assessment(assessment))
        assessment.is_withdrawn = True

    def reinstate(self):
        assessment = self.choose([each for each in self.record.assessments if each.is_withdrawn])
        factories.reinstate(stored_assessment(assessment))
        assessment.is_withdrawn = False

    def record_a_mastectomy(self):
        woman = self.choose(self.record.women)
        patient = stored_patient(woman)
        add_operation(actor=ACTOR, patient=patient, procedure="mastectomy", date=MASTECTOMY)
        woman.mastectomy = MASTECTOMY

    def merge(self):
        duplicate, into = self.choose(self.record.women), self.choose(self.record.women)
        patients = {"duplicate": stored_patient(duplicate), "into": stored_patient(into)}
        merge_patients(actor=ACTOR, reason="One woman", **patients)
        self.record.merge(duplicate, into)

    def import_a_file(self):
        """A row for an assessment that is stored gives only its new length."""
        entries = {entry.key: entry for entry in (self.entry(), self.entry())}.values()
        lines = ["patient_id,assessed_on,visit,operator,lbc,scar,grade,patient_opinion,notes"]
        for entry in entries:
            rest = [entry.measures["scar"], *entry.given.values(), entry.name]
            if self.record.live(entry.key, entry.operator):
                rest = [""] * len(rest)
            cells = [*entry.key, entry.operator, entry.measures["lbc"], *rest]
            lines.append(",".join(map(str, cells)))
        run = load(text(*lines), update=True)
        self.record.import_entries(run, entries)

    def undo(self):
        imported = self.choose(self.record.imports[-3:])
        undo_import(actor=ACTOR, run=imported.run)
        self.record.undo(imported)

    def finish_a_panel(self):
        visit = self.choose(self.record.visits)
        grade, scar = self.choose(["good", "fair"]), self.choose([0, 3])
        colour = tuple(self.random.randbytes(3))  # The same picture would be stored once.
        with transaction.atomic():
            stored = photograph(consents=list(Purpose), colour=colour, **occasion(visit.key)).visit
            rated_and_finished(stored, grade[0].upper() * 3, "EGFP"[scar] * 3)
        visit.photographs += 1
        visit.verdict, visit.panel_scar = grade, scar

    def erase(self):
        woman = self.choose(self.record.women)
        erase_patient(actor=ACTOR, patient=stored_patient(woman))
        self.record.erase(woman)


def occasion(key):
    return dict(zip(("patient_id", "assessed_on", "visit"), key, strict=True))


def stored_assessment(assessment):
    return Assessment.objects.get(notes=assessment.name)


def stored_patient(woman):
    return Patient.objects.get(identifier=woman.identifier)


def key_of(visit):
    return visit.patient.identifier, visit.date, visit.label


def check_assessments(record):
    """Each is on its own patient, and has the grade that it would get afresh."""
    stored = {each.notes: each for each in Assessment.objects.for_grading()}
    assert sorted(stored) == sorted(each.name for each in record.assessments)
    for wanted in record.assessments:
        found = stored[wanted.name]
        assert (key_of(found.visit), found.operator) == (wanted.visit.key, wanted.operator)
        assert (found.measures, bool(found.withdrawn_at)) == (wanted.measures, wanted.is_withdrawn)
        assert (found.prediction and found.prediction.grade) == wanted.predicted_grade


def check_visits(record):
    """Each holds only what came with its own assessments, or from a panel."""
    visits = Visit.objects.select_related("patient").prefetch_related("photographs")
    assert sorted(map(key_of, visits)) == sorted(each.key for each in record.visits)
    for found in visits:
        wanted = record.stored_visit(key_of(found))
        assert found.grade in record.may_hold(wanted, "grade"), wanted
        assert found.patient_opinion in record.may_hold(wanted, "patient_opinion"), wanted
        assert (found.grade_source == Source.PANEL) == bool(wanted.verdict)
        assert found.panel_scar == wanted.panel_scar
        assert len(found.photographs.all()) == wanted.photographs
        assert (found.variables or {}) == wanted.variables
        assert (found.patient.variables or {}) == wanted.woman.variables


def check_that_nothing_is_counted_twice(record):
    counted = [each.patient.identifier for each in report().results]
    assert sorted(counted) == sorted(each.identifier for each in record.women)

    headers, rows = export(actor=ACTOR, patients=Patient.objects.all())
    exported = [row[headers.index("notes")] for row in rows]
    live = [each for each in record.assessments if not each.is_withdrawn]
    assert sorted(filter(None, exported)) == sorted(each.name for each in live)
    assert len({(each.visit, each.operator) for each in live}) == len(live)


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(HISTORIES))
def test_the_record_stays_true_through_any_history(seed, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    models = [factories.model(weights, expected.THRESHOLDS) for weights in expected.MODELS]
    versions.set_active(actor=ACTOR, versions=models)
    for label, level in VARIABLES.values():
        factories.variable(label, level)
    history, taken = History(seed), set()
    for _ in range(70):
        taken.add(history.take_step())
        check_assessments(history.record)
        check_visits(history.record)
        check_that_nothing_is_counted_twice(history.record)
    # A product that refused everything would never be wrong.
    assert len(taken - {None}) > len(STEPS) / 2
