"""What a clinician who is limited to centres may write, and is told. Porto is hers."""

import json

import pytest

from bcct_app.core.models import Conflict
from bcct_app.panels.models import Rating
from bcct_app.patients import terms
from bcct_app.patients.actions import later_operations, merging, visits
from bcct_app.patients.centres import IN_USE_ELSEWHERE
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import consent, storing
from bcct_app.photographs.models import Purpose
from tests.factories import DAY, assess, correct, correct_her, fresh, register
from tests.pages.forms import ENTRY, NEW, confirmed, move, words
from tests.panels import factories as panels
from tests.photographs.factories import photograph
from tests.routes._walking import rows_of
from tests.studies.factories import marking

pytestmark = pytest.mark.django_db


def centre_of(identifier):
    return str(Patient.objects.get(identifier=identifier).centre)


def edit(client, patient, **changes):
    form = {"patient_id": patient.identifier, "centre": "Porto", "reason": "A slip"}
    form["revision"] = Patient.objects.get(pk=patient.pk).revision
    return client.post(f"{patient.get_absolute_url()}edit/", form | changes)


def test_a_new_patient_gets_the_only_centre_unasked(limited):
    clinician = limited("Porto")
    assert 'name="centre"' not in clinician.get(NEW).text
    clinician.post(NEW, ENTRY | {"centre": "Leeds"})
    assert centre_of("0012") == "Porto"


@pytest.mark.parametrize("address", [NEW, "/assessments/new/mark/"])
def test_with_several_centres_a_new_patients_is_asked_for(limited, address):
    clinician = limited("Braga", "Porto")
    form = ENTRY | {"landmarks": json.dumps(marking())}
    assert 'name="centre"' in clinician.get(address).text
    assert "Give her centre as one of yours: Braga, Porto." in clinician.post(address, form).text
    assert "no longer one of yours" in clinician.post(address, form | {"centre": "Leeds"}).text
    assert not Patient.objects.exists()

    clinician.post(address, form | {"centre": "Porto"})
    clinician.post(address, form | {"assessed_on": "2025-03-14"})

    assert (centre_of("0012"), Assessment.objects.count()) == ("Porto", 2)


@pytest.mark.parametrize("centre", ["Leeds", ""])
def test_each_form_says_of_an_identifier_in_use_elsewhere_only_that(limited, centre):
    hers = assess("0012", centre=centre, surgeon="Dr Secret", lbc=3.21).visit.patient
    ours, before = assess("P1", centre="Porto"), rows_of([hers.pk])
    clinician = limited("Porto")

    for page in (
        clinician.post(NEW, ENTRY),
        edit(clinician, ours.visit.patient, patient_id="0012"),
        confirmed(clinician, *move(ours, "0012")),
    ):
        assert IN_USE_ELSEWHERE in page.text
        assert not any(
            each in page.text for each in ("Leeds", "Secret", "3.21", str(hers.public_id))
        )
    merge = {"into": "0012", "reason": "One woman"}
    page = clinician.post(f"{ours.visit.patient.get_absolute_url()}merge/", merge)
    assert "No patient has that identifier. Check it in the list." in page.text
    assert rows_of([hers.pk]) == before


@pytest.mark.parametrize("typed", ["12", "OLD-7"])
def test_another_centres_lookalike_or_former_identifier_is_not_queried(limited, typed):
    correct_her(register("OLD-7", centre="Leeds"), patient_id="0012")
    assert limited("Porto").post(NEW, ENTRY | {"patient_id": typed}).status_code == 302


def test_she_can_be_given_only_another_of_ones_own_centres(limited):
    patient, clinician = register("P1", centre="Porto"), limited("Braga", "Porto")
    for centre in ("Leeds", ""):
        assert edit(clinician, patient, centre=centre).status_code == 200
        assert centre_of("P1") == "Porto"
    edit(clinician, patient, centre="Braga")
    assert centre_of("P1") == "Braga"


def test_a_patient_made_by_a_move_has_the_centre_that_it_came_from(limited):
    clinician, moving = limited("Braga", "Porto"), move(assess("P1", centre="Porto"), "P2")
    assert "P2 will be a patient of Porto." in clinician.post(*moving).text
    confirmed(clinician, *moving)
    assert centre_of("P2") == "Porto"


def test_a_data_manager_is_told_that_a_move_takes_an_assessment_from_its_centre(data_manager):
    page = data_manager.post(*move(assess("P1", centre="Porto"), "P2"))
    assert "P2 will have no centre, so nobody who is limited to Porto" in page.text


def test_a_link_to_a_patient_who_has_left_does_not_say_only_that_she_was_erased(limited):
    page = limited("Porto").get(register("P1", centre="Leeds").get_absolute_url())
    assert page.status_code == 404
    assert "or be outside your centres" in page.text


WRITES = {
    "operation": lambda actor, shot: later_operations.add_operation(
        actor=actor, patient=shot.visit.patient, procedure="revision", date=DAY
    ),
    "visit": lambda actor, shot: visits.open_visit(
        actor=actor, patient=shot.visit.patient, day=None, label="new"
    ),
    "merge": lambda actor, shot: merging.merge_patients(
        actor=actor, duplicate=shot.visit.patient, into=register("P2", centre="Porto"), reason="One"
    ),
    "consent": lambda actor, shot: consent.record_consent(
        actor=actor, patient=shot.visit.patient, purpose=Purpose.REVIEW, given=True
    ),
    "deleting": lambda actor, shot: storing.delete_photograph(
        actor=actor, photograph=shot, reason="Blurred"
    ),
}


@pytest.mark.parametrize("write", WRITES)
def test_no_write_reaches_a_patient_who_changed_centre_after_she_was_found(limited, write):
    patient = register("P1", centre="Porto")
    found = photograph("P1")
    assert str(found.visit.patient.centre) == "Porto"
    correct_her(patient, centre="Leeds")
    before = rows_of([patient.pk])

    with pytest.raises(Conflict, match="no longer in your centres"):
        WRITES[write](limited("Porto").user, found)
    assert rows_of([patient.pk]) == before


def test_her_history_hides_only_what_concerns_a_record_beyond_the_limit(limited, data_manager):
    ours = register("P1", centre="Porto")
    correct(assess("IN-LEEDS", centre="Leeds", visit="their label"), patient_id="P1", visit="")
    correct(assess("IN-PORTO", centre="Porto", operator="Bea"), patient_id="P1")
    address = f"{ours.get_absolute_url()}history/"

    page = words(limited("Porto").get(address))

    assert "IN-PORTO → P1" in page
    assert "it concerns a record outside your centres" in page
    for secret in ("IN-LEEDS", "their label"):
        assert secret not in page
        assert secret in words(data_manager.get(address))


def test_her_history_does_not_name_a_passing_assessment_by_another_centres_label(limited):
    ours = register("P1", centre="Porto")
    passing = assess("IN-LEEDS", centre="Leeds", visit="their label")
    correct(passing, patient_id="P1", assessed_on=None, visit="")
    correct(passing, lbc=2)
    correct(passing, patient_id="IN-LEEDS")
    assert "their label" not in limited("Porto").get(f"{ours.get_absolute_url()}history/").text


def test_the_models_page_counts_only_ones_own_graded_patients(limited):
    for centre in ("Porto", "Leeds"):
        assess(centre, centre=centre, grade="good")
    assert limited("Porto").get("/models/").context["graded"] == 1


def test_the_lists_offer_only_ones_own_centres_and_what_their_patients_have(limited):
    assess("P1", centre="Porto", surgeon="Dr Ames", visit="year 1")
    assess("P2", centre="Leeds", surgeon="Dr Fairweather", visit="after her fall", arm="Boost")
    register("P3", centre="Braga", surgeon="Dr Ames")
    terms.respell({"centre": "Faro"})
    user = limited("Faro", "Porto").user

    assert {str(each) for each in terms.shown_to(user)} == {"Faro", "Porto", "Dr Ames", "year 1"}
    assert terms.near_matches(user, "surgeon", ["Ames", "Fairweather"]) == {"Ames": "Dr Ames"}
    assert '<option value="year 1">' in limited("Porto").get(NEW).text


def test_a_seat_on_a_panel_shows_blind_cases_of_any_centre(limited):
    visit = panels.visit("IN-LEEDS", centre="Leeds")
    panel = panels.panel(visit, opened=False)
    limited("Porto")
    rater = panels.seated(panel, "clinician", "clinician")
    panels.open_next(panel)
    address = f"/rate/{panel.public_id}/1/1/"

    assert "LEEDS" not in rater.get(address).text.upper()
    assert rater.get(f"{address}1/")["Content-Type"] == "image/jpeg"
    rater.post(address, {"grade": "good", "scar": "good", "colour": "good"})

    assert Rating.objects.get().grade == "good"
    assert rater.get(fresh(visit.assessments.get()).get_absolute_url()).status_code == 404
