"""Her trail has each list, file and call that held her, and no other."""

import csv
import io
import json
import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import DatabaseError, connection, transaction
from django.test import Client
from django.utils import timezone

from bcct_app.accounts.keys import create_key, revoke_key
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api import authentication
from bcct_app.audit import inclusions, trail
from bcct_app.audit.models import Detail, Event, Inclusion, Number
from bcct_app.audit.wording import decoded
from bcct_app.exchange import uploads
from bcct_app.pages import patient_list
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient
from bcct_app.photographs.models import Purpose
from tests.exchange.files import command
from tests.factories import ACTOR, assess, correct, register
from tests.panels import factories as panels

pytestmark = pytest.mark.django_db

EXPORT = {"format": "csv", "rows": "assessment"}


def looks_at(identifier):
    """Oldest first."""
    ids = ids_in_trail(Patient.objects.get(identifier=identifier))
    return list(trail.readings(ids).order_by("pk").values_list("action", flat=True))


def said_on(page):
    return [line.action for line in page.context["lines"]]


def calling(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def test_a_search_and_its_export_are_on_the_trail_of_whom_they_found(data_manager, administrator):
    her = assess("AB-1").visit.patient
    assess("CD-2")
    found = data_manager.post("/patients/", {"q": "AB"}, follow=True)
    export = re.search(r'href="(/[^"]*export[^"]*)"', found.text)[1].replace("&amp;", "&")
    assert b"AB-1" in data_manager.post(export, EXPORT).getvalue()

    page = administrator.get(f"{her.get_absolute_url()}trail/")
    assert said_on(page)[:2] == ["Included in an export of assessments", "Shown in a search"]
    assert page.context["lines"][0].actor == data_manager.user.username
    assert looks_at("CD-2") == []


def test_the_export_of_her_own_record_is_no_mere_viewing(data_manager):
    her = assess("P1").visit.patient
    page = data_manager.get(her.get_absolute_url())
    data_manager.post(re.search(r'href="(/[^"]*export[^"]*)"', page.text)[1], EXPORT)
    assert looks_at("P1") == ["patient.viewed", "assessments.exported"]


def test_a_command_and_a_coded_export_count_too(data_manager):
    assess("P1")
    command("export_assessments")
    assert "P1" not in command("export_assessments", "--coded").out
    assert looks_at("P1") == ["assessments.exported"] * 2


def test_only_the_page_that_was_shown_counts(clinician, monkeypatch):
    monkeypatch.setattr(patient_list, "PAGE_SIZE", 2)
    for name in "ABC":
        register(name)
    clinician.get("/patients/")
    assert [looks_at(name) for name in "ABC"] == [[], ["patients.listed"], ["patients.listed"]]


def test_a_figure_that_names_nobody_is_on_no_patients_trail(data_manager):
    assess("P1", grade="good")
    assert data_manager.get("/outcomes/tables.csv").status_code == 200
    assert looks_at("P1") == []


def test_any_set_of_ids_is_found_again_exactly_and_in_few_rows():
    everyone = [uuid4() for _ in range(1000)]
    sets = [everyone, everyone[::7], everyone[-1:], []]
    for each in sets:
        trail.record_read(actor=ACTOR, action="patients.listed", read=each)
    events = list(Event.objects.filter(action="patients.listed").order_by("pk"))

    assert [set(inclusions.held_by(each)) for each in events] == list(map(set, sets))
    assert events[0].inclusions.count() <= 17
    for her in everyone[:70]:
        assert set(trail.about([her])) == {
            e for e, ids in zip(events, sets, strict=True) if her in ids
        }


@pytest.mark.parametrize("table", ["audit_number", "audit_inclusion"])
@pytest.mark.parametrize("statement", ["DELETE FROM {}", "UPDATE {} SET id = id + 1000"])
def test_whom_an_event_held_cannot_be_changed(table, statement):
    trail.record_read(actor=ACTOR, action="patients.listed", read=[uuid4()])
    refusal = pytest.raises(DatabaseError, match="append-only")
    with refusal, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format(table))


def test_a_merge_brings_the_lists_that_held_either_record(clinician, administrator):
    duplicate = register("P1")
    clinician.get("/patients/")
    listing = Event.objects.latest("pk")
    merge_patients(actor=ACTOR, duplicate=duplicate, into=register("P2"), reason="One woman")
    assert looks_at("P2") == ["patients.listed"]
    held = administrator.get(f"/admin/trail/{listing.pk}/").context["page"]
    assert [each["identifier"] for each in held] == ["P2"]


def test_a_moved_assessment_brings_what_gave_it_out_and_nothing_else(clinician):
    assess("WRONG", visit="her own")
    command("export_assessments")  # Before the assessment was made.
    assessment = assess("WRONG", visit="another's")
    api = calling(create_key(actor=ACTOR, name="pacs", scope="read"))
    command("export_assessments")
    api.get("/api/v1/assessments/")
    api.get("/api/v1/patients/")
    clinician.get("/patients/")
    before = looks_at("WRONG")

    register("RIGHT")
    correct(assessment, patient_id="RIGHT")
    api.get("/api/v1/assessments/?patient_id=WRONG")
    assert looks_at("RIGHT") == ["assessments.exported", "api.get.assessments"]
    assert looks_at("WRONG") == [*before, "api.get.assessments"]


def test_erasure_leaves_the_export_whole_for_the_others_and_nothing_of_her(administrator):
    her = assess("SECRET").visit.patient
    assess("P2")
    administrator.post("/patients/", {"q": "SECRE"}, follow=True)
    command("export_assessments")
    erase_patient(actor=ACTOR, patient=her)

    export = Event.objects.get(action="assessments.exported")
    assert export.detail.after["patients"] == 2
    tables = (Event, Detail, Number, Inclusion)
    assert "SECRE" not in str([list(each.objects.values()) for each in tables])
    assert "SECRE" not in administrator.get(f"/admin/trail/{export.pk}/").text
    assert looks_at("P2")[0] == "assessments.exported"


def test_a_reading_that_release_1_0_0_left_waiting_is_stored(settings, tmp_path):
    settings.DATA_DIR, her = tmp_path, register("P1")
    reading = ["2025-01-02 03:04:05+00:00", "key:pacs", "api.get.patients", None, None, {}]
    (tmp_path / "audit-waiting").mkdir()
    (tmp_path / "audit-waiting/a.json").write_text(json.dumps([*reading, [str(her.public_id)]]))
    trail.catch_up()
    assert looks_at("P1") == ["api.get.patients"]


def test_lists_can_be_left_out_of_her_trail_and_of_its_file(administrator):
    her = register("P1")
    administrator.get("/patients/")
    command("export_assessments")
    address = f"{her.get_absolute_url()}trail/"
    export = "Included in an export of assessments"
    assert said_on(administrator.get(f"{address}?show=files")) == [export]
    assert said_on(administrator.get(f"{address}?show=lists")) == ["Shown in the list of patients"]

    file = administrator.post(f"{address}?show=no_lists").getvalue().decode("utf-8-sig")
    rows = {row["action"]: row["patient_id"] for row in csv.DictReader(io.StringIO(file))}
    assert rows["assessments.exported"] == "P1"
    assert "patients.listed" not in rows


def test_a_form_that_comes_back_records_her_and_a_look_alike_that_it_names(clinician):
    her = register("P1")
    register("Q01")
    assert "there is a Q01" in clinician.post("/patients/new/", {"patient_id": "q1"}).text
    assert clinician.post(f"{her.get_absolute_url()}operation/").status_code == 200
    assert (looks_at("P1"), looks_at("Q01")) == (["patient.viewed"], ["patient.mentioned"])


def test_previews_of_one_sitting_are_one_event(clinician):
    register("P1")
    for lbc in (1, 2, 3):
        clinician.post("/assessments/new/preview/", {"patient_id": "P1", "lbc": lbc})
    assert looks_at("P1") == ["grade.previewed"]


def test_an_imports_review_and_its_rows_to_correct_name_stored_patients(clinician):
    for name in ("SOUND", "FAULTY", "ABSENT"):
        register(name)
    content = b"patient_id,lbc\nSOUND,1.5\nFAULTY,none\n"
    run = uploads.upload(actor=clinician.user, name="a.csv", content=content)
    clinician.get(run.get_absolute_url())
    clinician.get(f"{run.get_absolute_url()}rows-to-correct/")
    assert looks_at("SOUND") == ["import_review.viewed"]
    assert looks_at("FAULTY")[-1] == "rows_to_correct.downloaded"
    assert looks_at("ABSENT") == []


def test_a_panels_files_are_on_her_trail_only_if_she_has_a_row(data_manager):
    panel = panels.rated_and_finished(panels.visit("P1"), "GGGG")
    for name in ("statistics.csv", "cases.csv", "ratings.csv"):
        assert data_manager.get(panels.url("export_panel", panel, name)).status_code == 200
    assert looks_at("P1").count("panel.exported") == 2


def test_a_consents_purpose_is_put_into_its_own_words():
    assert [decoded("photographs_for", each.value) for each in Purpose] == Purpose.labels


@pytest.mark.parametrize(("cause", "address"), [("revoked", "/api/v1/"), ("expired", "/fhir/")])
def test_calls_with_a_lapsed_key_are_recorded_up_to_a_bound_each_hour(cause, address, monkeypatch):
    client = calling(create_key(actor=ACTOR, name="pacs", scope="read"))
    if cause == "revoked":
        revoke_key(actor=ACTOR, key=ApiKey.objects.get())
    else:
        ApiKey.objects.update(expires_at=timezone.now() - timedelta(days=1))
    route = "patients/" if cause == "revoked" else "Patient"
    for hour in (1, 2):
        monkeypatch.setattr(authentication, "time", lambda hour=hour: 3600 * hour)
        assert {client.get(address + route).status_code for _ in range(14)} == {401}

    events = Event.objects.filter(actor="key:pacs").order_by("pk")
    assert [each.action for each in events] == (
        ["key.refused"] * 10 + ["key.refusals_left_out"]
    ) * 2
    assert events[0].detail.after["cause"] == cause
    assert events[0].detail.after["address"] == "127.0.0.1"


def test_a_key_that_was_never_ours_writes_nothing():
    before = Event.objects.count()
    assert calling("bcct_invented").get("/api/v1/patients/").status_code == 401
    assert Event.objects.count() == before
