"""The import's pages, and the uploaded file's life."""

import io
from datetime import timedelta

import openpyxl
import pytest
from django.utils import timezone

from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.exchange import undo_notes, uploads
from bcct_app.exchange.models import Import, SavedMapping, Upload
from bcct_app.jobs import attempts, queue, running
from bcct_app.jobs.models import Job
from bcct_app.patients import entries
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import Options
from tests.exchange.files import load, stored, text
from tests.exchange.pages import submit, upload, work
from tests.factories import ACTOR, DAY, assess

OWN_WORDS = ("Who,Drop,Scar,Grade", "A,12,1,2")


def test_a_file_is_shown_as_read_and_stored_only_once_confirmed(clinician):
    page = upload(clinician, "ID,Date,LBC (mm),Weight", "<b>7</b>,14/03/2024,12,60")
    for shown in ("&lt;b&gt;7", "14 Mar 2024", "<td>1.2</td>", "ignored: Weight", "Import 1 row"):
        assert shown in page.text
    assert not stored()
    assert "has been imported" in submit(page, confirm=1).text
    assert stored()[0]["lbc"] == 1.2
    assert not Upload.objects.exists()
    assert "has been imported" in submit(page, confirm=1).text
    assert len(stored()) == 1


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,lbc (cm),operator\nA,1.2,José".encode("cp1252"), "choose another encoding."),
        (b"id,lbc (cm)\nA,1\x81", "encoding, or save it"),
        (b"id,lbc (mm)\nA,99", "If that is a code for missing, say so."),
        (b"id,grade,grade baseline\nA,fair,good", "give it its field and its visit."),
    ],
)
def test_the_page_quotes_no_option_of_a_command(clinician, content, said):
    page = upload(clinician, content=content)
    assert said in page.text
    assert "command line" not in page.text


def test_the_mapping_and_the_answers_are_remembered_for_the_next_file(clinician):
    page = upload(clinician, *OWN_WORDS)
    assert "Say what the columns hold" in page.text
    page = submit(page, column_1="patient_id", column_2="lbc", column_4="ignore")
    assert "Choose an answer" in submit(page).text
    submit(submit(page, length_unit="mm", score_scale="1-4"), confirm=1)

    page = upload(clinician, OWN_WORDS[0], "B,25,2,3")
    assert "given for the last file" in page.text
    submit(page, confirm=1)
    found = [(each["lbc"], each["scar"], each.get("grade")) for each in stored()]
    assert found == [(1.2, 0, None), (2.5, 1, None)]
    assert "Who" not in str(list(SavedMapping.objects.values()))


def test_a_mapping_changed_at_the_last_moment_is_shown_before_it_is_stored(clinician):
    page = submit(upload(clinician, "id,lbc", "A,1.2"), column_2="bra", confirm=1)
    assert "has not been imported yet" in page.text
    assert not stored()


def test_an_assumed_unit_is_not_carried_over_to_a_column_mapped_later(clinician):
    page = submit(upload(clinician, "id,bra,drop", "A,1.2,22"), column_3="lbc")
    assert "large for centimetres" in page.text
    assert "digest" not in page.context["summary"]


def test_the_good_rows_can_be_taken_and_the_rest_corrected(clinician):
    lines = ["Who,date,lbc,scar,grade,Harris", "A,14/03/2024,30,4,4,x", "0007,03/04/2024,3,x,1,y"]
    page = submit(
        upload(clinician, *lines), column_1="patient_id", column_6="ignore", column_5="grade"
    )
    page = submit(page, length_unit="mm", score_scale="1-4", grade_coding="4=excellent")
    assert "choose to leave those rows out" in submit(page, confirm=1).text
    assert not stored()
    assert "Download the rows" in submit(page, confirm=1, skip_faults="on").text
    assert not Upload.objects.get().content

    download = clinician.get(f"{page.request['PATH_INFO']}rows-to-correct/")
    book = openpyxl.load_workbook(io.BytesIO(download.getvalue()))
    assert book.active.max_row == 2
    assert book.active["A2"].value.startswith("Row 3, scar “x”")
    book.active["E2"] = "2"
    book.save(file := io.BytesIO())
    submit(upload(clinician, content=file.getvalue()), confirm=1)
    corrected = stored()[0]
    assert (
        corrected.items() >= {"patient_id": "0007", "lbc": 0.3, "scar": 1, "grade": "poor"}.items()
    )
    assert corrected["assessed_on"].month == 4


def test_changes_are_listed_and_need_their_own_tick(clinician):
    assess()
    page = upload(clinician, "id,date,lbc", f"P1,{DAY},2.5")
    assert "<td>LBC</td><td>1.2</td><td>2.5</td>" in page.text
    assert "Confirm that the stored values" in submit(page, confirm=1).text
    submit(page, confirm=1, update="on")
    assert stored()[0]["lbc"] == 2.5


def test_a_change_that_was_never_shown_is_not_made(clinician):
    page = upload(clinician, "id,date,lbc", f"P1,{DAY},2.5")
    assess()
    refused = submit(page, confirm=1, update="on")
    assert "changed after the file was checked" in refused.text
    assert "<td>LBC</td><td>1.2</td><td>2.5</td>" in refused.text
    assert stored()[0]["lbc"] == 1.2
    submit(refused, confirm=1, update="on")
    assert stored()[0]["lbc"] == 2.5


def test_a_workbook_with_two_tables_asks_which(clinician):
    book = openpyxl.Workbook()
    for name in ("One", "Two"):
        sheet = book.create_sheet(name)
        sheet.append(["id", "lbc"])
        sheet.append([name, 1.5])
    book.save(file := io.BytesIO())
    page = upload(clinician, content=file.getvalue())
    assert "Which sheet" in page.text
    submit(submit(page, sheet="Two"), confirm=1)
    assert [each["patient_id"] for each in stored()] == ["Two"]


def test_a_file_of_another_kind_is_refused_and_not_kept(clinician):
    assert "This is a PDF" in upload(clinician, content=b"%PDF-1.7").text
    assert not Import.objects.exists()


def test_an_import_is_undone_from_its_page_unless_it_shows_why_not(clinician):
    url = submit(upload(clinician, "id,lbc", "A,1.2"), confirm=1).request["PATH_INFO"]
    assert "has been undone" in clinician.post(f"{url}undo/", follow=True).text
    assert not stored()

    url = submit(upload(clinician, "id,lbc", "A,1.2"), confirm=1).request["PATH_INFO"]
    load(text("id,lbc", "A,1.3"), update=True)
    assert "A, Undated visit</a>: edited" in clinician.get(f"{url}undo/").text


def test_a_clinician_sees_only_her_own_imports(clinician, data_manager):
    theirs = upload(data_manager, "id,lbc", "A,1.2").request["PATH_INFO"]
    hers = upload(clinician, "id,lbc", "A,1.2").request["PATH_INFO"]
    assert clinician.get(theirs).status_code == 404
    assert theirs not in clinician.get("/imports/").text
    assert hers in data_manager.get("/imports/").text


@pytest.mark.parametrize("ending", ["a day passes", "a patient is erased", "it is deleted"])
def test_an_upload_is_not_kept(clinician, ending):
    page = upload(clinician, "id,lbc", "P1,1.2")
    hooks.run("heartbeat")
    assert Upload.objects.exists()
    if ending == "a day passes":
        Import.objects.update(created_at=timezone.now() - timedelta(hours=25))
        hooks.run("heartbeat")
    elif ending == "a patient is erased":
        erase_patient(actor=ACTOR, patient=assess().visit.patient)
    else:
        clinician.post(f"{page.request['PATH_INFO']}discard/")
    assert not Upload.objects.exists()
    assert "no longer kept" in submit(page, confirm=1).text
    assert not Patient.objects.exists()


class TestLargeFiles:
    @pytest.fixture(autouse=True)
    def everything_is_large(self, monkeypatch):
        monkeypatch.setattr(uploads, "LARGE_BYTES", 0)
        monkeypatch.setattr(uploads, "LARGE_ROWS", 0)
        monkeypatch.setattr(entries, "CHUNK", 1)

    def test_a_worker_checks_stores_and_undoes_them_with_progress(self, clinician, monkeypatch):
        page = upload(clinician, "id,lbc", "SECRET-1,1.2", "SECRET-2,1.3")
        url = page.request["PATH_INFO"]
        assert "No worker is running" in clinician.get(f"{url}progress/").text
        work()
        assert clinician.get(f"{url}progress/")["HX-Refresh"]
        assert "Importing a file" in submit(clinician.get(url), confirm=1).text

        seen, keep = [], undo_notes.keep

        def watch(*arguments):
            seen.append(running.read_progress(Job.objects.latest("pk")).percent)
            keep(*arguments)

        monkeypatch.setattr(undo_notes, "keep", watch)
        monkeypatch.setattr(attempts, "SECONDS_BETWEEN_REPORTS", 0)
        work()
        assert seen == [0, 50]
        assert running.read_progress(Job.objects.latest("pk")) is None
        assert len(stored()) == 2

        clinician.post(f"{url}undo/")
        work()
        assert "has been undone" in clinician.get(url).text
        assert "SECRET" not in str(list(Job.objects.values()))

    def test_a_cancelled_import_stores_nothing_and_can_be_confirmed_again(self, clinician):
        url = upload(clinician, "id,lbc", "A,1.2").request["PATH_INFO"]
        work()
        submit(clinician.get(url), confirm=1)
        queue.cancel(actor=ACTOR, job=Job.objects.latest("pk"))
        work()
        assert not stored()
        assert "Import 1 row" in clinician.get(url).text

    def test_a_patient_erased_while_the_job_waits_is_not_brought_back(self, clinician):
        patient = assess().visit.patient
        url = upload(clinician, "id,lbc", "P1,1.2").request["PATH_INFO"]
        work()
        submit(clinician.get(url), confirm=1)
        erase_patient(actor=ACTOR, patient=patient)
        work()
        assert not Patient.objects.exists()


def test_an_agreement_to_one_reading_does_not_confirm_another(db):
    content = text("id,date,lbc", "A,03/04/2024,1.2")
    run = uploads.upload(
        actor=ACTOR, name="a.csv", content=content, options=Options({"date_order": "dmy"})
    )
    agreed = uploads.summary(run)["digest"]
    uploads.check(actor=ACTOR, run=run, options=Options({"date_order": "mdy"}))
    with pytest.raises(Conflict, match="checked again"):
        uploads.confirm(actor=ACTOR, run=run, digest=agreed)
    assert not stored()


def test_the_answers_of_an_import_that_was_undone_are_asked_again(clinician):
    submit(upload(clinician, "id,lbc", "B,1.2"), confirm=1)
    lines = ("id,date,lbc", "A,03/04/2024,1.2")
    submit(submit(upload(clinician, *lines), date_order="mdy"), confirm=1)
    uploads.undo(actor=ACTOR, run=Import.objects.latest("pk"))
    assert "Choose an answer" in submit(upload(clinician, *lines)).text
    assert SavedMapping.objects.count() == 1
