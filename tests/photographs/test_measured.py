"""Which photograph was measured, and whose consent it is under."""

import io

import pytest
from django.urls import reverse
from PIL import Image

from bcct_app.core.models import Conflict
from bcct_app.photographs.consent import record_consent, viewable
from bcct_app.photographs.models import Purpose
from tests.api.clients import Api
from tests.clinical.markings import FIVE_POINTS
from tests.factories import ACTOR, assess, correct, fresh, register, withdraw
from tests.outcomes.cases import pdf_pages, pdf_text
from tests.pages.forms import confirmed, move, words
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


def test_the_pdf_does_not_pass_off_a_retake_once_the_marking_is_removed(clinician, takes):
    text, colour = printed(clinician, correct(takes[1], landmarks=None))
    assert colour == "blue"
    assert "The measures may not be from this picture." in text


class TestMovingOneAssessmentOfSeveral:
    @pytest.mark.parametrize("is_other_withdrawn", [False, True])
    def test_takes_its_marked_photograph_and_names_those_that_stay(
        self, clinician, takes, is_other_withdrawn
    ):
        measured, assessment, retake = takes
        other = assess(operator="rui")
        if is_other_withdrawn:
            withdraw(other)
        page = words(clinician.post(*move(assessment, "P2")))
        assert "The photograph that it was measured on goes too." in page
        assert "These photographs stay on P1: Facing, arms down, take 2 of 2." in page

        confirmed(clinician, *move(assessment, "P2"))
        assert list(fresh(assessment).visit.photographs.all()) == [measured]
        assert list(other.visit.photographs.all()) == [retake]

    def test_leaves_a_photograph_until_the_last_that_was_marked_on_it_goes(self, takes):
        measured, assessment, _ = takes
        second = assess(operator="rui", lbc=None, landmarks=assessment.landmarks)
        assess(operator="ana")
        assert not correct(assessment, patient_id="P2").visit.photographs.exists()
        assert list(correct(second, patient_id="P2").visit.photographs.all()) == [measured]

    def test_has_to_be_confirmed_if_that_photograph_is_hidden(self, takes):
        patient = assess(operator="rui").visit.patient
        record_consent(actor=ACTOR, patient=patient, purpose=Purpose.CARE, given=False)
        with pytest.raises(Conflict, match="P1 refused or withdrew her consent"):
            correct(takes[1], patient_id="P2")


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
        url, form = move(assessment, "B")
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

    def test_is_queried_too_for_one_who_may_consent_later(self, clinician, hidden):
        register("NEVER-ASKED")
        for identifier in ("NEW", "NEVER-ASKED"):
            page = words(clinician.post(*move(hidden[0], identifier)))
            assert f"whenever {identifier} consents" in page

    def test_is_not_queried_if_she_refuses_too(self, hidden):
        assessment, purpose = hidden
        record_consent(actor=ACTOR, patient=register("B"), purpose=purpose, given=False)
        assert correct(assessment, patient_id="B").visit.photographs.exists()
        assert not viewable(purpose).exists()
