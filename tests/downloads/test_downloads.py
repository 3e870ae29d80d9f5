import errno
import io
import stat
from datetime import timedelta

import openpyxl
import pytest
from django.contrib.auth.models import Group
from django.db.models import F

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.core import disk
from bcct_app.downloads import keeping, sending
from bcct_app.downloads.models import Download, folder, path_of
from bcct_app.exchange import exporting, undoing
from bcct_app.jobs import attempts
from bcct_app.jobs.models import Job
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.variables import delete_variable
from bcct_app.patients.models import Patient, Term
from bcct_app.photographs import consent
from bcct_app.photographs.models import Purpose
from tests.downloads.steps import done, fetch, files, job_of, make_every_file_long
from tests.exchange.files import load, text
from tests.factories import ACTOR, assess, correct_her, register, variable
from tests.panels import factories as panels
from tests.patients.test_erasure import HER, tables_holding
from tests.studies import factories as studies

pytestmark = pytest.mark.django_db
PART = HER[:-1]  # A search for her whole identifier would open her page.
TABLES = "/outcomes/tables.csv"


@pytest.fixture
def her(db, monkeypatch):
    """A patient, in an installation where every file is long."""
    make_every_file_long(monkeypatch)
    return assess(HER, centre="North").visit.patient


@pytest.fixture
def committing(django_capture_on_commit_callbacks, monkeypatch):
    # SQLite's file cannot be rewritten inside a test's transaction.
    monkeypatch.setattr("bcct_app.patients.fragments._overwrite_if_quick", lambda: None)
    return lambda: django_capture_on_commit_callbacks(execute=True)


def export(client, query="", **choices):
    return job_of(client.post(f"/export/{query}", {"format": "csv", **choices}))


def search(client, text):
    return "?" + client.post("/patients/", {"q": text})["Location"].partition("?")[2]


def while_writing(monkeypatch, happen):
    """Have this happen once an export has written every row, and before its job ends."""
    write = exporting.write_export

    def interrupted(file, table):
        write(file, table)
        file.flush()
        assert HER.encode() in files()[0].read_bytes()
        happen()

    monkeypatch.setattr(exporting, "write_export", interrupted)


def assert_gone(client, job):
    assert fetch(client, job).status_code == 410
    assert "Your files" not in client.get("/").text
    keeping.sweep()
    assert not files()
    assert not Download.objects.exists()


def test_a_file_comes_at_once_up_to_its_limit_and_is_a_job_beyond(data_manager, monkeypatch):
    monkeypatch.setattr("bcct_app.exchange.downloads.MOST_AT_ONCE", 2)
    assess("P10"), assess("P10", operator="Second")
    assert b"Second" in data_manager.post("/export/", {"format": "csv"}).getvalue()
    assert not Job.objects.exists()
    assert not files()

    register("P2")
    assert export(data_manager).state == "queued"
    assert data_manager.post(f"/export/{search(data_manager, 'P1')}", {"format": "csv"}).streaming


def test_a_codebook_is_a_job_only_if_its_columns_depend_on_the_rows(her, data_manager):
    assert data_manager.post("/export/", {"format": "sav", "codebook": 1}).streaming
    job = done(export(data_manager, format="sav", codebook=1, rows="patient"))
    book = openpyxl.load_workbook(io.BytesIO(fetch(data_manager, job).getvalue()))
    assert "lbc_visit_1" in [row[0] for row in book.active.values]


def test_a_ready_file_is_private_is_found_again_and_each_download_is_audited(her, data_manager):
    job = export(data_manager)
    assert "No worker is running" in data_manager.get(job.get_absolute_url()).text
    assert fetch(data_manager, job).status_code == 410
    done(job)

    address = f"/downloads/{job.public_id}/file/"
    page = data_manager.get(job.get_absolute_url(), follow=True).text
    assert address in page
    assert f"deleted at {job.finished_at + timedelta(hours=1):%H:%M}" in page
    assert address in data_manager.get("/").text
    assert [stat.S_IMODE(each.stat().st_mode) for each in (folder(), *files())] == [
        0o700,
        0o600,
        0o600,
    ]
    for _ in range(2):
        assert HER.encode() in data_manager.get(address).getvalue()
    hers = trail.about([Patient.objects.get(identifier=HER).public_id])
    events = hers.filter(action="file.downloaded", subject=job.public_id)
    assert [each.actor for each in events] == ["user:data_manager"] * 2


def test_no_other_account_gets_it(her, data_manager, administrator):
    job = done(export(data_manager))
    assert fetch(administrator, job).status_code == 410
    assert administrator.get(job.result_url).status_code == 410
    assert "Your files" not in administrator.get("/").text


def test_a_search_narrows_the_file_and_stays_out_of_the_jobs_row(her, data_manager):
    assess("OTHER")
    job = export(data_manager, search(data_manager, PART))
    content = fetch(data_manager, done(job)).getvalue()
    assert HER.encode() in content
    assert b"OTHER" not in content
    holding = set(tables_holding(PART))
    assert holding & {"downloads_download", "jobs_job"} == {"downloads_download"}


def test_an_entry_that_has_left_its_list_fails_the_job_and_gives_no_empty_file(her, data_manager):
    job = export(data_manager, f"?centre={her.centre.public_id}")
    correct_her(her, centre="South")
    Term.objects.filter(name="North").delete()
    assert done(job).message == "Something that you chose no longer exists. Choose again."
    assert not files()


def test_choices_that_clash_are_refused_on_the_form(her, data_manager):
    choices = {"format": "csv", "rows": "visit", "landmarks": "on"}
    assert "Landmarks cannot be averaged" in data_manager.post("/export/", choices).text
    assert not Job.objects.exists()


def test_asking_again_joins_the_job_until_it_has_ended(her, clinician, data_manager):
    first = job_of(clinician.get(TABLES))
    assert job_of(clinician.get(f"{TABLES}?grades=reference&unknown=1")) == first
    assert job_of(clinician.get(f"{TABLES}?grades=predicted")) != first
    assert job_of(data_manager.get(TABLES)) != first
    done(first)
    assert job_of(clinician.get(TABLES)) != first


def test_a_browser_that_looks_ahead_starts_no_job(her, clinician):
    assert clinician.get(TABLES, headers={"Sec-Purpose": "prefetch;prerender"}).status_code == 412
    assert clinician.head(TABLES).status_code == 412
    assert not Job.objects.exists()


def test_an_account_may_have_three_being_made_and_a_refusal_keeps_the_choices(her, data_manager):
    jobs = [export(data_manager, format=each) for each in ("csv", "xlsx", "sav")]
    page = data_manager.post("/export/", {"format": "dta"})
    assert "3 files are being made for you already" in page.text
    assert page.context["form"]["format"].value() == "dta"
    assert "3 files are being made" in data_manager.get(TABLES, follow=True).text
    assert Job.objects.count() == sending.MOST_UNFINISHED

    data_manager.post(f"{jobs[0].get_absolute_url()}cancel/")
    assert export(data_manager, format="dta") not in jobs


@pytest.mark.parametrize(("limit", "files_allowed"), [("MOST_FILES", 2), ("MOST_BYTES", 2.5)])
def test_the_oldest_files_make_room(her, data_manager, monkeypatch, limit, files_allowed):
    jobs = [done(export(data_manager)) for _ in range(3)]
    each = path_of(jobs[0]).stat().st_size if limit == "MOST_BYTES" else 1
    monkeypatch.setattr(keeping, limit, files_allowed * each)
    keeping.sweep()
    assert [fetch(data_manager, job).status_code for job in jobs] == [410, 200, 200]
    assert {each.stem for each in files()} == {path_of(job).name for job in jobs[1:]}


def test_the_newest_file_stays_however_large(her, data_manager, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_BYTES", 1)
    assert fetch(data_manager, done(export(data_manager))).status_code == 200


def test_it_expires_an_hour_after_it_was_made(her, data_manager):
    job = done(export(data_manager))
    Job.objects.update(finished_at=F("finished_at") - timedelta(minutes=59))
    keeping.sweep()
    assert fetch(data_manager, job).status_code == 200
    Job.objects.update(finished_at=F("finished_at") - timedelta(minutes=1))
    assert_gone(data_manager, job)


def test_a_request_that_no_worker_takes_for_a_day_is_dropped_with_its_search(her, data_manager):
    job = export(data_manager, search(data_manager, PART))
    Job.objects.update(created_at=F("created_at") - timedelta(days=1))
    assert_gone(data_manager, job)
    assert "It waited too long" in data_manager.get(job.get_absolute_url()).text


def test_it_goes_with_the_role(her, data_manager):
    ready, waiting = done(export(data_manager)), export(data_manager)
    data_manager.user.groups.set([Group.objects.get(name="clinician")])
    assert done(waiting).state == "failed"
    assert_gone(data_manager, ready)


def test_it_goes_when_the_account_is_deactivated(her, data_manager):
    done(export(data_manager))
    User.objects.update(is_active=False)
    keeping.sweep()
    assert not files()


def test_it_goes_with_a_centre(her, limited):
    client = limited("North", "South")
    job = done(job_of(client.get(TABLES)))
    assert fetch(client, job).status_code == 200
    assert_gone(limited("South"), job)


def test_it_goes_when_a_patient_leaves_the_accounts_centres(her, limited, data_manager):
    client = limited("North")
    job, unlimited = done(job_of(client.get(TABLES))), done(export(data_manager))
    correct_her(her, centre="South")
    assert fetch(client, job).status_code == 410
    assert fetch(data_manager, unlimited).status_code == 200


def test_a_correction_a_merge_and_withdrawn_consent_leave_it_as_it_was_made(her, data_manager):
    job = done(export(data_manager))
    made = fetch(data_manager, job).getvalue()
    correct_her(her, surgeon="Ames")
    consent.record_consent(actor=ACTOR, patient=her, purpose=Purpose.CARE, given=False)
    merge_patients(actor=ACTOR, duplicate=her, into=register("KEPT"), reason="The same woman")
    keeping.sweep()
    assert fetch(data_manager, job).getvalue() == made


@pytest.mark.parametrize("what", ["patient", "variable", "import"])
def test_erasing_removes_every_file_and_stops_every_job(her, data_manager, committing, what):
    site = variable("Site", categories=["Upper", "Lower"])
    run = load(text("patient_id,lbc,patient_site", "P2,1,Upper"))
    ready, waiting = done(export(data_manager)), export(data_manager, search(data_manager, PART))
    with committing():
        if what == "patient":
            erase_patient(actor=ACTOR, patient=her)
        elif what == "variable":
            delete_variable(actor=ACTOR, variable=site, erasing=True)
        else:
            undoing.undo_import(actor=ACTOR, run=run)
    assert not files()
    assert not Download.objects.exists()
    assert fetch(data_manager, ready).status_code == 410
    assert "Some data was erased" in data_manager.get(done(waiting).get_absolute_url()).text


def test_erasure_reaches_a_file_that_is_being_written(her, data_manager, committing, monkeypatch):
    left = []

    def erase():
        with committing():
            erase_patient(actor=ACTOR, patient=Patient.objects.get())
        left.append(files())

    while_writing(monkeypatch, erase)
    job = done(export(data_manager))
    assert (job.state, left) == ("cancelled", [[]])
    assert_gone(data_manager, job)


def test_a_sweep_spares_a_file_that_is_being_written(her, data_manager, monkeypatch):
    while_writing(monkeypatch, keeping.sweep)
    assert HER.encode() in fetch(data_manager, done(export(data_manager))).getvalue()


@pytest.mark.parametrize("state", ["queued", "cancelled", "failed"])
def test_a_sweep_removes_what_a_killed_worker_had_written(her, data_manager, state):
    attempts.claim(export(data_manager).pk)
    folder().mkdir()
    Download.objects.get().path.write_text(HER)
    Job.objects.update(state=state)
    keeping.sweep()
    assert not files()
    assert Download.objects.exists() == (state == "queued")


def test_a_disk_that_fills_is_named_and_keeps_no_part_of_the_file(her, data_manager, monkeypatch):
    def fill():
        raise OSError(errno.ENOSPC, "No space left on device")

    while_writing(monkeypatch, fill)
    assert "disk is full" in done(export(data_manager)).message
    assert not files()


def test_a_file_leaves_the_last_room_to_the_database(her, data_manager, monkeypatch):
    monkeypatch.setattr(disk, "free_bytes", lambda: 50_000_000)
    assert "disk is nearly full" in done(export(data_manager)).message


def test_a_panels_file_is_kept_from_one_who_has_begun_to_rate(her):
    visit = panels.visit("P2")
    panel = panels.panel(visit)
    client = panels.seated(panel, role="data_manager")
    panels.rate(panel, visit, "EGFP")
    panels.close(panel)
    job = done(job_of(client.get(panels.url("export_panel", panel, "cases.csv"))))
    assert "Your files" in client.get("/").text
    assert fetch(client, job).status_code == 200
    panels.open_next(panel)
    assert fetch(client, job).status_code == 410
    assert "Your files" not in client.get("/").text


def test_a_queues_file_is_kept_from_one_who_has_more_to_read(her):
    queue = studies.queue(studies.visit("P2"))
    client = studies.seated(queue, role="data_manager")
    studies.read_all(client.observer)
    job = done(job_of(client.get(panels.url("export_agreement", queue, "readings.csv"))))
    assert fetch(client, job).status_code == 200
    studies.add(queue, studies.visit("P3"))
    assert fetch(client, job).status_code == 410


def test_the_trails_file_keeps_its_patient_and_its_filter(her, administrator):
    assess("OTHER")
    address = f"{her.get_absolute_url()}trail/?action=assessment.recorded"
    content = fetch(administrator, done(job_of(administrator.post(address)))).getvalue()
    _, row = content.decode().splitlines()
    assert f"assessment.recorded,{HER}" in row
