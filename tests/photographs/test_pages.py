import io

import pytest
from django.urls import reverse

from bcct_app.audit.models import Event
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose
from tests.factories import assess
from tests.photographs.factories import image_file, photograph

HTMX = {"HX-Request": "true"}


def upload(client, address="/photographs/new/", **data):
    usual = {"patient_id": "P1", "assessed_on": "2024-03-14", "care": "on", "front": image_file()}
    return client.post(address, usual | data, headers=HTMX)


def confirm(response):
    return {"confirmed": response.context["form"].confirmation}


def withdraw(client, patient, purpose="care"):
    client.post(reverse("consent", args=[patient.public_id]), {"purpose": purpose, "given": "no"})


def test_an_upload_stores_each_view_with_its_own_crop(clinician):
    response = upload(clinician, front_top="20", left_side=image_file(kind="PNG"))
    front, side = Photograph.objects.all()
    assert (front.view, front.height, side.view, side.height) == ("front", 240, "left_side", 300)
    assert response["HX-Redirect"] == reverse("photographs", args=[front.visit.public_id])
    assert not consent.is_given(front.visit.patient, Purpose.REVIEW)


def test_one_bad_file_is_named_and_none_is_stored(clinician, stored_files):
    response = upload(clinician, right_side=io.BytesIO(b"%PDF-1.7"))
    assert "Her right side, arms up: This file is not a JPEG, PNG or HEIC" in response.text
    assert not stored_files()


def test_a_preview_is_a_jpeg_and_stores_nothing(clinician, stored_files):
    response = clinician.post("/photographs/preview/", {"file": image_file(kind="PNG")})
    assert response["Content-Type"] == "image/jpeg"
    assert response.content.startswith(b"\xff\xd8")
    assert not stored_files()


@pytest.mark.parametrize(("content", "cause"), [(b"%PDF-1.7", "not a JPEG"), (b"", "is empty")])
def test_a_preview_gives_the_files_refusal(clinician, content, cause):
    response = clinician.post("/photographs/preview/", {"file": io.BytesIO(content)})
    assert response.status_code == 422
    assert cause in response.json()["refusal"]


def test_an_identifier_that_differs_only_in_case_is_questioned(clinician):
    assess("p1")
    assert "but there is a p1" in upload(clinician).text


def test_a_page_opened_before_a_withdrawal_cannot_store_more(clinician):
    visit = photograph(colour="peru").visit
    address = reverse("add_to_visit", args=[visit.public_id])
    assert 'name="care"' not in clinician.get(address).text
    withdraw(clinician, visit.patient)
    assert "only with her consent" in upload(clinician, address, care="").text


@pytest.mark.parametrize(("ticked", "seen_outside"), [("on", 2), ("", 0)])
def test_an_empty_box_against_a_recorded_consent_has_to_be_settled(clinician, ticked, seen_outside):
    photograph("P 1", consents=list(Purpose), colour="peru")
    response = upload(clinician, patient_id="P  1")
    assert "shows her consent to outside review" in response.text
    assert Photograph.objects.count() == 1
    upload(clinician, patient_id="P  1", review=ticked, **confirm(response))
    assert Photograph.objects.count() == 2
    assert consent.viewable(Purpose.REVIEW).count() == seen_outside


def test_an_empty_box_for_care_stores_nothing_whatever_her_record_says(clinician):
    photograph(colour="peru")
    assert "shows her consent to photographs in her care" in upload(clinician, care="").text
    assert consent.viewable(Purpose.CARE).count() == 1


@pytest.mark.parametrize("purpose", Purpose.values)
@pytest.mark.parametrize("from_her_page", [False, True])
def test_a_tick_overturns_a_withdrawal_only_once_confirmed(clinician, purpose, from_her_page):
    patient = photograph(consents=list(Purpose), colour="peru").visit.patient
    withdraw(clinician, patient, purpose)
    address = reverse("add_photographs", args=[patient.public_id] * from_her_page)
    response = upload(clinician, address, review="on")
    assert "refused or withdrew" in response.text
    assert (Photograph.objects.count(), consent.viewable(Purpose.REVIEW).count()) == (1, 0)
    upload(clinician, address, review="on", **confirm(response))
    assert consent.viewable(Purpose.REVIEW).count() == 2


def test_her_page_asks_nothing_about_a_consent_that_stands(clinician):
    visit = photograph(consents=list(Purpose), colour="peru").visit
    upload(clinician, reverse("add_to_visit", args=[visit.public_id]), care="")
    assert consent.viewable(Purpose.REVIEW).count() == 2


def test_photographs_start_a_second_visit_on_one_day_only_once_confirmed(clinician):
    assess(visit="year 1")
    response = upload(clinician)
    assert "labelled “year 1”" in response.text
    assert not Photograph.objects.exists()
    upload(clinician, **confirm(response))
    assert Photograph.objects.get().visit.label == ""


def test_her_page_shows_no_photograph_until_asked(clinician):
    stored = photograph()
    page = clinician.get(stored.visit.patient.get_absolute_url()).text
    assert "Show 1 photograph" in page
    assert stored.get_absolute_url() not in page
    gallery = clinician.get(reverse("photographs", args=[stored.visit.public_id]))
    assert f'<img src="{stored.get_absolute_url()}"' in gallery.text


def test_each_viewing_is_audited_and_never_cached(clinician):
    stored = photograph()
    for _ in range(2):
        response = clinician.get(stored.get_absolute_url())
        assert response.getvalue() == stored.file.open().read()
    stored.file.close()
    assert response["Content-Type"] == "image/jpeg"
    assert "no-store" in response["Cache-Control"]
    viewings = Event.objects.filter(action="photograph.viewed", subject=stored.public_id)
    assert [each.actor for each in viewings] == ["user:clinician"] * 2


def test_after_a_withdrawal_a_photograph_can_only_be_deleted(clinician):
    stored = photograph()
    withdraw(clinician, stored.visit.patient)
    assert clinician.get(stored.get_absolute_url()).status_code == 403
    assert clinician.get(reverse("mark_photograph", args=[stored.public_id])).status_code == 404
    assert "<img" not in clinician.get(reverse("photographs", args=[stored.visit.public_id])).text
    response = clinician.post(
        reverse("delete_photograph", args=[stored.public_id]), {"reason": "Asked"}
    )
    assert response.url == stored.visit.patient.get_absolute_url()
    assert not Photograph.objects.exists()
