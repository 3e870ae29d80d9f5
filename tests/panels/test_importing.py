import io

import openpyxl
import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from bcct_app.audit import trail
from bcct_app.panels import exporting, sheets
from bcct_app.panels.importing import import_ratings
from bcct_app.panels.models import Panel, Rating
from bcct_app.panels.report import Report
from bcct_app.panels.sheets import Sheet
from bcct_app.patients.models import Patient
from tests.factories import ACTOR, DAY, assess
from tests.panels.factories import close, open_next, panel, rate, url, visit

pytestmark = pytest.mark.django_db

LONG = """patient_id,rater,grade,scar,colour
007,Inês,good,excellent,good
007,Ben,fair,cannot assess,
P2,Inês,poor,,
"""
EXPECTED = {
    ("007", "Inês", "good", "excellent", "good"),
    ("007", "Ben", "fair", "cannot_assess", ""),
    ("P2", "Inês", "poor", "", ""),
}


@pytest.fixture
def draft():
    assess("007")
    assess("P2")
    return panel(seats=0, opened=False, fewest_ratings=2)


def load(panel, content, dry_run=False, **answers):
    content = content.encode() if isinstance(content, str) else content
    sheet = Sheet.from_file(content, answers=answers)
    return import_ratings(actor=ACTOR, panel=panel, sheet=sheet, dry_run=dry_run)


def refusal(panel, content, **answers):
    with pytest.raises(ValidationError) as refused:
        load(panel, content, **answers)
    return "\n".join(refused.value.messages)


def ratings(*more, **filters):
    names = ("case__visit__patient__identifier", "rater__name", "grade", "scar", "colour", *more)
    return set(Rating.objects.filter(**filters).values_list(*names))


def workbook(**tables):
    book = openpyxl.Workbook(write_only=True)
    for name, text in tables.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        LONG,
        LONG.replace(",", ";")
        .replace("patient_id;rater;grade", "Study ID;Observer;Overall")
        .encode("cp1252"),
        workbook(Ratings=f"Spring panel\n{LONG}"),
        "Patient,Inês,Inês scar,Colour (Inês),Ben_overall,Ben_scar,Consensus,Age,LBC\n"
        "007,G,E,2 - Good,Fair,Can't assess,good,61,2\n"
        "P2,P,,n/a,-,,poor,48,3\n",
    ],
    ids=["long", "european", "workbook", "wide"],
)
def test_either_layout_gives_the_same_ratings(draft, content):
    summary = load(draft, content)
    assert ratings() == EXPECTED
    assert (summary.new_cases, summary.new_raters, summary.ratings) == (2, ["Inês", "Ben"], {1: 3})
    assert draft.open_round.number == 1


@pytest.mark.parametrize(
    "headers",
    [
        "{0} overall result,{0} scar visibility,{0} colour difference",
        "{0} grade,{0} scar grade,{0} skin color score",
        "Overall result ({0}),Scar visibility ({0}),Colour change - {0}",
        "{0},{0}Scars,{0}Colour",
        "Grade{0},Scar{0},Colour{0}",
    ],
)
@pytest.mark.parametrize("name", ["Oscar", "7"])
def test_a_raters_scar_or_colour_is_never_taken_for_another_raters_grade(draft, headers, name):
    others = "Model,BCCT.core,Agreed grade"
    load(draft, f"patient_id,{headers.format(name)},{others}\n007,good,fair,poor,E,E,E\n")
    assert ratings() == {("007", name, "good", "fair", "poor")}


def test_a_dry_run_stores_nothing(draft):
    assert load(draft, LONG, dry_run=True).ratings == {1: 3}
    assert (Panel.objects.get().state, draft.cases.count(), ratings()) == ("draft", 0, set())


def test_numbers_are_never_guessed_and_each_scale_is_asked_about(draft):
    content = "patient_id,A,A scar,B (1=excellent)\n007,4,0,4\n"
    assert "overall grades, which number" in refusal(draft, content)
    assert "scar and colour, which number" in refusal(draft, content, grade_coding="4=excellent")
    load(draft, content, grade_coding="4=excellent", score_coding="0=excellent")
    assert ratings() == {("007", "A", "excellent", "excellent", ""), ("007", "B", "poor", "", "")}


def test_a_date_that_could_be_either_is_asked_about_and_picks_the_visit(draft):
    april = assess("007", assessed_on=DAY.replace(month=4, day=3)).visit
    assess("007", assessed_on=DAY.replace(month=3, day=4))
    assert "Several of her visits fit" in refusal(draft, "patient_id,A\n007,good\n")
    content = "patient_id,date,A\n007,03/04/2024,good\n"
    assert "day or the month" in refusal(draft, content)
    load(draft, content, date_order="dmy")
    assert draft.cases.get().visit == april


def test_a_column_headed_case_may_hold_the_panels_numbers():
    assess("1")
    delphi = panel(visit("P9"), seats=0)
    assert "What does the column “Case” hold?" in refusal(delphi, "Case,A\n1,good\n")
    assert "not among the panel's cases" in refusal(delphi, "Case,A\n1,good\n", cases="patient")
    load(delphi, "Case,A\n1,good\n", cases="number")
    assert ratings() == {("P9", "A", "good", "", "")}


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (LONG + "P2,Ben,splendid,,", "Row 5, grade “splendid”: A grade must be"),
        (LONG + "P2,,good,,", "Row 5, rater: Fill this in"),
        (LONG + "P3,Ben,good,,", "Row 5, patient_id “P3”: No visit is stored"),
        (LONG + "007,BEN,good,,", "Row 3 has other answers"),
        (LONG + "P2,Ben,good,,,,fair", "Row 5: It has 7 cells"),
        ("who,rater,grade\n007,A,good", "Head it patient_id"),
        ("patient_id,grade\n007,good", "No ratings were found"),
        ("patient_id,A,a overall\n007,good,fair", "would be read as one"),
        ("patient_id,A,A round 2\n007,good,fair", "“A round 2” names a round"),
        ("patient_id,A_R1,A_R2\n007,good,fair", "“A_R1” names a round"),
        ("patient_id,A,A scar at 1 m\n007,good,fair", "would be read as a rater's name"),
        ("patient_id,round,A\n007,2,good", "Round 2 is not the next round"),
        ("patient_id,round,A\n007,first,good", "A round is a whole number"),
    ],
)
def test_a_faulty_file_is_refused_whole(draft, content, fault):
    assert fault in refusal(draft, content)
    assert (draft.cases.count(), draft.raters.count(), draft.rounds.count()) == (0, 0, 0)


def test_a_file_past_the_limit_is_refused(draft, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_RATINGS", 2)
    assert "more than 2 ratings" in refusal(draft, LONG)


def test_a_file_of_two_rounds_closes_the_first_and_its_export_imports_again(draft):
    rows = "007,1,good,good\nP2,1,good,fair\n007,2,poor,poor\nP2,2,fair,fair\n"
    summary = load(draft, f"patient_id,round,=A,B\n{rows}")
    assert (summary.ratings, summary.closed, summary.not_asked) == ({1: 4, 2: 2}, [1], 2)
    close(draft)
    assert {each.grade for each in Report(draft).cases} == {"good", "fair"}

    exported = exporting.export(actor=ACTOR, panel=draft, name="ratings.csv")
    assert b",'=A," in exported
    assert load(draft, exported).already_stored == 6
    copy = panel(seats=0, opened=False, fewest_ratings=2)
    load(copy, exported)
    assert ratings("round__number", case__panel=copy) == ratings("round__number", case__panel=draft)


def test_a_later_file_mends_an_open_round_but_not_a_closed_one(draft):
    load(draft, LONG)
    assert load(draft, "patient_id,ben\n007,poor\n").updated == 1
    assert ("007", "Ben", "poor", "cannot_assess", "") in ratings()
    assert "Round 1 is open" in refusal(draft, "patient_id,round,Ben\n007,2,good\n")
    close(draft)
    assert "No round is open" in refusal(draft, LONG)
    open_next(draft)
    assert "Round 1 is closed" in refusal(draft, "patient_id,round,Ben\n007,1,good\n")


def test_a_file_neither_replaces_nor_reveals_what_a_rater_entered():
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "G")
    same, other = (refusal(delphi, f"patient_id,simulated-1\nP1,{each}\n") for each in "GP")
    assert same == other
    assert "They have rated this case here" in same


def test_the_page_asks_then_stores_only_what_it_previewed(draft, data_manager):
    content = workbook(One="patient_id,A,Stage\n007,1,2", Two="patient_id,B\nP2,good")

    def send(content=content, **said):
        file = SimpleUploadedFile("ratings.xlsx", content)
        return data_manager.post(url("import_ratings", draft), {"file": file, **said})

    assert "This is a PDF" in send(b"%PDF-1.4").text
    first = send()
    assert "Which sheet" in first.text
    said = {"digest": first.context["digest"], "sheet": "One"}
    unticked = send(**said, grade_coding="1=excellent")
    assert "Stage" in unticked.text
    assert " checked> Stage" not in unticked.text
    assert "Import the ratings" not in unticked.text
    said["read"] = ["One:1"]
    assert "Import the ratings" not in send(**said | {"sheet": "Two"}).text
    assert "which number is Excellent" in send(**said).text
    checked = send(**said, grade_coding="1=excellent").context["checked"]
    send(**said, grade_coding="4=excellent", store=checked)
    assert not ratings()
    assert send(**said, grade_coding="1=excellent", store=checked)["HX-Redirect"]
    assert ratings() == {("007", "A", "excellent", "", "")}


def test_a_fault_that_tells_of_a_patient_is_on_her_trail(draft, data_manager):
    file = SimpleUploadedFile("ratings.csv", b"patient_id,rater,grade\n7,Ann,good\nP2,Ann,good")
    assert "007" in data_manager.post(url("import_ratings", draft), {"file": file}).text
    for identifier, mentions in (("007", 1), ("P2", 0)):
        events = trail.about([Patient.objects.get(identifier=identifier).public_id])
        assert events.filter(action="patient.mentioned").count() == mentions


def test_the_page_quotes_a_doubtful_name_and_takes_another_encoding(draft, data_manager):
    def send(rater="Wiśniewska", **said):
        content = f"patient_id,rater,grade\n007,{rater},good".encode("cp1250")
        file = SimpleUploadedFile("ratings.csv", content)
        return data_manager.post(url("import_ratings", draft), {"file": file, **said})

    assert 'name="encoding"' not in send("Ann").text
    assert 'name="encoding"' in send("Šťastná").text  # Windows-1252 cannot read it at all.
    first = send()
    assert "reads “Wiœniewska”" in first.text
    said = {"digest": first.context["digest"], "encoding": "cp1250"}
    chosen = send(**said, store=first.context["checked"])
    assert "Wiœniewska" not in chosen.text
    assert not ratings()
    send(**said, store=chosen.context["checked"])
    assert ratings() == {("007", "Wiśniewska", "good", "", "")}
