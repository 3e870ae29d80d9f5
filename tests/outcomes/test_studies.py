"""Study and centre as filters and groups, here and in the list, the export and training."""

import csv
import io

import pytest

from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.outcomes.forms import ComparisonForm
from bcct_app.patients.fields import NO_STUDY
from bcct_app.patients.models import Patient
from bcct_app.training.forms import SelectionForm
from bcct_app.training.plan import Plan
from bcct_app.training.report import wording
from tests.outcomes.cases import counted, prose, report, seen, table, term

pytestmark = pytest.mark.django_db


@pytest.fixture
def studies():
    """Two synthetic trials that both have a Control, and one patient in neither."""
    values = {"scar": 1, "colour": 1, "bcct_core_grade": "good"}
    seen("F1", 24, "good", study="Fast", arm="Control", centre="North", **values)
    seen("F2", 24, "fair", study="Fast", arm="Boost", centre="South", **values)
    seen("S1", 24, "poor", study="Slow", arm="Control", centre="North", **values)
    seen("U", 24, "good", centre="North", **values)


def text_of(response):
    return b"".join(response.streaming_content).decode("utf-8-sig")


def test_outcomes_are_filtered_and_grouped(studies):
    assert counted(study=term("Fast")).keys() == {"F1", "F2"}
    assert counted(study=term("Fast"), centre=term("North")).keys() == {"F1"}
    assert counted(study=NO_STUDY).keys() == {"U"}
    assert "not in any study" in prose(report(study=NO_STUDY), "cautions")
    sizes = {name: cells[0] for name, cells in table(report(), "study", "Grades").items()}
    assert sizes == {"Fast": "2", "Slow": "1", "(not in any study)": "1"}
    assert table(report(), "centre", "Grades")["North"][0] == "3"


def test_arms_come_first_and_pooling_studies_is_told(studies):
    pooled = report(ComparisonForm)
    assert (pooled.first.name, pooled.second.name) == ("Boost", "Control")
    assert "different studies: 2 in Fast and 1 in Slow" in prose(pooled, "cautions")
    within = report(ComparisonForm, study=term("Fast"))
    assert table(within, "flow", "Patients")["Enrolled"] == ["1", "1"]
    assert "different studies" not in prose(within, "cautions")


def test_the_units_table_of_arms_says_when_it_pools_studies(studies):
    assert "different studies: 2 in Fast and 1 in Slow." in prose(report(), "arm")
    assert "different studies" not in prose(report(study=term("Fast")), "arm")


def test_the_rows_have_them_after_the_released_columns(studies, data_manager):
    content = text_of(data_manager.get("/outcomes/patients.csv?figure=all"))
    header, first, *_ = csv.reader(io.StringIO(content))
    assert header[:5] == ["patient_id", "surgeon", "technique", "arm", "surgery_date"]
    assert header[-3:] == ["synthetic_data", "study", "centre"]
    assert first[-3:] == ["no", "Fast", "North"]


def test_the_bcct_core_page_and_its_files_are_filtered(studies, data_manager):
    query = {"study": term("Fast")}
    assert "2 patients" in data_manager.get("/outcomes/bcct-core/", query).text
    figures = text_of(data_manager.get("/outcomes/bcct-core/tables.csv", query))
    assert "Study: Fast only." in figures
    assert "2 patients" in figures
    assert data_manager.get("/outcomes/bcct-core/tables.csv", {"study": "gone"}).status_code == 302


def test_the_list_and_its_export_are_filtered(studies, data_manager):
    def found(**query):
        return {her.identifier for her, _ in data_manager.get("/patients/", query).context["rows"]}

    assert found(study=NO_STUDY) == {"U"}
    assert found(study=term("Fast"), centre=term("South")) == {"F2"}
    assert found(study=term("North")) == set()
    assert "the 1 patient that" in data_manager.get("/export/", {"study": NO_STUDY}).text
    her = Patient.objects.get(identifier="F2")
    assert "<dt>Centre</dt><dd>South</dd>" in data_manager.get(her.get_absolute_url()).text


def test_training_is_filtered_and_says_so(studies):
    def patients(**chosen):
        form = SelectionForm({"sources": ["import"], **chosen})
        assert form.is_valid(), form.errors
        return Inclusion.take(form.selection, ["lbc"]).patients, wording.selection(form.selection)

    count, words = patients(study=NO_STUDY)
    assert (count, words.endswith("; not in any study.")) == (1, True)
    count, words = patients(study="Fast", centre="North")
    assert (count, words.endswith("; study Fast; centre North.")) == (1, True)
    assert patients(centre="North")[0] == 3


def test_a_selection_stored_before_there_were_studies_takes_everyone():
    stored = Plan(["lbc"]).as_json()
    del stored["selection"]["study"], stored["selection"]["centre"]
    assert Plan.from_json(stored).selection == Selection()


@pytest.mark.parametrize("address", ["/outcomes/", "/patients/", "/admin/models/train/"])
def test_a_unit_with_no_study_or_centre_sees_neither(data_manager, address):
    seen("U", 24, "good")
    page = data_manager.get(address).text
    assert 'name="arm"' in page
    assert not any(each in page for each in ('name="study"', 'name="centre"', "By study"))
