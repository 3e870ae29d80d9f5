import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from bcct_app.panels import exporting
from bcct_app.panels.change_sheets import ChangeSheet
from bcct_app.panels.importing import import_ratings
from bcct_app.panels.models import Rating
from bcct_app.panels.sheets import Sheet
from bcct_app.spreadsheets import recognise_header
from tests.factories import ACTOR
from tests.panels import test_importing as harris
from tests.panels.factories import change_panel, close, compare, pair, panel, url, visit

pytestmark = pytest.mark.django_db


@pytest.fixture
def trial():
    pair("P1")
    return change_panel(seats=0, opened=False)


def load(panel, content, **answers):
    sheet = ChangeSheet.from_file(content.encode(), answers=answers)
    return import_ratings(actor=ACTOR, panel=panel, sheet=sheet)


def stored(panel):
    ratings = Rating.objects.filter(round__panel=panel)
    return set(ratings.values_list("case__visit__label", "rater__name", "change", "grade"))


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        ("patient_id,visit,rater,change\nP1,year 2,Ana,None\nP1,year 2,Ben,marked\n", {}),
        ("patient_id,rater,grade\nP1,Ana,No change\nP1,Ben,Marked change\n", {}),
        ("patient_id,Ana,Ben\nP1,none,marked\n", {}),
        ("patient_id,Ana change,Change (Ben)\nP1,0,2\n", {"change_coding": "0"}),
        ("patient_id,rater,change\nP1,Ana,1\nP1,Ben,3\n", {"change_coding": "1"}),
    ],
)
def test_either_layout_is_read_in_words_or_numbers(trial, content, answers):
    load(trial, content, **answers)
    assert stored(trial) == {("year 2", "Ana", "none", ""), ("year 2", "Ben", "marked", "")}
    assert trial.cases.get().baseline.label == "baseline"


@pytest.mark.parametrize(
    ("content", "answers", "cause"),
    [
        ("patient_id,Ana\nP1,1\n", {}, "Which number is no change"),
        ("patient_id,Ana\nP1,3\n", {"change_coding": "0"}, "Give none, mild"),
        ("patient_id,rater,change\nP1,Ana,moderate\n", {}, "Give none, mild"),
        ("patient_id,visit,Ana\nP1,baseline,mild\n", {}, "not later than her baseline"),
        ("patient_id,Ana\nP2,mild\n", {}, "no visit with the baseline's label"),
        ("patient_id,rater,grade\nP1,Ana,good\n", {}, "holds Harris grades"),
        ("patient_id,rater,grade,scar\nP1,Ana,1,2\n", {"change_coding": "1"}, "holds Harris"),
        ("patient_id,Ana,Ben\nP1,good,F\n", {}, "holds Harris grades"),
        ("patient_id,Ana,Ana scar\nP1,1,2\n", {"change_coding": "1"}, "holds Harris grades"),
    ],
)
def test_what_is_unclear_or_is_harris_grades_is_refused(trial, content, answers, cause):
    visit("P2", visit="year 2")
    with pytest.raises(ValidationError, match=cause):
        load(trial, content, **answers)
    assert not trial.cases.exists()


@pytest.mark.parametrize(
    "content",
    [
        "patient_id,rater,change\nP1,Ana,1\n",
        "patient_id,rater,grade\nP1,Ana,mild\n",
        "patient_id,Ana,Ben\nP1,none,marked\n",
        "patient_id,Ana change\nP1,1\n",
        "patient_id,Change (Ana)\nP1,1\n",
    ],
)
def test_a_harris_panel_refuses_ratings_of_change(content):
    delphi = panel(visit("P1"), seats=0)
    refusal = harris.refusal(delphi, content, grade_coding="1=excellent")
    assert "holds ratings of change" in refusal


def test_a_harris_file_may_have_other_columns_that_say_mild():
    harris.load(panel(visit("P1"), seats=0), "patient_id,Fibrosis,Ana\nP1,mild,good\n")
    assert harris.ratings() == {("P1", "Ana", "good", "", "")}


def test_a_file_that_was_read_as_grades_cannot_be_stored_as_change(trial):
    with pytest.raises(ValidationError, match="another kind of panel"):
        import_ratings(actor=ACTOR, panel=trial, sheet=Sheet.from_file(b"patient_id,A\nP1,good\n"))


def test_its_own_exports_go_into_another_change_panel_and_nowhere_else(data_manager):
    _, later = pair()
    first = change_panel(later)
    compare(first, later, "01?")
    close(first)
    content = exporting.export(actor=ACTOR, panel=first, name="ratings.csv")

    def send(made, **more):
        file = SimpleUploadedFile("ratings.csv", content)
        return data_manager.post(url("import_ratings", made), {"file": file, **more})

    assert "holds ratings of change" in send(panel(seats=0, opened=False)).text
    second = change_panel(seats=0, opened=False)
    preview = send(second).context
    send(second, digest=preview["digest"], store=preview["checked"])
    assert stored(second) == stored(first) != set()

    cases = exporting.export(actor=ACTOR, panel=first, name="cases.csv")
    headers = cases.decode("utf-8-sig").splitlines()[0].split(",")
    read = {recognise_header(header) for header in headers}
    assert read <= {"", "patient_id", "assessed_on", "visit", "study", "centre", "arm"}
