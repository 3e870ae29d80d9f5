"""A short, synthetic life of an installation, which leaves every kind of record behind."""

import json
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from django.test.utils import setup_test_environment
from django.urls import reverse
from django.utils import timezone

from bcct_app import demo
from bcct_app.accounts import users
from bcct_app.accounts.keys import create_key, revoke_key
from bcct_app.accounts.models import ApiKey
from bcct_app.accounts.sign_on import rules
from bcct_app.exchange import uploads
from bcct_app.follow_up import endings, schedules
from bcct_app.grading import portable
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs import queue
from bcct_app.jobs.models import Job, State
from bcct_app.panels import blindness
from bcct_app.patients.actions import assessments, erasure, later_operations, merging
from bcct_app.patients.models import Patient
from bcct_app.photographs import backlog, consent, evidence, proposals
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.models import Purpose
from bcct_app.rights import retention
from bcct_app.training import activation, comparison, runs
from bcct_app.training.plan import Method, Plan
from tests.accounts import people
from tests.factories import ACTOR, assess, correct, correct_her, register, term, variable
from tests.fixtures.browser import PASSWORD
from tests.panels import factories as panels
from tests.photographs.factories import photograph
from tests.photographs.torsos import marking_on, stored_torso
from tests.releases.answers import answers, sign_on
from tests.studies import factories as studies

CASE = {"lbc": 2.4, "scar": 1, "colour": 0.5}


def live(folder):
    setup_test_environment()
    _patients()
    _variables()
    _mistakes()
    _follow_up()
    _panels()
    _study()
    _proposals()
    model = _model()
    secrets = _accounts()
    _waiting_work()
    result = Grader.active().grade(CASE)
    Path(folder, "model.json").write_text(portable.export_model(actor=ACTOR, model=model))
    facts = {"case": CASE, "score": result.score, "grade": result.grade, **secrets}
    facts |= {"models": _export_models(Path(folder, "models")), "answers": answers()}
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
    _import(b"patient_id,lbc\nIMPORTED,1.5\n")
    _import(b"patient_id,treated_side,surgery_date\nENROLLED,left,2024-01-15\n")


def _import(content):
    run = uploads.upload(actor=ACTOR, name="a.csv", content=content)
    uploads.confirm(actor=ACTOR, run=run, digest=uploads.summary(run)["digest"])


def _variables():
    variable("Age", unit="years")
    variable("Fibrosis", "visit", categories=["Légère", "Marquée"])
    described = assess("DESCRIBED", bcct_core_grade="fair", patient_opinion="good")
    correct(described, visit_fibrosis="Légère")
    correct_her(described.visit.patient, patient_age=61.5)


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


def _follow_up():
    schedules.add_schedule(actor=ACTOR)
    schedules.add_schedule(actor=ACTOR, study=term("study", demo.STUDY), points="1 and 3 years")
    gone = register("MOVED-AWAY", radiotherapy_end=date(2022, 1, 10))
    endings.end_follow_up(actor=ACTOR, patient=gone, reason="moved_away", date=date(2023, 5, 1))
    until = timezone.localdate() + timedelta(days=3650)
    retention.keep_longer(actor=ACTOR, patient=gone, until=until, reason="A synthetic trial")


def _panels():
    panels.rated_and_finished(panels.visit("RATED"), "GGGF", "GGFF", "EEG?")
    visit = panels.visit("BEING-RATED")
    panels.rate(unfinished := panels.panel(visit), visit, "GF")
    blindness.unblind(people.person("manager", "data_manager"), unfinished)
    _, later = panels.pair("PAIRED")
    panels.compare(change := panels.change_panel(later), later, "112")
    panels.finish(change)


def _study():
    reading_queue = studies.queue(studies.visit("READ-1"), studies.visit("READ-2"))
    studies.read_all(studies.seated(reading_queue, "observer").observer)
    studies.seated(reading_queue, "latecomer")
    refusing = studies.visit("REFUSING").patient
    consent.record_consent(actor=ACTOR, patient=refusing, purpose=Purpose.REVIEW, given=False)


def _proposals():
    stored = stored_torso("PROPOSED")
    proposals.ask_worker(ACTOR, stored)
    assess("PROPOSED", lbc=None, landmarks=marking_on(stored))
    evidence.start(ACTOR)
    _finish_jobs()


def _model():
    excluded = Patient.objects.filter(identifier="DEMO-001")
    run = runs.start_training(actor=ACTOR, plan=Plan(list(CASE)), excluded=excluded)
    queue.work_on(run.job.pk)
    run.refresh_from_db()
    compared = comparison.start_comparison(actor=ACTOR, selection=run.plan.selection)
    queue.work_on(compared.cells.earliest("pk").job_id)
    comparison.stop_comparison(actor=ACTOR, run=compared)
    activation.change_active_list(actor=ACTOR, models=[run.model, *Grader.active().models])
    for method in Method:
        if method == Method.ADAPT:
            runs.start_training(actor=ACTOR, plan=Plan.to_adapt(run.model))
        elif method != run.plan.method:
            runs.start_training(actor=ACTOR, plan=Plan(list(CASE), method.value))
    runs.start_evaluation(
        actor=ACTOR, model=Grader.active().models[-1], selection=run.plan.selection
    )
    _finish_jobs()
    return run.model


def _export_models(folder):
    """Every model, built in or trained. One that has a rule is given with its score for a case."""
    folder.mkdir()
    graded = {}
    for model in ModelVersion.objects.order_by("pk"):
        (folder / f"{model.name}.json").write_text(portable.export_model(actor=ACTOR, model=model))
        if model.has_rule:
            case = dict.fromkeys(model.features, 0.3)
            score = model.rule.score(case)
            graded[model.name] = {"case": case, "score": score, "grade": model.rule.grade(score)}
    return graded


def _accounts():
    invitation, _ = users.create_invitation(actor=ACTOR, role="administrator")
    users.accept_invitation(invitation=invitation, username="admin", password=PASSWORD)
    users.invite(actor=ACTOR, role="clinician")
    rules.save_rule(actor=ACTOR, group="clinicians", role="clinician")
    rules.save_rule(actor=ACTOR, group="north", centres=demo.CENTRES[:1])
    sign_on()

    people.person("careful")
    authenticator, _ = people.enrol(browser := people.sign_in("careful"))
    assert "DEMO-010" in browser.post(reverse("patients"), {"q": "DEMO-01"}, follow=True).text

    create_key(actor=ACTOR, name="north", scope="write", centres=demo.CENTRES[:1])
    create_key(actor=ACTOR, name="revoked", scope="read")
    revoke_key(actor=ACTOR, key=ApiKey.objects.get(name="revoked"))
    key = create_key(actor=ACTOR, name="synthetic", scope="read")
    return {"key": key, "authenticator": authenticator}


def _waiting_work():
    backlog.add(ACTOR, photograph("FROM-A-FOLDER"))


def _finish_jobs():
    while job := Job.objects.filter(state=State.QUEUED).order_by("pk").first():
        queue.work_on(job.pk)
    assert not list(Job.objects.filter(state=State.FAILED).values())
