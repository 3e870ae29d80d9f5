"""What was erased, deleted or withdrawn after a backup stays so when it is restored."""

import json
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.audit.models import Detail, Event
from bcct_app.backups.later import erasures
from bcct_app.patients import sync
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.variables import delete_variable
from bcct_app.patients.models import Assessment, Patient, Removal, Variable, Visit
from bcct_app.photographs import consent, files
from bcct_app.photographs.models import Photograph, Purpose
from bcct_app.photographs.storing import delete_photograph
from tests.backups.in_place import backups  # noqa: F401
from tests.factories import (
    ACTOR,
    assess,
    correct,
    correct_her,
    register,
    reinstate,
    variable,
    withdraw,
)
from tests.photographs.factories import photograph

# ruff: noqa: F811


def her(identifier):
    return Patient.objects.get(identifier=identifier)


def erase(identifier):
    erase_patient(actor=ACTOR, patient=her(identifier))
    files.sweep()


def merge(duplicate, into):
    merge_patients(actor=ACTOR, duplicate=her(duplicate), into=her(into), reason="One woman")


def decide(identifier, given, purpose=Purpose.CARE):
    consent.record_consent(actor=ACTOR, patient=her(identifier), purpose=purpose, given=given)


def patients():
    return set(Patient.objects.values_list("identifier", flat=True))


def shown(purpose=Purpose.CARE):
    return set(consent.viewable(purpose).values_list("visit__patient__identifier", flat=True))


def details():
    return json.dumps(list(Detail.objects.values_list("before", "after", "reason")))


def test_an_erased_patient_stays_erased_with_every_record_merged_into_hers(backups, monkeypatch):
    file = photograph("GONE-1").file.name
    assess("GONE-2"), register("GONE-3"), assess("KEPT"), register("TWIN")
    looked_at = timezone.now() - 2 * sync.LONGEST_LOOK
    gone = set(Patient.objects.filter(identifier__startswith="GONE").values_list("public_id"))
    backup = backups.make()
    register("GONE-NEW")
    merge("GONE-1", "GONE-2"), merge("GONE-2", "GONE-3"), merge("GONE-3", "GONE-NEW")
    erase("GONE-NEW")
    merge("TWIN", "KEPT")
    monkeypatch.setattr(files, "save", None)  # Her photograph is not written even for a moment.

    assert backups.restore(backup) == {"Patients' records erased again": 3}
    assert patients() == {"KEPT", "TWIN"}
    assert "GONE" not in details()
    assert not default_storage.exists(file)
    assert Event.objects.filter(action="patient.erased", actor="command:restore").count() == 3
    told = sync.removals(ACTOR).filter(sync.since(looked_at), kind="patient", cause="erased")
    assert gone < set(told.values_list("public_id"))

    erase("KEPT")  # The restore took that merge back, so this is not about her twin.
    backups.restore(backup)
    assert patients() == {"TWIN"}


def test_what_was_moved_goes_or_stays_with_the_patient_whose_it_really_was(backups):
    alone, file = assess("A"), photograph("A").file.name
    assess("A", assessed_on=date(2020, 1, 1))
    assess("B", operator="one"), photograph("B", colour="teal")
    one_of_two = assess("B", operator="two", grade="poor", lbc=7.125)
    misfiled = assess("GONE", assessed_on=date(2021, 1, 1))
    photograph("GONE", assessed_on=date(2021, 1, 1), colour="peru")
    stuck = assess("GONE", assessed_on=date(2019, 1, 1))
    withdraw(stuck)
    backup = backups.make()
    correct(misfiled, patient_id="B"), reinstate(stuck), correct(stuck, patient_id="NEW")
    correct(alone, patient_id="GONE"), correct(one_of_two, patient_id="GONE")
    erase("GONE")

    kept = backups.restore(backup)
    assert kept["Others' assessments that went with an erased patient, to enter again"] == 1
    left = Assessment.objects.values_list("visit__patient__identifier", "visit__date__year")
    assert sorted(left) == [("A", 2020), ("B", 2021), ("B", 2024)]
    assert list(Visit.objects.values_list("grade", flat=True)) == [""] * 3
    assert Photograph.objects.filter(visit__patient=her("B")).count() == 2
    assert (Photograph.objects.count(), default_storage.exists(file)) == (2, False)
    assert "7.125" not in details()
    assert not Removal.objects.filter(public_id__in=[misfiled.public_id, stuck.public_id]).exists()


def test_what_was_misfiled_stays_with_its_owner_and_on_her_consent(backups):
    photograph("WITHDREW", assessed_on=date(2020, 1, 1)), register("TAKEN")
    pictures = [photograph(each) for each in ("WRONG", "GONE", "ALSO-WRONG")]
    misfiled, leaving = assess("WRONG"), assess("KEEPS", operator="one")
    photograph("KEEPS")
    backup = backups.make()
    correct(misfiled, patient_id="WITHDREW"), decide("WITHDREW", False)
    assess("KEEPS", operator="two"), correct(leaving, patient_id="NEW", visit="year 1")
    correct(assess("GONE"), patient_id="NEW"), erase("GONE")
    correct_her(her("TAKEN"), patient_id="FREED"), correct(assess("ALSO-WRONG"), patient_id="TAKEN")
    owners = Photograph.objects.order_by("pk").values_list("visit__patient__public_id")
    rightful, newer = list(owners.all()), backups.make()

    assert backups.restore(backup)["Misfiled photographs moved again"] == 3
    assert (list(owners.all()), shown()) == (rightful, {"KEEPS"})
    assert all(default_storage.exists(each.file.name) for each in pictures)
    measured = Assessment.objects.values_list("visit__patient__identifier", flat=True)
    assert sorted(measured) == ["NEW", "WITHDREW"]
    backups.restore(newer)
    assert (list(owners.all()), shown()) == (rightful, {"KEEPS"})


def test_what_cannot_be_moved_again_is_counted_and_the_undoing_puts_it_right(backups):
    stuck = assess("WRONG")
    photograph("WRONG"), withdraw(stuck)
    backup = backups.make()
    reinstate(stuck), correct(stuck, patient_id="OWNER")
    newer = backups.make()

    assert backups.restore(backup)["Misfiled assessments that could not be moved again"] == 1
    assert Photograph.objects.get().visit.patient == her("OWNER")
    assert backups.restore(newer) == {}
    assert Assessment.objects.get().visit.patient == her("OWNER")


def test_a_step_that_fails_changes_nothing_and_does_not_blame_the_backup(backups, monkeypatch):
    register("GONE")
    backup = backups.make()
    erase("GONE"), register("SINCE")
    monkeypatch.setattr(erasures, "erase_patient", lambda **_: {}["anything"])
    with pytest.raises(ValidationError, match="Restore into a new data folder"):
        backups.restore(backup)
    assert patients() == {"SINCE"}


def test_a_deleted_photograph_and_an_erased_variable_stay_so_but_a_lost_row_returns(backups):
    deleted, lost = photograph("P1"), photograph("P2")
    name = variable("Village", categories=["Secret", "Other"])
    register("P1", **{name.name: "Secret"})
    backup = backups.make()
    delete_photograph(actor=ACTOR, photograph=deleted, reason="Her face shows")
    delete_variable(actor=ACTOR, variable=name, erasing=True)
    Photograph.objects.filter(pk=lost.pk).delete()

    assert backups.restore(backup) == {"Photographs deleted again": 1, "Variables erased again": 1}
    assert Photograph.objects.get().public_id == lost.public_id
    assert not default_storage.exists(deleted.file.name)
    assert (Variable.objects.count(), her("P1").variables) == (0, None)
    assert "Secret" not in details()


def test_a_no_is_kept_and_a_later_yes_is_not_invented(backups):
    for each in ("WITHDREW", "NARROWED", "AGAIN", "RELENTED", "MERGED"):
        photograph(each, consents=list(Purpose))
    register("KEPT")
    decide("RELENTED", False)
    backup = backups.make()
    decide("WITHDREW", False), decide("NARROWED", False, Purpose.REVIEW)
    decide("AGAIN", False), decide("AGAIN", True), decide("RELENTED", True)
    merge("MERGED", "KEPT"), decide("KEPT", False)

    backups.restore(backup)
    assert (shown(), shown(Purpose.REVIEW)) == ({"NARROWED", "AGAIN"}, {"AGAIN"})


def test_what_is_known_survives_a_backup_that_is_too_old_to_hold_her(backups):
    photograph("RELENTED"), decide("RELENTED", False)
    older = backups.make()
    for each in ("ERASED", "WITHDREW", "STAYS", "MOVED"):
        photograph(each)
    moved, deleted = assess("MOVED"), photograph("STAYS", colour="teal")
    name = variable("Weight")
    decide("RELENTED", True)
    newer = backups.make()
    correct(moved, patient_id="ERASED"), erase("ERASED"), decide("WITHDREW", False)
    delete_photograph(actor=ACTOR, photograph=deleted, reason="Blurred")
    delete_variable(actor=ACTOR, variable=name)

    for backup in (older, older, newer):
        backups.restore(backup)
    assert patients() == {"RELENTED", "WITHDREW", "STAYS", "MOVED"}
    assert shown() == {"RELENTED", "STAYS"}
    assert Photograph.objects.count() == 3
    assert not Assessment.objects.exists()
    assert not Variable.objects.exists()


def test_the_trail_keeps_who_looked_and_marks_what_was_taken_back(backups, client_as):
    assessment, other = assess("P1"), register("P2")
    patient = assessment.visit.patient
    older = backups.make()
    ana = trail.Named("user:ana")
    trail.record_read(actor=ana, action="patient.viewed", subject=patient, patient=patient)
    held = [register("LATE-COMER").public_id, patient.public_id]
    trail.record_read(actor=ana, action="assessments.exported", after={"rows": 2}, read=held)
    correct(assessment, lbc=3.375)
    before, newer = list(Event.objects.order_by("pk").values_list("at", "actor")), backups.make()

    for _ in range(2):
        backups.restore(older)
        others = Event.objects.exclude(actor="command:restore").order_by("pk")
        assert list(others.values_list("at", "actor")) == before
    exported, viewed = trail.readings([patient.public_id])
    assert (viewed.action, exported.detail.after) == ("patient.viewed", {"rows": 2})
    assert not trail.readings([other.public_id]).exists()
    assert trail.changes([patient.public_id])[0].action == "assessment.corrected.taken_back"
    assert "LATE-COMER" not in details()
    assert "3.375" not in details()

    page = client_as("administrator").get(f"{patient.get_absolute_url()}history/")
    assert "Assessment corrected (taken back by a restore)" in page.text

    backups.restore(newer)
    assert not Event.objects.filter(action__endswith=trail.TAKEN_BACK).exists()
    assert Event.objects.filter(action="backup.restored").count() == 3
