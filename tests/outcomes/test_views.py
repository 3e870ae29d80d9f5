import csv
import hashlib
import io
import json
import re
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit.models import Event
from bcct_app.outcomes.forms import ComparisonForm, OverviewForm
from bcct_app.outcomes.report.groups import Figure
from bcct_app.reports.blocks import Table
from tests.outcomes.cases import operate, pdf_text, report, seen, term

pytestmark = pytest.mark.django_db

PAGES = ("/outcomes/", "/outcomes/compare/")


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def listed(client, url):
    return [str(row[0]) for row in client.get(url).context["table"].rows]


@pytest.mark.parametrize("form_class", [OverviewForm, ComparisonForm])
def test_every_figure_is_found_again_by_its_key_with_the_same_patients(trial, form_class):
    choices = {"grades": "predicted", "end": 40}
    blocks = (block for part in report(form_class, **choices).sections() for block in part.blocks)
    cells = (
        cell for each in blocks if isinstance(each, Table) for row in each.rows for cell in row
    )
    figures, again = (
        [each for each in cells if isinstance(each, Figure)],
        report(form_class, **choices),
    )
    assert len(figures) > 30
    for figure in figures:
        patients = [each.patient.pk for each in again.behind(figure.group.key).results]
        assert patients == [each.patient.pk for each in figure.group.results]
        assert len(set(patients)) == len(patients)
        assert not figure.text.isdigit() or int(figure.text) == len(patients)


def test_a_figures_link_keeps_the_choices_and_leads_to_its_patients(trial, data_manager):
    page = data_manager.get("/outcomes/", {"end": 23, "by": "arm"}).text
    (link,) = re.findall(rf'href="([^"]+figure=arm\.{term("Boost")}\.good)"', page)
    link = link.replace("&amp;", "&")
    assert listed(data_manager, link) == ["B2", "B3"]
    export = data_manager.get(data_manager.get(link).context["export"])
    assert [row["patient_id"] for row in rows_of(export.getvalue())] == ["B2", "B3"]
    assert Event.objects.get(action="outcomes.exported").detail.after == {"patients": 2}
    assert listed(data_manager, "/outcomes/patients/?figure=change.both.worse") == ["B1", "B2"]
    assert "Nobody is in that figure" in data_manager.get("/outcomes/patients/?figure=x.y").text


def test_a_clinician_downloads_the_figures_but_no_patients_rows(trial, clinician):
    text = pdf_text(clinician.get("/outcomes/report.pdf?section=arm&grades=predicted").getvalue())
    assert all(part in text for part in ("By trial arm", "case mix", "Sensitivity", "counts once"))
    assert not any(part in text for part in ("By surgeon", "B1", "ynthetic"))
    tables = clinician.get("/outcomes/tables.csv").getvalue().decode("utf-8-sig")
    assert "Trial arm,Patients,Missing,Graded" in tables
    assert "Boost,5,1,4,0,2,1,1" in tables
    assert Event.objects.filter(action="outcomes.downloaded").count() == 2
    for url in ("/outcomes/patients.csv?figure=all", "/outcomes/compare/report.zip"):
        assert clinician.get(url).status_code == 403


@pytest.mark.parametrize("address", PAGES)
def test_the_downloads_stand_apart_from_the_choices_and_say_what_they_hold(
    trial, data_manager, address
):
    page = data_manager.get(address, {"grades": "predicted", "start": 36}).text
    choices, figures = page.partition('id="question"')[2].split("</form>", 1)
    assert "href" not in choices
    assert "this view (predicted grades, visits 36 months or more after surgery)" in figures
    assert f'href="{address}report.pdf?grades=predicted' in figures


def test_the_comparison_downloads_with_the_rows_and_model_that_reproduce_it(trial, data_manager):
    content = data_manager.get("/outcomes/compare/report.zip?start=12&end=23").getvalue()
    bundle = zipfile.ZipFile(io.BytesIO(content))
    files = {name.partition("-")[0]: bundle.read(name) for name in bundle.namelist()}
    rows, model = rows_of(files["patients"]), json.loads(files["model"])
    text = pdf_text(files["report"])
    assert [row["counted_grade"] or row["why_missing"] for row in rows] == [
        *("excellent", "good", "good", "fair", "mastectomy"),
        *("excellent", "excellent", "good", "no_grade"),
    ]
    weights = [*zip(model["features"], model["rule"]["weights"], strict=True)]
    scores = [sum(w * float(row[each["name"]]) for each, w in weights) for row in rows[:4]]
    assert scores == pytest.approx([float(row["score"]) for row in rows[:4]])
    assert float(re.search(r"(\S+) \(SD", text)[1]) == pytest.approx(sum(scores) / 4, abs=0.0051)
    assert "3 of 4 (75%)" in text
    assert hashlib.sha256(files["patients"]).hexdigest() in text
    assert Event.objects.get(action="outcomes.exported").detail.after == {"patients": 9}


def test_the_demonstrations_downloads_say_that_they_are_synthetic(trial, data_manager, settings):
    settings.DEMO = True
    pdf, tables, rows = (
        data_manager.get(f"/outcomes/{name}?section=all&figure=all")
        for name in ("report.pdf", "tables.csv", "patients.csv")
    )
    assert all("synthetic-" in each["Content-Disposition"] for each in (pdf, tables, rows))
    assert "SYNTHETIC DATA" in pdf_text(pdf.getvalue())
    assert b"Synthetic data" in tables.getvalue()
    assert {row["synthetic_data"] for row in rows_of(rows.getvalue())} == {"yes"}


def test_users_text_stays_text_and_the_longest_name_fits_a_pdf(data_manager):
    text = '=<i x="1">{0}'
    seen(text, 14, "good", arm=text, visit=text)
    seen("B", 14, "good", arm="😀" * 100)
    for url in (*PAGES, "/outcomes/patients/?figure=all"):
        page = data_manager.get(url).text
        assert "&lt;i x=" in page
        assert "<i x=" not in page
    for page in PAGES:
        assert "[U+1F600]" in pdf_text(data_manager.get(f"{page}report.pdf").getvalue())
        assert b"\n\"'=<i x" in data_manager.get(f"{page}tables.csv").getvalue()
    rows = rows_of(data_manager.get("/outcomes/patients.csv?figure=all").getvalue())
    assert rows[0]["patient_id"] == rows[0]["arm"] == f"'{text}"


def test_a_wrong_choice_is_named_and_shows_no_figure(trial, clinician):
    for url, message in {
        "/outcomes/?start=24&end=12": "ends before it starts",
        "/outcomes/?start=1.5": "whole number of months",
        "/outcomes/?model=gone": "no longer exists",
        "/outcomes/?before=12m&after=12m": "two different visits",
        f"/outcomes/compare/?second={term('Boost')}": "two different arms",
    }.items():
        response = clinician.get(url)
        assert message in response.text
        assert not response.context["sections"]
    assert clinician.get("/outcomes/report.pdf?model=gone").url.startswith("/outcomes/?")


def test_an_empty_installation_is_told_what_to_do(clinician):
    assert "no patients yet" in clinician.get("/outcomes/").text
    assert "needs two trial arms" in clinician.get("/outcomes/compare/").text


def test_more_patients_and_groups_make_no_more_queries(trial, clinician):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for url in (*PAGES, "/outcomes/patients/"):
                assert (
                    clinician.get(url, {"grades": "predicted", "figure": "all"}).status_code == 200
                )
        return len(made)

    queries()
    before = queries()
    for number in range(5):
        seen(f"N{number}", 14, "good", surgeon=f"Dr {number}", arm="Boost")
        operate(f"N{number}", "revision", 20)
    queries()  # The trail numbers new patients when they are first listed.
    assert queries() == before
