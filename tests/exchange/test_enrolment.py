"""Study and centre in files."""

import io
from functools import partial

import openpyxl
import pytest
from django.urls import reverse

from bcct_app.exchange import exporting, mappings
from bcct_app.exchange.models import Import
from bcct_app.patients.actions.variables import edit_variable
from bcct_app.patients.models import Assessment, Patient, Term, Variable
from bcct_app.spreadsheets import Options, survey
from tests.exchange import exports
from tests.exchange.files import load, reading, stored, text, values
from tests.factories import ACTOR, assess, register
from tests.releases.freeze import RELEASES

pytestmark = pytest.mark.django_db


def enrolled():
    return list(Patient.objects.order_by("identifier").values_list("study__name", "centre__name"))


def own_centre():
    """As defined before the field was built in."""
    return Variable.objects.create(name="patient_centre", label="Centre", categories=["Old", "New"])


@pytest.mark.parametrize(
    ("header", "name"),
    [("study", "study"), ("Trial", "study"), ("Center", "centre"), ("Trial site", "centre")],
)
def test_usual_headers_are_read(header, name):
    (row,) = values(text(f"id,lbc,{header}", "P1,1.5,North"))
    assert row[name] == "North"


@pytest.mark.parametrize("header", ["Site", "Hospital"])
def test_a_header_that_may_mean_something_else_is_ignored(header):
    assert values(text(f"id,lbc,{header}", "P1,1.5,Upper")) == [{"patient_id": "P1", "lbc": 1.5}]


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (["id,lbc,Study", "A,1,S-01", "B,2,S-02", "C,3,S-03"], "a number for each patient"),
        (["id,visit,lbc,Centre", "A,one,1,North", "A,two,2,South"], "differs between"),
        (["id,lbc,Study", f"A,1,{'long ' * 40}"], "cannot be a name"),
        (["id,lbc,Centre,Center", "A,1,North,2"], "Another column"),
        (["id,lbc,Centre", "A,1,#REF!"], "cannot be a name"),
        (["id,lbc,Centre", "A,1,North", "B,1,ditto"], "cannot be a name"),
        (["id,lbc,Trial", "A,1,Yes", "B,1,no"], "yes or no"),
        (["id,lbc,study", "A,1,0", "B,1,1"], "yes or no"),
        (
            ["id,visit,lbc,length_unit,score_scale,centre", "A,one,1,cm,0-3,N", "A,two,2,cm,0-3,S"],
            "differs between",
        ),
    ],
)
def test_a_column_that_would_spoil_a_file_is_left_out_with_a_warning(run, lines, why):
    output = run(lines)
    assert why in output.out + output.err
    assert Assessment.objects.count() == len(lines) - 1
    assert not Term.objects.filter(kind__in=["study", "centre"])


def test_numbered_centres_and_other_capitals_raise_no_doubt(run):
    rows = ["A,one,1,Fast 2,01", "A,two,1,FAST 2,", "B,one,2,Fast 2,02", "C,one,3,,03"]
    output = run(["id,visit,lbc,Study,Centre", *rows])
    assert enrolled() == [("Fast 2", "01"), ("Fast 2", "02"), (None, "03")]
    assert "New in the list of studies" in output.out + output.err


def test_a_chosen_column_is_read_and_its_rows_have_to_agree():
    content = text("id,visit,lbc,Centre", "A,one,1,North", "A,two,2,South")
    assert reading(content, {"Centre": "centre"}).remarks.bad_rows == {2, 3}


def test_a_column_that_was_ignored_last_time_stays_so_until_it_is_chosen():
    def second_column(**chosen):
        content, last = (
            text("id,Centre,lbc,Extra", "A,North,1,2"),
            Options(columns={"#2": "ignore"}),
        )
        return survey(content, Options(columns=chosen), lambda _: last).columns[1].name

    assert second_column(Extra="bra") == ""
    assert second_column(Centre="centre") == "centre"


def test_a_column_that_nobody_chose_is_not_remembered_as_chosen():
    content = text("id,visit,lbc,Centre", "A,year 1,1,North")
    mappings.remember(survey(content, Options()), Import.objects.create(created_by="key:pacs"))
    later = text("id,visit,lbc,Centre", "B,year 1,1,North", "B,year 3,1,South")
    assert survey(later, Options(), partial(mappings.recall, ACTOR)).columns[3].name == ""


def test_a_heading_in_the_column_of_centres_is_passed_over(run):
    run(["id,lbc,Centre", ",,North", "A,1,North"])
    assert enrolled() == [(None, "North")]


@pytest.mark.parametrize("identifier", ["A", '="A"'])
def test_a_file_that_was_imported_without_them_is_unchanged_until_they_are_chosen(run, identifier):
    run(["id,lbc", "A,1"])
    lines = ["id,lbc,Study,centre", f"{identifier},1,Fast,North"]
    assert "0 new, 1 unchanged, 0 changed" in run(lines).out
    run(lines, "--column", "Study=study", "--column", "centre=centre", "--update")
    assert enrolled() == [("Fast", "North")]


@pytest.mark.parametrize("header", ["Centre", "centre"])
def test_a_later_visit_elsewhere_is_stored_and_does_not_move_her(run, header):
    run([f"id,visit,lbc,{header}", "A,year 1,1,North"])
    later = [f"id,visit,lbc,{header}", "A,year 3,1.5,South"]
    assert "would change the record" in run(later, "--update").err
    assert (Assessment.objects.count(), enrolled()) == (2, [(None, "North")])
    run(later, "--update", "--column", f"{header}=centre")
    assert enrolled() == [(None, "South")]
    run(["id,Centre", "A,West"], "--update")
    assert enrolled() == [(None, "West")]


def test_a_title_that_names_the_study_and_the_centre_is_not_the_header():
    content = text("Study,Fast,Centre,North", "id,lbc,,", "A,1,,")
    assert values(content) == [{"patient_id": "A", "lbc": 1}]


def test_an_own_variable_keeps_its_header_and_can_be_edited():
    variable = own_centre()
    load(text("id,lbc,Centre", "A,1,Old"))
    load(text("id,lbc,centre,patient_centre", "B,1,North,New"))
    found = [(row.get("centre"), row["patient_centre"]) for row in stored()]
    assert found == [(None, "Old"), ("North", "New")]
    edited = edit_variable(
        actor=ACTOR, variable=variable, label="Centre", categories=["New", "Old"]
    )
    assert edited.categories == ["New", "Old"]


def test_an_own_centre_is_told_apart_on_her_form_and_can_be_moved(run, clinician):
    own_centre()
    her = assess(patient_centre="Old").visit.patient
    assert (
        "Centre (own variable)" in clinician.get(reverse("edit_patient", args=[her.public_id])).text
    )
    choices = ["--column", "centre=ignore", "--column", "patient_centre=centre", "--update"]
    run(exports.content("csv"), *choices)
    assert enrolled() == [(None, "Old")]


@pytest.mark.parametrize("format", exporting.FORMATS)
def test_an_export_brings_back_study_centre_and_an_own_centre(format):
    own_centre()
    for number in range(3):
        assess(f"P{number}", study=f"Trial {number}", centre="North", patient_centre="Old")
    content = exports.content(format)
    found = [(row["study"], row["centre"], row["patient_centre"]) for row in values(content)]
    assert found == [(f"Trial {number}", "North", "Old") for number in range(3)]


@pytest.mark.parametrize(("file", "coded"), [("export.csv", False), ("coded.csv", True)])
def test_released_columns_keep_their_places(file, coded):
    released = (RELEASES[0] / file).read_text().splitlines()[0].split(",")
    assert list(exports.table(coded=coded).headers[: len(released)]) == released


def test_the_template_ends_with_them():
    exporting.write_template(file := io.BytesIO())
    headers = next(openpyxl.load_workbook(file).active.values)
    assert headers[-3:] == ("score_scale", "study", "centre")


def test_a_coded_export_names_the_study_and_codes_the_centre():
    for name, centre in (("A", "North"), ("B", "North"), ("C", "South")):
        register(name, study="Fast", centre=centre)
    rows = exports.rows(coded=True)
    assert {row["study"] for row in rows} == {"Fast"}
    assert len({row["centre"] for row in rows} - {"North", "South"}) == 2
    origins = {column.name: column.origin for column in exports.table(coded=True).columns}
    assert origins["centre"] == origins["surgeon"] != ""
