"""Patients' data is read through `visible_to(actor)`, so one function decides who sees whom."""

import ast

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import CharField, Q, Value
from django.db.models.functions import Cast, Concat

from bcct_app.core.references import keys_to
from bcct_app.patients import visibility
from bcct_app.patients.models import Assessment, Patient, Visit
from tests.routes import KEY
from tests.structure.source import attributes_used, modules, names_in
from tests.test_access import Visitor, site  # noqa: F401

SCOPED = [model for model in apps.get_models() if hasattr(model._default_manager, "visible_to")]
# What may follow `Model.objects`. All but the first two read nothing.
STARTS = {"visible_to", "unscoped", "none", "create", "bulk_create", "bulk_update"}
WAYS_ROUND = {"unscoped", "_base_manager", "_default_manager", "raw"}
# Who may read everyone's, and why. A folder stands for all that is in it.
UNSCOPED = {
    "backups/": "A backup is of the whole installation.",
    "core/rows.py": "It only inserts and updates.",
    "core/bulk.py": "It only inserts and updates.",
    "pages/trail/lines.py": "The trail names the subject of every event, for an administrator.",
    "patients/actions/": "A write is about a patient whom its door has found already.",
    "patients/centres.py": "It tells only that a patient is beyond the limit, to refuse a write.",
    "patients/leaving.py": "It looks within the record of a patient who was found already.",
    "patients/operation_dates.py": "It is given the keys of patients who were found already.",
    "patients/sync.py": "It lists the assessments of patients whom a write has locked.",
    "patients/terms.py": "An entry of a list is in use if anyone's record holds it.",
    "patients/admin.py": "It counts the uses of a list's entries, for a data manager.",
    "photographs/backlog.py": "One job proposes for everyone's photographs, and shows nothing.",
    "photographs/files.py": "A file stays if anyone's row names it.",
    "photographs/unowned.py": "A file stays if anyone's row names it.",
    "photographs/consent.py": "It decides by consent alone. Its callers narrow the result.",
    "photographs/measured.py": "It looks within the record of a patient who was found already.",
    "photographs/moving.py": "It looks within the record of a patient who was found already.",
    "photographs/storing.py": "Erasure has to reach every file.",
    "exchange/erased_variables.py": "Erasing a variable has to reach every import's notes.",
    "exchange/undo_notes.py": "An import cannot be undone if anything at all rests on it.",
    "exchange/undoing.py": "An entry of a list stays if anyone's record holds it.",
    "exchange/undoing_rows.py": "Undoing has to reach every later import's notes.",
    "exchange/erasure.py": "Erasure has to reach every import's notes.",
    "panels/pairs.py": "It looks within the record of a patient who was found already.",
    "panels/provenance.py": "It is given visits that were found already.",
    "panels/report.py": "A panel's figures are of all its cases.",
    "studies/queues.py": "It is given visits that were found already.",
    "cohorts/inclusion.py": "A model is trained on the whole unit's patients.",
    "cohorts/visits.py": "It is given visits that were found already.",
    "training/": "A model is trained on the whole unit's patients, and grades them all.",
}


def unscoped_queries(tree, names):
    """The lines on which a model of patients' data is queried with no word of scope."""

    def is_scoped_model(node):
        return isinstance(node, ast.Name) and names.get(node.id) in SCOPED

    started = {
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr in STARTS
    }
    for node in ast.walk(tree):
        queried = None
        if isinstance(node, ast.Attribute) and node.attr == "objects" and node not in started:
            queried = node.value
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("get_object_or_404", "find"):
            queried = node.args[0]
        if is_scoped_model(queried):
            yield node.lineno


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("Patient.objects.filter(pk=1)", [1]),
        ("rows = Patient.objects", [1]),
        ("get_object_or_404(Patient, pk=1)", [1]),
        ("get_object_or_404(Patient.objects.visible_to(actor), pk=1)", []),
    ],
)
def test_the_check_tells_a_scoped_query_from_others(code, lines):
    assert list(unscoped_queries(ast.parse(code), {"Patient": Patient})) == lines


def test_every_query_of_patients_data_states_its_scope():
    faults = [
        f"{path}:{line}"
        for path, tree in modules()
        for line in unscoped_queries(tree, names_in(path))
    ]
    assert not faults, "Start these with .visible_to(actor)"


def test_only_the_listed_modules_read_everyones():
    reading = {path for path, tree in modules() if attributes_used(tree) & WAYS_ROUND}
    assert {path for path in reading if not path.startswith(tuple(UNSCOPED))} == set()
    assert [name for name in UNSCOPED if not any(each.startswith(name) for each in reading)] == []


def test_every_model_that_refers_to_her_record_can_be_scoped():
    referring = {key.model for model in (Patient, Visit, Assessment) for key in keys_to(model)}
    assert {model._meta.label for model in referring - set(SCOPED)} == set()


def addresses_that_name_a_patient(table, person, key):
    for address, who in table.items():
        visitor = key if who == KEY else person
        with transaction.atomic():
            response = visitor.send("get", address)
            if b"SECRET-" in response.getvalue():
                yield address


def test_no_route_names_a_patient_whom_the_one_rule_hides(site, monkeypatch):  # noqa: F811
    table, people, keys = site
    Patient.objects.update(identifier=Concat(Value("SECRET-"), Cast("pk", CharField())))
    administrator = next(each for each in people if each.username == "administrator")
    visitors = Visitor("administrator", administrator), Visitor("key", key=keys[0])
    assert len(list(addresses_that_name_a_patient(table, *visitors))) > 30

    monkeypatch.setattr(visibility, "limit_for", lambda actor, prefix: Q(**{f"{prefix}pk": 0}))
    assert list(addresses_that_name_a_patient(table, *visitors)) == []
