"""A short, synthetic life of an installation, which leaves every kind of record behind."""

import json
from datetime import date
from itertools import islice
from pathlib import Path

from django.test.utils import setup_test_environment

from bcct_app import demo
from bcct_app.accounts import users
from bcct_app.accounts.keys import create_key
from bcct_app.exchange import uploads
from bcct_app.grading import portable
from bcct_app.grading.grader import Grader
from bcct_app.jobs import queue
from bcct_app.patients.actions import assessments, erasure, later_operations, merging
from bcct_app.patients.models import Patient
from bcct_app.photographs.drawings import Figure
from bcct_app.training import activation, comparison, runs
from bcct_app.training.plan import Plan
from tests.accounts import people
from tests.factories import ACTOR, assess
from tests.fixtures.browser import PASSWORD
from tests.panels import factories as panels

CASE = {"lbc": 2.4, "scar": 1, "colour": 0.5}


def live(folder):
    setup_test_environment()
    _patients()
    _mistakes()
    _panel()
    model = _model()
    secrets = _accounts()
    result = Grader.active().grade(CASE)
    Path(folder, "model.json").write_text(portable.export_model(actor=ACTOR, model=model))
    facts = {"case": CASE, "score": result.score, "grade": result.grade, **secrets}
    Path(folder, "facts.json").write_text(json.dumps(facts, indent=2) + "\n")


def _patients():
    published, *_ = Grader.active().models
    for values in islice(demo.cohort(published.rule), 50):
        assess(**values)
    assess("007", assessed_on=None, notes='=Synthetic, "quoted"\nçã 乳房 🙂', lbc=0.1 + 0.2)
    marking = Figure.measuring(lbc=1.5, bra=2, unr=1.2, scar=1, colour=1, treated_side="left")
    assess("MARKED", lbc=None, landmarks=marking.landmarks)
    patient = assess("OPERATED").visit.patient
    later_operations.add_operation(
        actor=ACTOR, patient=patient, procedure="revision", date=date(2024, 6, 1)
    )
    run = uploads.upload(actor=ACTOR, name="a.csv", content=b"patient_id,lbc\nIMPORTED,1.5\n")
    uploads.confirm(actor=ACTOR, run=run, digest=uploads.summary(run)["digest"])


def _mistakes():
    why = {"actor": ACTOR, "reason": "A synthetic mistake"}
    wrong = assess("CORRECTED")
    assessments.correct_assessment(
        assessment=wrong, revision=wrong.revision, values={"lbc": 4}, **why
    )
    wrong = assess("WITHDRAWN")
    assessments.withdraw_assessment(assessment=wrong, revision=wrong.revision, **why)
    twin, kept = assess("TWIN", visit="year 2").visit.patient, assess("MERGED").visit.patient
    merging.merge_patients(duplicate=twin, into=kept, **why)
    erasure.erase_patient(actor=ACTOR, patient=assess("ERASED").visit.patient)


def _panel():
    panels.rated_and_finished(panels.visit("RATED"), "GGGF", "GGFF", "EEG?")
    visit = panels.visit("BEING-RATED")
    panels.rate(panels.panel(visit), visit, "GF")


def _model():
    excluded = Patient.objects.filter(identifier="DEMO-001")
    run = runs.start_training(actor=ACTOR, plan=Plan(list(CASE)), excluded=excluded)
    queue.work_on(run.job.pk)
    run.refresh_from_db()
    compared = comparison.start_comparison(actor=ACTOR, selection=run.plan.selection)
    queue.work_on(compared.cells.earliest("pk").job_id)
    comparison.stop_comparison(actor=ACTOR, run=compared)
    job = activation.change_active_list(actor=ACTOR, models=[run.model, *Grader.active().models])
    queue.work_on(job.pk)
    return run.model


def _accounts():
    invitation, _ = users.create_invitation(actor=ACTOR, role="administrator")
    users.accept_invitation(invitation=invitation, username="admin", password=PASSWORD)
    people.person("careful")
    authenticator, _ = people.enrol(people.sign_in("careful"))
    users.invite(actor=ACTOR, role="clinician")
    key = create_key(actor=ACTOR, name="synthetic", scope="read")
    return {"key": key, "authenticator": authenticator}
