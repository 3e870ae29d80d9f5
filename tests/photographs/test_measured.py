"""Which photograph was measured, and whose consent it is under."""

import io

import pytest
from django.urls import reverse
from PIL import Image

from bcct_app.photographs.consent import record_consent, viewable
from bcct_app.photographs.models import Purpose
from tests.api.clients import Api
from tests.clinical.markings import FIVE_POINTS
from tests.factories import ACTOR, assess, fresh, register
from tests.outcomes.cases import pdf_pages, pdf_text
from tests.pages.forms import confirmed, words
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


@pytest.fixture
def takes():
    """A red picture, an assessment marked on it, and a blue retake."""
    measured = photograph(colour="red")
    marking = FIVE_POINTS | {"photograph": str(measured.public_id)}
    return measured, assess(lbc=None, landmarks=marking), photograph(colour="blue")


def printed(client, assessment):
    """The PDF's words, and the colour of its photograph."""
    content = client.get(f"{assessment.get_absolute_url()}report.pdf?photographs=yes").getvalue()
    (page,) = pdf_pages(content)
    pictures = [Image.open(io.BytesIO(each.data)) for each in page.images]
    (picture,) = [each for each in pictures if each.size == (400, 300)]
    red, _, blue = picture.convert("RGB").getpixel((9, 9))
    return pdf_text(content), "red" if red > blue else "blue"


def test_the_pdf_prints_the_picture_that_was_measured(clinician, takes):
    text, colour = printed(clinician, takes[1])
    assert colour == "red"
    assert "This one was measured." in text


def test_the_pdf_says_so_if_only_another_picture_is_left(clinician, takes):
    measured, assessment, _ = takes
    clinician.post(reverse("delete_photograph", args=[measured.public_id]), {"reason": "Blurred"})
    text, colour = printed(clinician, assessment)
    assert colour == "blue"
    assert "The measures were taken on another picture." in text


def test_the_gallery_and_the_delete_page_tell_the_takes_apart(clinician, takes):
    measured, _, retake = takes
    gallery = words(clinician.get(reverse("photographs", args=[measured.visit.public_id])))
    assert measured.title != retake.title
    assert gallery.count("Measured") == 1
    assert gallery.index(measured.title) < gallery.index("Measured") < gallery.index(retake.title)
    for each in (measured, retake):
        page = clinician.get(reverse("delete_photograph", args=[each.public_id]))
        assert each.title in words(page)
        assert f'src="{each.get_absolute_url()}"' in page.text
        assert ("Measured" in words(page)) == (each == measured)


class TestMovingHiddenPhotographsToAPatientWhoConsents:
    @pytest.fixture(params=list(Purpose))
    def hidden(self, request):
        """An assessment, and the purpose for which its visit's photograph may not be shown."""
        assessment, purpose = assess("A"), request.param
        photograph("A", consents=list(Purpose))
        record_consent(actor=ACTOR, patient=assessment.visit.patient, purpose=purpose, given=False)
        other = register("B")
        for each in Purpose:
            record_consent(actor=ACTOR, patient=other, purpose=each, given=True)
        return fresh(assessment), purpose

    def test_is_done_only_once_that_is_confirmed(self, clinician, hidden):
        assessment, purpose = hidden
        url = f"{assessment.get_absolute_url()}move/"
        form = {"patient_id": "B", "reason": "Wrong patient", "revision": assessment.revision}
        assert "because A refused or withdrew her consent" in words(clinician.post(url, form))
        assert not viewable(purpose).exists()
        confirmed(clinician, url, form)
        assert viewable(purpose).get().visit.patient.identifier == "B"

    def test_is_refused_to_a_system_which_cannot_be_asked(self, hidden):
        assessment, purpose = hidden
        route, change = f"assessments/{assessment.public_id}/", {"patient_id": "B", "reason": "x"}
        response = Api().patch(route, change, if_match=f'"{assessment.revision}"')
        assert response.status_code == 409
        assert "withdrew her consent" in response.text
        assert not viewable(purpose).exists()
