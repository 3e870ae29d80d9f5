import json

import pytest
from django.urls import reverse

from bcct_app.patients.models import Assessment
from bcct_app.photographs.models import View
from tests.clinical.markings import FIVE_POINTS, without
from tests.factories import assess, fresh, model
from tests.photographs.factories import photograph

NEW = "/assessments/new/mark/"


def send(client, address=NEW, marking=FIVE_POINTS, **data):
    usual = {"patient_id": "P1", "landmarks": json.dumps(marking), "scar_word": 1, "colour_word": 1}
    return client.post(address, usual | data)


def marked(**values):
    return assess(lbc=None, landmarks=FIVE_POINTS, **values)


def test_the_preview_measures_and_grades_but_stores_nothing(clinician):
    page = send(clinician, f"{NEW}?preview").text
    assert "2.0 cm" in page
    assert "Score 1.97" in page  # 0.33 × 2 + 1 + 0.31
    assert not Assessment.objects.exists()


def test_measures_cannot_be_typed_past_the_marking(clinician):
    send(clinician, lbc="9")
    assert Assessment.objects.get().lbc == 2


@pytest.mark.parametrize("text", ["", "{", "null", "[1]", "[" * 100_000, '{"notch": [NaN, 1]}'])
def test_an_unreadable_marking_is_refused_in_words(clinician, text):
    assert "There is a problem" in send(clinician, landmarks=text).text
    assert not Assessment.objects.exists()


@pytest.mark.parametrize("length", [0, 250, "far"])
def test_a_wrong_length_of_the_scale_is_named_in_a_clinicians_words(clinician, length):
    page = send(clinician, f"{NEW}?preview", FIVE_POINTS | {"scale_cm": length}).text
    assert "a number of centimetres from 1 to 100" in page
    assert "scale_cm" not in page


def test_an_implausible_marking_is_saved_only_once_confirmed(clinician):
    odd = FIVE_POINTS | {"scale_cm": 10}
    response = send(clinician, marking=odd)
    assert "nipples are 9 cm from the notch" in response.text
    assert not Assessment.objects.exists()
    result = send(clinician, marking=odd, confirmed=response.context["form"].confirmation)
    assert "nipples are 9 cm from the notch" in clinician.get(result.url).text


def test_an_own_grade_chosen_after_the_models_is_refused(clinician):
    assert 'name="grade_when_seen" value="none"' in send(clinician, f"{NEW}?preview").text
    assert "already been shown" in send(clinician, grade="fair", grade_when_seen="none").text
    send(clinician, grade="fair", grade_when_seen="fair")
    assert Assessment.objects.get().visit.grade == "fair"


def test_no_own_grade_is_taken_for_a_visit_that_a_model_has_graded(clinician):
    visit = assess().visit
    send(
        clinician,
        reverse("mark_photograph", args=[photograph().public_id]),
        grade="poor",
        operator="b",
    )
    visit.refresh_from_db()
    assert (visit.assessments.count(), visit.grade) == (2, "")


def test_a_marking_on_a_stored_photograph_joins_its_visit_and_reopens_on_it(clinician):
    stored = photograph(visit="year 1")
    send(clinician, reverse("mark_photograph", args=[stored.public_id]), patient_id="Other")
    assessment = stored.visit.assessments.get()
    photograph(visit="year 1", colour="peru")
    address = reverse("edit_marking", args=[assessment.public_id, stored.public_id])
    assert address in clinician.get(assessment.get_absolute_url()).text
    assert clinician.get(address).context["form"].initial["landmarks"] == assessment.landmarks


def test_points_are_not_shown_on_a_photograph_that_they_were_not_marked_on(clinician):
    marked(operator="clinician")
    response = clinician.get(reverse("mark_photograph", args=[photograph().public_id]), follow=True)
    form = response.context["form"]
    assert form.assessment
    assert form["landmarks"].value() is None


def test_only_her_own_front_view_can_be_measured(clinician):
    assessment = assess()
    for wrong in (photograph(view=View.LEFT_SIDE), photograph("P2")):
        address = reverse("edit_marking", args=[assessment.public_id, wrong.public_id])
        assert clinician.get(address).status_code == 404


def test_a_correction_previews_and_keeps_what_the_page_does_not_show(clinician):
    model({"plbc": 1.0, "cx2l": 1.0}, position=0)
    assessment = marked(cx2l=2.5, notes="Kept", grade="fair", visit="year 1")
    address = reverse("edit_marking", args=[assessment.public_id])
    data = {"revision": assessment.revision, "reason": "The mark had smudged"}
    unscaled = without(FIVE_POINTS, "scale_mark")
    assert "Score 2.58" in send(clinician, f"{address}?preview", unscaled, **data).text
    send(clinician, address, unscaled, **data)
    after = fresh(assessment)
    assert (after.lbc, after.cx2l, after.notes, after.visit.grade) == (None, 2.5, "Kept", "fair")
    assert after.visit == assessment.visit
    assert "Someone else changed" in send(clinician, address, **data).text


def test_a_corrections_preview_knows_that_the_visit_has_no_grade(clinician):
    address = reverse("edit_marking", args=[marked(treated_side="both").public_id])
    assert "Both breasts" in send(clinician, f"{address}?preview").text


def test_removing_a_marking_with_no_scale_says_that_nothing_of_it_stays(clinician):
    unscaled = assess(lbc=None, landmarks=without(FIVE_POINTS, "scale_mark"))
    for assessment, promise in (marked(visit="scaled"), True), (unscaled, False):
        page = clinician.get(reverse("unmark", args=[assessment.public_id])).text
        assert ("LBC, BRA and UNR stay" in page) == promise
        assert ("all the measures that it gave are removed" in page) != promise


def test_removing_the_marking_keeps_the_measures(clinician):
    assessment = marked()
    address = reverse("unmark", args=[assessment.public_id])
    assert address in clinician.get(reverse("correct_assessment", args=[assessment.public_id])).text
    clinician.post(address, {"revision": assessment.revision, "reason": "Measured by tape"})
    assert (fresh(assessment).landmarks, fresh(assessment).lbc) == (None, 2)


def test_a_visits_variables_are_entered_with_a_marking(clinician, fibrosis):
    assert "More about this visit" in clinician.get(NEW).text
    send(clinician, visit_fibrosis="Mild")
    assert Assessment.objects.get().visit.variables == {"visit_fibrosis": "Mild"}
