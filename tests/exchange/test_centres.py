"""Imports by a clinician who is limited to centres."""

import pytest

from bcct_app.exchange import undoing, uploads
from bcct_app.exchange.models import Import, State
from bcct_app.patients import terms
from bcct_app.patients.centres import IN_USE_ELSEWHERE
from bcct_app.patients.models import Patient
from tests.exchange.pages import submit, upload, work
from tests.factories import assess, correct_her, register, term
from tests.pages.forms import words
from tests.routes._walking import rows_of

pytestmark = pytest.mark.django_db

HEADER = "patient_id,assessed_on,lbc (cm)"


def centres():
    return {each.identifier: str(each.centre) for each in Patient.objects.all()}


def faults(page):
    return {each["row"]: each["message"] for each in page.context["summary"]["faults"]}


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "THEIRS,2024-03-14,1.5", "NEW,2024-03-14,1.5"],
        ["patient_id,treated_side", "THEIRS,right", "NEW,left"],
    ],
    ids=["assessments", "roster"],
)
def test_a_row_in_use_elsewhere_is_reported_as_that_and_the_rest_can_be_stored(limited, lines):
    hers = assess("THEIRS", centre="Leeds", lbc=3.21, treated_side="left").visit.patient
    before = rows_of([hers.pk])

    page = upload(limited("Porto"), *lines)

    assert faults(page) == {2: IN_USE_ELSEWHERE}
    summary = page.context["summary"]
    assert summary["changes"] == summary["kept"] == summary["twins"] == []
    submit(page, confirm="", skip_faults="on")
    assert centres() == {"THEIRS": "Leeds", "NEW": "Porto"}
    assert rows_of([hers.pk]) == before


def test_a_row_has_to_name_one_of_several_centres_unless_she_is_known(limited):
    for identifier in ("KNOWN", "LEAVING"):
        register(identifier, centre="Porto")
    term("centre", "Braga")
    rows = ["A,1.5,braga", "B,1.5,", "C,1.5,Leeds", "KNOWN,1.5,", "LEAVING,1.5,Leeds"]

    page = upload(limited("Braga", "Porto"), "patient_id,lbc (cm),centre", *rows)

    fault = "Give her centre as one of yours: Braga, Porto."
    assert faults(page) == {3: fault, 4: fault, 6: fault}
    submit(page, confirm="", skip_faults="on")
    assert centres() == {"A": "Braga", "KNOWN": "Porto", "LEAVING": "Porto"}
    assert terms.centre_names() == ["Braga", "Porto"]


def test_a_review_is_the_same_whatever_another_centre_has_stored_or_imported(limited, data_manager):
    header, clinician = "patient_id,lbc (cm),surgeon,centre", limited("Porto")
    lines = [header, "012,1.5,Dr Ames,", "OLD,1.5,Dr Fairwether,"]
    alone = upload(clinician, *lines).context["summary"]

    submit(
        upload(data_manager, header, "12,1,Dr Ames,Leeds", "OLD,1,Dr Fairweather,Leeds"), confirm=""
    )
    correct_her(Patient.objects.get(identifier="OLD"), patient_id="RENAMED")

    assert upload(clinician, *lines).context["summary"] == alone


def test_the_worker_keeps_to_the_limit(limited, monkeypatch):
    monkeypatch.setattr(uploads, "LARGE_ROWS", 0)
    submit(upload(limited("Porto"), HEADER, "NEW,2024-03-14,1.5"), confirm="")
    assert centres() == {}
    work()
    assert centres() == {"NEW": "Porto"}


@pytest.mark.parametrize("change", ["her centre", "the limit", "who checked it"])
def test_a_waiting_review_stops_quoting_a_patient_beyond_the_limit(limited, data_manager, change):
    centre = "Leeds" if change == "who checked it" else "Porto"
    patient = assess("P1", centre=centre, lbc=3.21).visit.patient
    clinician = limited("Porto")
    page = upload(clinician, HEADER, "P1,2024-03-14,1.5")
    address = page.request["PATH_INFO"]
    if change == "who checked it":
        page = submit(data_manager.get(address))
    assert "3.21" in words(page)
    if change == "her centre":
        correct_her(patient, centre="Leeds")
    elif change == "the limit":
        limited("Braga")

    page = clinician.get(address)

    assert "3.21" not in words(page)
    assert faults(page) == {2: IN_USE_ELSEWHERE}


def test_a_data_manager_cannot_confirm_a_review_that_counted_on_a_limit(limited, data_manager):
    page = upload(limited("Porto"), HEADER, "NEW,2024-03-14,1.5")
    submit(data_manager.get(page.request["PATH_INFO"]), confirm="")
    assert centres() == {}


def test_an_import_is_undone_only_while_all_its_patients_are_within_the_limit(limited):
    submit(upload(limited("Porto"), HEADER, "P1,2024-03-14,1.5"), confirm="")
    address = f"{Import.objects.get().get_absolute_url()}undo/"

    elsewhere = limited("Braga")
    for send in (elsewhere.get, elsewhere.post):
        assert undoing.BEYOND_REACH in words(send(address, follow=True))
    assert Import.objects.get().state == State.STORED

    limited("Porto").post(address, {"confirm": ""})
    assert centres() == {}
    assert terms.centre_names() == ["Porto"]  # An account is still limited to it.
