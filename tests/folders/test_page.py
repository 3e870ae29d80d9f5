import io
import json
from datetime import timedelta

import pytest
from django.db.models import F
from PIL import ExifTags, Image

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.folders import loading
from bcct_app.folders.models import Batch
from bcct_app.patients import centres
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.records import correct_patient
from bcct_app.patients.actions.visits import redate_visit
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose
from tests.factories import ACTOR, DAY, assess
from tests.folders.folders import Tab, stored
from tests.patients.test_erasure import tables_holding
from tests.photographs import camera_files
from tests.photographs.factories import image_file

MEND = {"patient_id": "MENDED", "visit": "a", "assessed_on": "", "view": "left_side"}


def mended_tab(client, folder):
    tab = Tab(client, folder.add("Mrs Smith.jpg", "P1_a.jpg", "P2_a.jpg"))
    tab.choose(consent="care", mends={tab.rows["Mrs Smith.jpg"]["key"]: MEND})
    return tab


def limit(client, *names):
    client.user.centres = list(names)
    client.user.save()


def test_a_picture_is_stored_once_whatever_its_crop_or_door(clinician, folder, stored_files):
    tab = Tab(clinician, folder.add("P1_a.jpg"), consent="care")
    assert tab.send("P1_a.jpg", (20, 0, 0, 0)).json()["outcome"] == "stored"
    assert tab.send("P1_a.jpg", (10, 0, 0, 0)).json()["outcome"] == "stored_before"
    assert folder.load().out.startswith("Stored: 0. Stored before: 1.")
    assert (Photograph.objects.get().height, len(stored_files())) == (240, 1)


def test_reading_the_names_is_on_the_trail_of_each_patient_whom_they_match(clinician, folder):
    named, other = (assess(identifier).visit.patient for identifier in ("P1", "P2"))
    Tab(clinician, folder.add("P1_a.jpg"))
    assert trail.about([named.public_id]).filter(action="folder_plan.viewed").exists()
    assert not trail.about([other.public_id]).filter(action="folder_plan.viewed").exists()


def test_a_picture_from_the_form_for_one_visit_is_known_again(clinician, folder):
    file = io.BytesIO(folder.add("P1_a.jpg").read("P1_a.jpg"))
    sent = {"patient_id": "P1", "visit": "a", "care": "on", "front": file, "front_top": 20}
    clinician.post("/photographs/new/", sent)
    assert folder.load().out.startswith("Stored: 0. Stored before: 1.")


def test_a_crop_is_never_taken_as_done_where_more_of_the_picture_is_stored(clinician, folder):
    folder.add("P1_a.jpg").load()
    tab = Tab(clinician, folder, consent="review")
    assert tab.send("P1_a.jpg", (20, 0, 0, 0)).json() == {"refusal": loading.STORED_LARGER}
    assert not consent.viewable(Purpose.REVIEW).exists()


def test_choices_come_back_for_the_same_folder_and_person_alone(clinician, data_manager, folder):
    mended_tab(clinician, folder).send("Mrs Smith.jpg")
    assert "1 of 3" in clinician.get("/imports/folder/").text
    again = Tab(clinician, folder)
    assert again.review["choices"]["consent"] == "care"
    assert [row["state"] for row in again.rows.values()] == ["stored", "ready", "ready"]
    assert stored() == [("MENDED", "a", None, "left_side")]
    assert not list(tables_holding("Smith"))

    assert "1 of 3" not in data_manager.get("/imports/folder/").text
    assert "consent" not in Tab(data_manager, folder).review["choices"]
    again.client = data_manager
    assert again.send("P1_a.jpg").status_code == 410
    folder.add("P3_a.jpg", "P4_a.jpg", "P5_a.jpg")
    assert "consent" not in Tab(clinician, folder).review["choices"]


def test_a_stored_file_is_sent_again_for_a_wider_consent(clinician, folder):
    tab = Tab(clinician, folder.add("P1_a.jpg"), consent="care")
    tab.send("P1_a.jpg")
    tab.choose(consent="review")
    tab.send("P1_a.jpg")
    assert consent.viewable(Purpose.REVIEW).count() == 1


def test_nothing_can_be_sent_before_consent_is_given(clinician, folder):
    tab = Tab(clinician, folder.add("P1_a.jpg"))
    assert list(tab.review["lacks"]) == ["consent"]
    assert tab.send("P1_a.jpg").status_code == 422


@pytest.mark.parametrize("ending", ["a day", "an erasure", "forgetting"])
def test_what_is_remembered_ends_and_the_tab_with_it(clinician, folder, ending):
    tab = mended_tab(clinician, folder)
    tab.send("P1_a.jpg")
    assert list(tables_holding("MENDED")) == ["folders_batch"]
    if ending == "a day":
        Batch.objects.update(created_at=F("created_at") - timedelta(days=1))
        hooks.run("heartbeat")
    elif ending == "an erasure":
        erase_patient(actor=ACTOR, patient=Patient.objects.get())
    else:
        clinician.post(f"/imports/folder/{tab.review['batch']}/forget/")
    assert (tab.send("P1_a.jpg").status_code, tab.choose().status_code) == (410, 410)
    assert Patient.objects.exists() == (ending != "an erasure")
    assert not list(tables_holding("MENDED"))


def test_what_changed_after_the_names_were_read_is_heeded(clinician, folder):
    for identifier in ("P1", "P2", "P3"):
        assess(patient_id=identifier, assessed_on=None, visit="a")
    tab = Tab(clinician, folder.add("P1_a.jpg", "P2_a.jpg", "P3_a.jpg"), consent="care")
    one, two, three = Patient.objects.order_by("identifier")
    consent.record_consent(actor=ACTOR, patient=one, purpose=Purpose.CARE, given=False)
    slip = {"actor": ACTOR, "reason": "A slip"}
    correct_patient(patient=two, revision=two.revision, values={"patient_id": "Q2"}, **slip)
    visit = three.visits.get()
    redate_visit(visit=visit, revision=visit.revision, values={"assessed_on": DAY}, **slip)

    assert tab.send("P1_a.jpg").json() == {"refusal": loading.REFUSED_CARE}
    assert "renamed" in tab.send("P2_a.jpg").json()["refusal"]
    assert "moved" in tab.send("P3_a.jpg").json()["refusal"]
    assert (Patient.objects.count(), Visit.objects.count(), stored()) == (3, 3, [])


@pytest.mark.parametrize("change", ["renamed", "merged"])
def test_a_patient_whom_the_folder_created_is_not_created_again(clinician, folder, change):
    tab = Tab(clinician, folder.add("P1_a.jpg", "P1_b.jpg"), consent="care")
    tab.send("P1_a.jpg")
    her, slip = Patient.objects.get(), {"actor": ACTOR, "reason": "A slip"}
    if change == "renamed":
        correct_patient(patient=her, revision=her.revision, values={"patient_id": "Q1"}, **slip)
    else:
        merge_patients(duplicate=her, into=assess(patient_id="Q1").visit.patient, **slip)
    assert change in tab.send("P1_b.jpg").json()["refusal"]
    assert Patient.objects.get().identifier == "Q1"

    (question,) = tab.choose().json()["questions"]
    tab.choose(answers={question["key"]: "separate"})
    tab.send("P1_b.jpg")
    assert [row[:2] for row in stored()] == [("P1", "b"), ("Q1", "a")]


def test_a_limited_clinician_does_not_learn_that_another_centre_has_a_picture(clinician, folder):
    assess(patient_id="Y1", centre="York")
    folder.add("Y1_a.jpg").load()
    (folder.path / "Y1_a.jpg").rename(folder.path / "L1_a.jpg")
    limit(clinician, "Leeds")
    assert Tab(clinician, folder, consent="care").send("L1_a.jpg").json()["outcome"] == "stored"


def test_a_limited_clinician_learns_only_that_an_identifier_is_in_use(clinician, folder):
    assess(patient_id="Y1", centre="York", visit="secret")
    assess(patient_id="Y002", centre="York")
    assess(patient_id="L1", centre="Leeds", visit="b")
    limit(clinician, "Leeds", "Hull")
    tab = Tab(clinician, folder.add("Y1_a.jpg", "Y2_a.jpg", "L1_a.jpg"), consent="care")
    assert tab.rows["Y1_a.jpg"]["note"] == centres.IN_USE_ELSEWHERE
    assert not [word for word in ("York", "secret", "Y002") if word in json.dumps(tab.review)]
    assert list(tab.review["lacks"]) == ["centre"]
    assert list(tab.choose(centre="York").json()["faults"]) == ["centre"]

    tab.choose(centre="Hull", study="Trial")
    for name in ("Y2_a.jpg", "L1_a.jpg"):
        assert tab.send(name).status_code == 200
    hers = Patient.objects.visible_to(clinician.user).order_by("identifier")
    assert list(hers.values_list("centre__name", "study__name")) == [
        ("Leeds", None),
        ("Hull", "Trial"),
    ]


def test_the_form_for_one_visit_asks_which_of_several_centres_a_new_patient_is_of(clinician):
    limit(clinician, "Leeds", "Hull")
    sent = {"patient_id": "P1", "care": "on"}
    refused = clinician.post("/photographs/new/", {**sent, "front": image_file()})
    assert list(refused.context["form"].errors) == ["centre"]
    clinician.post("/photographs/new/", {**sent, "front": image_file(), "centre": "Hull"})
    assert Patient.objects.get().centre.name == "Hull"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_contact_sheet_shows_a_picture_as_it_would_be_stored(clinician, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = image_file(camera_files.quarters().resize((1801, 1203)), exif=exif.tobytes())
    reply = clinician.post("/imports/folder/thumbnail/", {"file": file})
    shown = Image.open(io.BytesIO(reply.content))
    assert camera_files.difference(shown, camera_files.stored(file).resize(shown.size)) < 2


@pytest.mark.parametrize(
    "files",
    ["", "{}", "[1]", '[[".DS_Store", 1, 1, ""]]', json.dumps([["a", 1, 1, ""]] * 5001)],
    ids=len,
)
def test_a_list_that_is_empty_too_long_or_no_list_is_refused(clinician, files):
    assert clinician.post("/imports/folder/names/", {"listing": files}).status_code == 422
    assert not Batch.objects.exists()
