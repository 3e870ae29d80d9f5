"""What each release stored has to open, whole, in this one."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from bcct_app.grading import portable
from bcct_app.grading.rule import Rule
from tests.factories import ACTOR
from tests.releases.freeze import RELEASES, rows_in, thaw

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)

OPEN_EVERYTHING = """
import json
from django.test.utils import setup_test_environment
from django.urls import reverse
from tests.accounts.people import is_signed_in, sign_in, totp
from tests.releases.answers import answers

facts = json.loads({facts!r})
setup_test_environment()
if "answers" in facts:  # First, since opening pages adds to the trail.
    now = answers()
    for question, answer in facts["answers"].items():
        assert now[question] == answer, (question, now[question])
assert not is_signed_in(sign_in("careful"))
assert is_signed_in(sign_in("careful", code=totp(facts["authenticator"])))
browser = sign_in("admin")
pages = [
    row.get_absolute_url()
    for model in (Patient, Assessment, Import, Panel, Run, Job)
    for row in model.objects.all()
]
pages += [reverse("model", args=[row.name]) for row in ModelVersion.objects.all()]
pages += [reverse("photograph", args=[row.public_id]) for row in Photograph.objects.all()]
pages += [reverse("panel_report", args=[row.public_id]) for row in Panel.objects.all()]
pages += [row.get_absolute_url() for row in Queue.objects.all()]
for page in pages:
    response = browser.get(page, follow=True)
    assert response.status_code == 200 and response.wsgi_request.user.is_authenticated, page

if {release!r} == "1.0.0":  # Its grades stay until someone chooses the newer built-in models.
    assert not ActiveModel.objects.filter(version__name__startswith="two-cohort").exists()
    assert "See what they would change" in browser.get(reverse("models")).text
assert "not validated" not in ModelVersion.objects.get(name="published-rule").caveat

key = dict(Authorization="Bearer " + facts["key"])
print(browser.post("/api/v1/score/", facts["case"], "application/json", headers=key).text)
"""


def assert_same_export(installation, release):
    """A later release may add columns, but has to keep these."""
    for name, options in ("export.csv", []), ("coded.csv", ["--coded"]):
        then = list(csv.DictReader(io.StringIO((release / name).read_text())))
        now = csv.DictReader(io.StringIO(installation.run("export_assessments", *options).stdout))
        patients = {row["patient_id"] for row in then}
        # A patient who was left out then, having no assessment, now has a row with no visit.
        kept = [row for row in now if row["patient_id"] in patients or row["standing"]]
        for old, new in zip(then, kept, strict=True):
            if months := old.pop("follow_up_months", ""):  # They run to the day of the export.
                assert int(new["follow_up_months"]) >= int(months)
            assert {column: new[column] for column in old} == old


def assert_everything_opens(installation, release):
    facts = (release / "facts.json").read_text()
    code = OPEN_EVERYTHING.format(facts=facts, release=release.name)
    graded = json.loads(installation.python(code))
    assert graded["predicted_grade"] == json.loads(facts)["grade"]
    assert graded["score"] == pytest.approx(json.loads(facts)["score"], abs=1e-9)


def row_counts(installation):
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {t: database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for (t,) in tables}


def test_its_data_folder_upgrades(installation, release):
    thaw(release, installation)
    before = row_counts(installation)
    installation.run("migrate", "--skip-checks")
    after = row_counts(installation)
    assert not [table for table, rows in before.items() if after.get(table, 0) < rows]
    assert_same_export(installation, release)
    assert_everything_opens(installation, release)


def test_its_backup_restores_into_postgresql(installation, postgresql_url, release):
    installation.environment["DATABASE_URL"] = postgresql_url
    if (encrypted := release / "backup.zip.age").exists():
        installation.run("restore", encrypted, "--identity", release / "backup-key.txt")
    else:
        installation.run("restore", release / "backup.zip")
    with psycopg.connect(postgresql_url) as database:
        for table, rows in rows_in(release / "backup.zip").items():
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] >= rows, table
    assert_same_export(installation, release)
    assert_everything_opens(installation, release)


@pytest.mark.django_db
def test_its_exported_model_imports_and_grades_as_it_did(release):
    facts = json.loads((release / "facts.json").read_text())
    rule = portable.import_model(actor=ACTOR, content=(release / "model.json").read_bytes()).rule
    assert rule.score(facts["case"]) == pytest.approx(facts["score"], abs=1e-9)
    assert rule.grade(facts["score"]) == facts["grade"]


def test_each_kind_of_its_model_files_is_read_and_grades_as_it_did(release):
    graded = json.loads((release / "facts.json").read_text()).get("models", {})
    for file in [release / "model.json", *release.glob("models/*.json")]:
        definition = portable.parse_model(file.read_bytes())
        if then := graded.pop(file.stem, None):
            rule = Rule.from_definition(definition)
            assert rule.score(then["case"]) == pytest.approx(then["score"], abs=1e-9)
            assert rule.grade(then["score"]) == then["grade"]
    assert not graded
