from datetime import date
from pathlib import Path

import pytest
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.downloads.models import Download
from bcct_app.follow_up.endings import end_follow_up
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import Proposal, Purpose, View
from bcct_app.rights import retention
from bcct_app.rights.copy import archive, contents, events
from tests.downloads.conftest import empty_folder  # noqa: F401
from tests.downloads.steps import done, fetch, job_of
from tests.exchange.files import load, text
from tests.factories import ACTOR, DAY, assess, correct, fresh, register, variable, withdraw
from tests.panels import factories as panels
from tests.photographs.factories import photograph
from tests.rights.copies import Copy, ask, copy_of
from tests.studies import factories as studies
from tests.training import cohorts

pytestmark = pytest.mark.django_db
HER, OTHER = "HER-1", "OTHER-2"


def find(identifier=HER):
    return Patient.objects.get(identifier=identifier)


def move(assessment, to):
    assessment = fresh(assessment)
    correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values={"patient_id": to},
        reason=f"{HER} and {OTHER} were mixed up",
    )


def withdraw_consent(patient):
    record_consent(actor=ACTOR, patient=patient, purpose=Purpose.CARE, given=False)


def through_every_part():
    """She shares files, a panel, a queue and a training with another patient."""
    cohorts.store(cohorts.synthetic_rows((4, 4, 4, 4)))
    weight = variable("Weight", unit="kg")
    load(text("patient_id,surgery_date", f"{HER},2020-02-03", f"{OTHER},2020-04-05"))
    load(text("patient_id,assessed_on,lbc", "HER-old,2022-05-06,2.25", f"{OTHER},2022-05-06,1"))
    merge_patients(actor=ACTOR, duplicate=find("HER-old"), into=find(), reason="Entered twice")
    withdraw(find().visits.get().assessments.get())
    visit = panels.visit(HER, patient_opinion="fair", notes="A note", **{weight.name: 61.5})
    correct(visit.assessments.get(), lbc=1.35)
    theirs = panels.visit(OTHER, notes=f"{OTHER}'s note")
    Proposal.objects.create(
        photograph=visit.photographs.get(), landmarks={"notch": [1, 2]}, doubts=[["notch", "faint"]]
    )
    panel = panels.panel(visit, theirs)
    panels.rate(panel, visit, "GGG?", "EEEE")
    panels.rate(panel, theirs, "PPPP")
    panels.finish(panel)
    cohorts.train(excluded=[HER])
    studies.read_all(studies.seated(studies.queue(visit, theirs), "olga").observer)
    add_operation(actor=ACTOR, patient=find(), procedure="revision", date=date(2024, 6, 7))
    end_follow_up(actor=ACTOR, patient=find(), reason="moved_away", date=date(2024, 8, 9))
    retention.keep_longer(actor=ACTOR, patient=find(), until=timezone.localdate(), reason="A claim")
    return find()


def test_one_file_holds_everything_about_her_and_nothing_of_another(administrator, data_manager):
    patient = through_every_part()
    data_manager.get(patient.get_absolute_url())
    data_manager.post("/export/", {"format": "csv"})
    response = ask(administrator, patient)
    copy = Copy(response)

    assert [
        part.name for part in (*contents.PARTS, *events.PARTS) if not copy.data[part.name]
    ] == []
    [her] = copy.data["patient"]
    assert (her["surgery_date"], her["variables"]) == ("2020-02-03", {"patient_weight": 61.5})
    assert copy.column("former_identifiers", "identifier") == ["HER-old"]
    assert copy.column("assessments", "lbc") == [2.25, 1.35, 2.0]
    assert [bool(each) for each in copy.column("assessments", "withdrawn_at")] == [1, 0, 0]
    assert copy.column("predictions", "is_current").count(True) == 2
    assert {2.25, 1.2, 1.35} <= {each.get("lbc") for each in copy.column("predictions", "inputs")}
    assert copy.column("ratings", "grade") == ["good", "good", "good", "cannot_assess"]
    assert copy.column("ratings", "rater") == [1, 2, 3, 4]
    assert copy.column("readings", "observer") == ["olga"]
    assert copy.data["terms"]["lbc"]["unit"] == "cm"
    stored = patient.visits.get(date=DAY).photographs.get()
    assert copy.column("photographs", "file") == ["photographs/01-2024-03-14-front.jpg"]
    assert copy.zip.read(copy.pictures[0]) == Path(stored.file.path).read_bytes()
    for words in ("Weight: 61.5 kg", "1.35 cm", "Moved away", "differs slightly", "Entered twice"):
        assert words in copy.page

    looks = [(each["actor"], each["action"]) for each in copy.data["who_looked"]]
    assert looks[0] == ("user:administrator", "patient.downloaded")
    assert [actor for actor, _ in looks].count("user:data_manager") == 2
    assert len(looks) + len(copy.data["changes"]) == trail.about(ids_in_trail(patient)).count()

    for secret in (OTHER, "simulated-", *map(str, ids_in_trail(find(OTHER)))):
        assert secret not in copy.text
    assert HER not in response["Content-Disposition"]


@pytest.mark.parametrize("has_company", [False, True], ids=["with its visit", "alone"])
def test_an_assessment_that_was_in_the_wrong_record_tells_nothing_of_the_other_woman(
    administrator, has_company
):
    register(HER, surgeon="Her surgeon"), register(OTHER, surgeon="Their surgeon")
    if has_company:
        assess(HER, operator="a"), assess(OTHER, operator="a", assessed_on=date(2023, 1, 2))
    theirs = assess(HER, operator="b", lbc=7.654, notes="Their note", patient_opinion="poor")
    correct(theirs, notes="Their later note")
    hers = assess(OTHER, operator="b", assessed_on=date(2023, 1, 2), notes="Her note")
    administrator.get(hers.get_absolute_url())
    move(theirs, to=OTHER), move(hers, to=HER)

    copy = copy_of(administrator, find())
    for secret in (OTHER, "Their", "7.654", "poor", find(OTHER).public_id, theirs.public_id):
        assert str(secret) not in copy.text
    assert "Her note" in copy.page
    assert copy.column("changes", "action").count("assessment.moved") == 2
    assert str(hers.public_id) in copy.column("who_looked", "subject")


def test_a_panels_verdict_on_the_other_woman_does_not_come_with_a_moved_assessment(administrator):
    cohorts.store(cohorts.synthetic_rows((4, 4, 4, 4)))
    visit = panels.visit(OTHER, operator="a")
    marking = studies.marking(photograph=str(visit.photographs.get().public_id))
    marked = {"landmarks": marking | {"image_size": [400, 300]}, "lbc": None}
    assess(OTHER, operator="b", **marked)
    hers = assess(OTHER, operator="c", **marked)
    panels.rated_and_finished(visit, "PPPP", "PPPF", "PPPF")
    cohorts.train()
    assert fresh(hers).prediction.inputs["scar"] == 2.75
    move(hers, to=HER)

    copy = copy_of(administrator, find())
    assert "2.75" not in copy.text
    assert marking["photograph"] not in copy.text
    assert copy.data["training_cases"] == copy.data["ratings"] == copy.pictures == []


def test_a_pair_is_given_with_both_of_her_visits(administrator):
    baseline, later = panels.pair(HER)
    panel = panels.change_panel(later)
    panels.compare(panel, later, "012")
    panels.close(panel)
    copy = copy_of(administrator, find())
    assert copy.column("panel_cases", "baseline") == [str(baseline.public_id)]
    assert copy.column("ratings", "change") == ["none", "mild", "marked"]


def test_a_grade_comes_with_its_cautions_and_a_visit_without_one_says_why(administrator):
    assess(HER, surgery_date=date(2024, 1, 2))
    assess(HER, assessed_on=date(2024, 1, 1))
    page = copy_of(administrator, find()).page
    assert "under 12 months after treatment" in page
    assert "None. This visit was on or before the day of surgery" in page


def test_typed_text_stays_text(administrator):
    typed = '<img src=x>../"=1+1'
    photograph(typed, visit=typed)
    patient = assess(typed, visit=typed, operator=typed, notes=typed, surgeon=typed).visit.patient
    copy = copy_of(administrator, patient)
    assert "<img src=x>" not in copy.page
    assert "&lt;img src=x&gt;" in copy.page
    assert copy.column("assessments", "notes") == [typed]
    assert copy.pictures == ["photographs/01-2024-03-14-front.jpg"]


def test_hidden_photographs_are_given_only_if_she_has_asked_for_them(administrator):
    patient = photograph(HER).visit.patient
    withdraw_consent(patient)
    copy = copy_of(administrator, patient)
    assert (copy.pictures, copy.column("photographs", "left_out")) == ([], ["hidden"])
    assert "You can ask for them" in copy.page

    assert len(copy_of(administrator, patient, hidden_too="on").pictures) == 1
    assert Event.objects.latest("pk").detail.after == {"with_hidden_photographs": True}


def test_a_missing_or_damaged_photograph_is_said_to_be_so(administrator):
    lost, damaged, _ = (photograph(HER, view=view) for view in View.values[:3])
    Path(lost.file.path).unlink()
    Path(damaged.file.path).write_bytes(b"Another file")
    assert "no file for 1 of" in administrator.get(f"{find().get_absolute_url()}everything/").text
    copy = copy_of(administrator, find())
    assert copy.column("photographs", "left_out") == ["missing", "missing", None]
    assert len(copy.pictures) == 1
    assert "missing or damaged" in copy.page


def test_an_open_rounds_answers_stay_sealed_and_its_rater_is_refused(administrator):
    visit = panels.visit(HER)
    panel = panels.panel(visit)
    rater = panels.seated(panel, role="administrator")
    panels.rate(panel, visit, "PPPP")

    copy = copy_of(administrator, find())
    assert (copy.data["ratings"], copy.data["ratings_of_open_round_left_out"]) == ([], True)
    assert "still grading" in copy.page
    assert "Ask another administrator" in ask(rater, find()).text
    panels.close(panel)
    assert len(copy_of(rater, find()).data["ratings"]) == 4
    assert panel.unblindings.filter(user=rater.user).exists()


def test_an_observer_is_refused_until_their_reading_is_done():
    observer = studies.seated(studies.queue(studies.visit(HER)), role="administrator")
    assert "Ask another administrator" in ask(observer, find()).text
    studies.read_all(observer.observer)
    assert copy_of(observer, find()).data["readings"]


def test_a_change_while_it_is_written_stops_it(administrator, monkeypatch):
    patient = photograph(HER).visit.patient
    monkeypatch.setattr(archive, "_content", lambda photograph: withdraw_consent(patient))
    assert "changed while the file was being made" in ask(administrator, patient).text


@pytest.fixture
def long(monkeypatch):
    monkeypatch.setattr("bcct_app.rights.downloads.MOST_AT_ONCE", 0)
    monkeypatch.setattr(events, "READ_AT_ONCE", 2)
    monkeypatch.setattr(archive, "ROWS_AT_ONCE", 2)


def test_a_long_one_waits_as_a_job_and_is_not_sent_once_her_record_has_changed(administrator, long):
    patient = photograph(HER).visit.patient
    for _ in range(4):
        administrator.get(patient.get_absolute_url())
    job = done(job_of(ask(administrator, patient)))
    copy = Copy(fetch(administrator, job))
    assert (len(copy.pictures), len(copy.data["who_looked"])) == (1, 5)
    assert copy.page.count("Patient viewed") == 4

    withdraw_consent(patient)
    assert fetch(administrator, job).status_code == 410


def test_a_waiting_copy_is_not_sent_to_someone_who_has_since_begun_to_rate_her(long):
    panel = panels.panel(panels.visit(HER), opened=False)
    rater = panels.seated(panel, role="administrator")
    job = done(job_of(ask(rater, find())))
    assert fetch(rater, job).status_code == 200
    panels.open_next(panel)
    assert fetch(rater, job).status_code == 410


def test_erasure_deletes_a_copy_that_is_waiting(
    administrator, long, django_capture_on_commit_callbacks
):
    patient = assess(HER).visit.patient
    done(job_of(ask(administrator, patient)))
    path = Download.objects.get().path
    assert path.exists()
    with django_capture_on_commit_callbacks(execute=True):
        erase_patient(actor=ACTOR, patient=patient)
    assert not path.exists()
