"""Photograph and grade: what the one save stores, and what it never does."""

import io
import json
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone
from PIL import ExifTags, Image, ImageDraw

from bcct_app.audit.models import Event
from bcct_app.clinical import landmarks
from bcct_app.grading.grader import Grader
from bcct_app.jobs.models import Job
from bcct_app.patients.course import Course
from bcct_app.patients.models import Assessment, Visit
from bcct_app.photographs import consent, measured
from bcct_app.photographs.models import Photograph, Purpose
from tests.factories import ACTOR, assess, correct_her, register
from tests.photographs.factories import image_file
from tests.photographs.torsos import torso

STAYING = {"HX-Request": "true"}
FACE = (0, 0, 255)
# On a copy of half the size. The notch is 200 above the higher nipple, so the cut is at 270.
MARKING = {
    "notch": [300, 300],
    "scale_mark": [300, 550],
    "image_left_nipple": [200, 520],
    "image_right_nipple": [400, 500],
    "image_left_lowest": [200, 570],
    "image_right_lowest": [400, 550],
    "image_size": [600, 700],
}


def portrait(colour="tan"):
    """A blue patch stands for her face. The file is upright only by its EXIF."""
    image, exif = Image.new("RGB", (1200, 1400), colour), Image.Exif()
    ImageDraw.Draw(image).rectangle((400, 0, 800, 520), FACE)
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "A camera"
    return image_file(image.transpose(Image.Transpose.ROTATE_90), exif=exif)


def decide(patient, given, purpose=Purpose.CARE):
    consent.record_consent(actor=ACTOR, patient=patient, purpose=purpose, given=given)


def address(patient):
    return f"{patient.get_absolute_url()}photograph/"


@pytest.fixture
def patient(db):
    patient = register("P1")
    decide(patient, True)
    return patient


@pytest.fixture
def send(clinician, patient):
    """Opens the page now. Returns a function that posts it, with any changes."""

    def open_page():
        page = clinician.get(address(patient), follow=True)
        shown = {field.name: field.value() for field in page.context["form"]}
        shown = {name: value for name, value in shown.items() if value is not None}

        def post(marking=MARKING, query="", **changes):
            data = shown | {"landmarks": json.dumps(marking), "picture": portrait()} | changes
            return clinician.post(page.request["PATH_INFO"] + query, data, headers=STAYING)

        return post

    return open_page


def test_her_face_and_the_cameras_details_are_never_stored(send, stored_files):
    response = send()()
    assessment = Assessment.objects.get()
    assert response["HX-Redirect"] == assessment.get_absolute_url()
    (file,) = stored_files()
    image = Image.open(file)
    assert image.size == (1200, 1400 - 540)
    assert image.getchannel("B").getextrema()[1] < 160
    assert not image.getexif()
    assert measured.marked_photograph(assessment) == Photograph.objects.get()
    assert assessment.visit.date == timezone.localdate()
    assert not Job.objects.exists()


def test_the_points_move_with_the_cut_and_the_measures_stay(send):
    send()(left=10, bottom=10)
    assessment = Assessment.objects.get()
    assert assessment.landmarks["notch"] == [600 - 120, 600 - 540]
    assert assessment.landmarks["image_size"] == [1080, 720]
    expected = landmarks.measures(landmarks.clean_marking(MARKING))
    assert expected["lbc"] == 2
    assert {name: assessment.measures[name] for name in expected} == expected


def test_a_ruler_beside_her_head_gives_the_scale_and_does_not_keep_her_face(send):
    marking = MARKING | {"scale_mark": None, "ruler": [[550, 50], [550, 150]], "scale_cm": 10}
    send()(marking)
    assert Assessment.objects.get().measures["lbc"] == 2
    assert Photograph.objects.get().height == 860


def test_a_preview_and_a_proposal_store_nothing(clinician, send, stored_files):
    assert "2.0 cm" in send()(query="?preview").text
    data = {"known": "{}", "through": "{}", "picture": io.BytesIO(torso().jpeg)}
    proposed = clinician.post("/photographs/trace/", data).json()
    assert proposed["landmarks"]["notch"] == pytest.approx(torso().marking["notch"], abs=3)
    assert not stored_files()
    assert not Visit.objects.exists()


def test_the_grade_is_the_previewed_one_by_the_model_for_outlines(send):
    post = send()
    previewed = post(torso().marking, "?preview", picture=io.BytesIO(torso().jpeg))
    post(torso().marking, picture=io.BytesIO(torso().jpeg))
    assessment = Assessment.objects.get()
    assert assessment.prediction.model.name == "two-cohort-outlines-1"
    draft = previewed.context["form"].outcome.assessment
    assert assessment.prediction.score == pytest.approx(draft.prediction.score)
    assert assessment.measures["skin_de"] == pytest.approx(draft.measures["skin_de"], abs=0.3)


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"picture": ""}, "did not arrive"),
        ({"picture": lambda: io.BytesIO(b"words")}, "JPEG"),
        ({"picture": image_file}, "another picture"),
        ({"landmarks": ""}, "Mark the notch"),
        ({"landmarks": "[1]"}, "must be an object"),
        ({"left": 40}, "cuts off a marked point"),
        ({"top": 101}, "top edge must be from 0 to 100"),
        ({"grade": "fair", "grade_when_seen": "none"}, "already been shown"),
    ],
)
def test_a_refused_save_leaves_nothing(send, stored_files, changes, refusal):
    changes = {name: each() if callable(each) else each for name, each in changes.items()}
    assert refusal in send()(**changes).text
    assert not stored_files()
    assert not Visit.objects.exists()


def test_a_save_that_is_sent_twice_stores_one_of_each(send, stored_files):
    post = send()
    assert post()["HX-Redirect"] == post()["HX-Redirect"]
    assert (Assessment.objects.count(), len(stored_files())) == (1, 1)


def test_a_clash_takes_the_photograph_back_with_it(clinician, send, stored_files):
    post = send()
    assess(assessed_on=timezone.localdate(), operator=clinician.user.username)
    assert "already has an assessment" in post().text
    assert not stored_files()
    assert not Event.objects.filter(action="photograph.added").exists()


def test_it_joins_her_visit_of_today_and_asks_no_grade_that_was_shown(clinician, patient, send):
    assert "Your own grade" in clinician.get(address(patient)).text
    visit = assess(assessed_on=timezone.localdate(), visit="year 1", operator="nurse").visit
    assert "Your own grade" not in clinician.get(address(patient)).text
    send()()
    assert Visit.objects.get() == Photograph.objects.get().visit == visit
    assert visit.assessments.count() == 2


def test_the_scores_her_opinion_an_own_grade_and_another_day_are_saved(send):
    day = timezone.localdate() - timedelta(days=3)
    send()(scar_word="1", colour_word="2", patient_opinion="good", grade="fair", assessed_on=day)
    assessment = Assessment.objects.get()
    visit = Photograph.objects.get().visit
    assert (visit.date, visit.grade, visit.patient_opinion) == (day, "fair", "good")
    assert (assessment.visit, assessment.inputs["colour"]) == (visit, 2)


def test_a_second_picture_today_corrects_ones_own_assessment(clinician, patient, send):
    send()()
    assert "replaces the measures" in clinician.get(address(patient), follow=True).text
    send()(MARKING | {"image_right_lowest": [400, 560]}, picture=portrait("peru"))
    assessment = Assessment.objects.get()
    assert assessment.measures["lbc"] == 1
    assert measured.marked_photograph(assessment) == Photograph.objects.latest("pk")


def confirmed(post, question):
    """Saves only once `question` has been asked and answered."""
    asked = post()
    assert question in asked.text
    assert "HX-Redirect" in post(confirmed=asked.context["form"].confirmation)


def test_typed_measures_are_replaced_only_on_confirming_and_the_scores_stay(clinician, send):
    today, operator = timezone.localdate(), clinician.user.username
    assess(assessed_on=today, operator=operator, lbc=3.5, scar=2, colour=1.5)
    post = send()
    confirmed(partial(post, scar_word="2", colour_mean="1.5"), "measures that were typed")
    measures = Assessment.objects.get().measures
    assert (measures["lbc"], measures["scar"], measures["colour"]) == (2, 2, 1.5)


def test_a_page_left_open_overnight_asks_before_using_yesterday(monkeypatch, send):
    today, first = timezone.localdate(), send()
    monkeypatch.setattr(timezone, "localdate", lambda *_: today + timedelta(days=1))
    confirmed(first, "when this page was opened")
    assert Visit.objects.get().date == today


def test_a_retake_left_open_overnight_asks_before_replacing(monkeypatch, send):
    send()()
    today, again = timezone.localdate(), send()
    monkeypatch.setattr(timezone, "localdate", lambda *_: today + timedelta(days=1))
    confirmed(again, "which is not today")


def test_the_demonstration_offers_its_drawing_before_consent_is_asked(settings, clinician):
    her_page = register("P1").get_absolute_url()
    assert "synthetic drawing" not in clinician.get(her_page).text
    settings.DEMO = True
    assert f'{her_page}photograph/#drawing"' in clinician.get(her_page).text


def test_two_visits_are_read_through_one_model_though_only_one_was_scored(send):
    send()(assessed_on=timezone.localdate() - timedelta(days=365), scar_word="1", colour_word="1")
    send()()
    assessments = Assessment.objects.all()
    assert len({each.prediction.model for each in assessments}) == 2
    readings = Course.of(assessments, Grader.active()).readings
    assert readings[0].scoring.score == readings[1].scoring.score


def test_it_follows_her_when_she_is_renamed_meanwhile(patient, send):
    post = send()
    correct_her(patient, patient_id="P2")
    post()
    assert Assessment.objects.get().visit.patient == patient


def test_consent_that_is_withdrawn_meanwhile_stops_the_save(clinician, patient, send, stored_files):
    post = send()
    decide(patient, False)
    assert "only with her consent" in post().text
    assert not stored_files()
    assert clinician.get(address(patient)).url == f"{patient.get_absolute_url()}mark/"
    her_page = clinician.get(patient.get_absolute_url()).text
    assert "Measure without uploading" in her_page
    assert 'type="file"' not in her_page


@pytest.mark.parametrize(
    ("answer", "care", "review", "ending"),
    [
        ({"given": "yes"}, True, None, "/photograph/"),
        ({"given": "yes", "review": "on"}, True, True, "/photograph/"),
        ({"given": "no", "review": "on"}, False, None, "/mark/"),
    ],
)
def test_consent_that_is_missing_is_asked_first(clinician, answer, care, review, ending):
    patient = register("P1")
    assert 'type="file"' not in clinician.get(patient.get_absolute_url()).text
    asking = clinician.get(address(patient)).url
    assert clinician.post(asking, answer, follow=True).request["PATH_INFO"].endswith(ending)
    decisions = [consent.decision(patient, purpose) for purpose in Purpose]
    assert [each and each.given for each in decisions] == [care, review]


def test_a_yes_from_a_page_left_open_does_not_overrule_a_refusal(clinician):
    patient = register("P1")
    asking = clinician.get(address(patient)).url
    decide(patient, False)
    clinician.post(asking, {"given": "yes", "review": "on"})
    assert patient.consents.count() == 1


def test_with_proposals_off_it_is_marked_by_hand(settings, clinician, patient, send):
    settings.PROPOSALS = False
    assert "data-trace" not in clinician.get(address(patient)).text
    assert clinician.post("/photographs/trace/").status_code == 404
    assert "HX-Redirect" in send()()


@pytest.mark.parametrize("side", ["left", "right"])
def test_every_point_is_found_on_the_demonstrations_drawing(clinician, side):
    drawing = clinician.get("/photographs/drawing/", {"side": side}).content
    data = {"known": "{}", "through": "{}", "picture": io.BytesIO(drawing)}
    proposed = clinician.post("/photographs/trace/", data).json()
    assert not proposed["doubts"]
    marking = landmarks.clean_marking(proposed["landmarks"])
    assert landmarks.measures(marking)["lbc"] == pytest.approx(1.8, abs=0.3)
