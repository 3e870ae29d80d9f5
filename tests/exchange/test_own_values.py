"""A unit's own words, codes and spellings."""

import pytest
from django.core.management import CommandError

from bcct_app.exchange import uploads
from bcct_app.exchange.models import SavedMapping
from bcct_app.patients import terms
from bcct_app.spreadsheets import Options, survey
from tests.exchange.files import reading, stored, text
from tests.exchange.pages import submit, upload
from tests.factories import ACTOR, term, variable

pytestmark = pytest.mark.django_db

HEADER = "id,lbc (cm),scar,side"


def found(*names):
    return [tuple(each.get(name) for name in names) for each in stored()]


def asked(page):
    return [each["theirs"] for each in page.context["summary"]["own_values"] if not each["ours"]]


def test_a_meaning_holds_only_in_columns_that_it_suits(run):
    options = ["--value=R=fair", "--value=E=left", "--value=99=missing"]
    run([HEADER, "99,99.0,R,R", "E,1.5,E,e"], *options)
    assert found("patient_id", "lbc", "scar", "treated_side") == [
        ("99", None, 2, "right"),
        ("E", 1.5, 0, "left"),
    ]


def test_a_code_neither_settles_nor_raises_a_question(run):
    run(
        ["id,lbc,scar", "A,999,Good", "B,999,0", "C,1.5,"],
        "--value=999=missing",
        "--value=0=missing",
    )
    assert found("lbc", "scar") == [(None, 1), (1.5, None)]


def test_a_negative_code_hides_no_millimetres_and_asks_for_no_scale():
    lines = ["id,lbc,scar", "A,-99,-99", "B,-99,Good", "C,11,Good"]
    assert [each.name for each in survey(text(*lines), Options()).open_questions] == ["length_unit"]


def test_a_code_that_could_be_a_real_value_elsewhere_is_warned_of(run):
    output = run(["id,lbc,bod", "A,99,50", "B,1.5,99"], "--value=99=missing")
    assert "also in bod, where it could be a real value" in output.err


def test_a_meaning_that_fits_no_column_is_warned_of(run):
    output = run([HEADER, "A,1.5,Good,left"], "--value=Good=god")
    assert "“Good” was not read as “god”" in output.err


def test_an_unknown_value_has_one_line_however_many_rows_hold_it(run):
    with pytest.raises(CommandError) as refusal:
        run([HEADER, *(f"P{number},1.5,Bom,left" for number in range(100))])
    _, line = str(refusal.value).splitlines()
    assert line.startswith("Rows 2, 3, 4, 5, 6, 7, 8, 9 and 92 more, scar “Bom”")


@pytest.mark.parametrize(
    ("header", "cell", "is_asked"),
    [
        *(("lbc (cm)", code, True) for code in ("-1", "99", "888", "-99.0", "refused")),
        *(("lbc (cm)", slip, False) for slip in ("31.5", "-0.9", "1.7.5", "#DIV/0!")),
        *(("date", code, True) for code in ("2999-01-01", "01/01/1900", "99/99/9999")),
        *(("date", slip, False) for slip in ("2025-02-30", "2041-01-01", "45730")),
        ("side", "2", True),
    ],
)
def test_words_and_codes_are_asked_about_and_slips_are_not(header, cell, is_asked):
    remarks = reading(text(f"id,bra (cm),{header}", f"A,1.5,{cell}")).remarks
    assert remarks.faults
    assert bool(remarks.unknown) == is_asked


def test_the_page_asks_once_and_remembers_without_keeping_the_values(clinician):
    page = upload(clinician, HEADER, "A,see letter,Bom,Esq", "B,1.5,bom,Esq")
    assert asked(page) == ["see letter", "Bom", "Esq"]
    submit(submit(page, value_0="missing", value_1="good", value_2="left"), confirm=1)

    page = upload(clinician, HEADER, "C,2.5,BOM,Dta")
    assert asked(page) == ["Dta"]
    submit(submit(page, value_1="right"), confirm=1)
    assert asked(upload(clinician, HEADER, "D,see letter,Bom,Dta", "E,1,Bom,Esq")) == []
    assert found("scar", "treated_side") == [(1, "left"), (1, "left"), (1, "right")]
    assert "letter" not in str(list(SavedMapping.objects.values()))


def test_a_remembered_meaning_can_be_changed_or_taken_back(clinician):
    submit(submit(upload(clinician, HEADER, "A,1.5,Bom,left"), value_0="poor"), confirm=1)
    page = submit(upload(clinician, HEADER, "B,1.5,Bom,left"), value_0="")
    assert asked(page) == ["Bom"]
    submit(submit(page, value_0="good"), confirm=1)
    assert found("scar") == [(3,), (1,)]


class TestNearSpellings:
    LINES = ["id,lbc,surgeon", "A,1.5,Dr O'Neill", "B,1.5,Dr O’Neill", "C,1.5,Dr. O'Neill"]

    @pytest.mark.parametrize(
        ("kind", "listed", "new", "is_near"),
        [
            ("surgeon", "Dr O'Neill", "O Neill", True),
            ("surgeon", "Wiśniewska", "Wisniewska", True),
            ("technique", "Wide local excision", "Wide local excission", True),
            ("visit", "year 1", "year_01", True),
            ("visit", "twelve months 1", "twelve months 3", False),
            ("arm", "Boost", "No boost", False),
            ("arm", "Arm A", "Arm B", False),
        ],
    )
    def test_which_names_are_near(self, kind, listed, new, is_near):
        term(kind, listed)
        assert terms.near_matches(ACTOR, kind, [new]) == ({new: listed} if is_near else {})

    def test_a_command_lists_new_names_and_gives_the_option_that_joins_them(self, run):
        said = run(self.LINES, "--dry-run").err
        assert "New in the list of surgeons: “Dr O'Neill”, “Dr O’Neill” and “Dr. O'Neill”" in said
        options = ["Dr O’Neill=Dr O'Neill", "Dr. O'Neill=Dr O'Neill"]
        assert all(f'--value "{each}"' in said for each in options)
        run(self.LINES, *(f"--value={each}" for each in options))
        assert terms.names("surgeon") == ["Dr O'Neill"]

    def test_the_page_imports_nothing_until_each_is_settled(self, clinician):
        page = upload(clinician, *self.LINES)
        assert "Choose an answer" in submit(page, confirm=1).text
        submit(submit(page, value_0="Dr O'Neill", value_1="Dr. O'Neill"), confirm=1)
        assert found("surgeon") == [("Dr O'Neill",), ("Dr O'Neill",), ("Dr. O'Neill",)]

    def test_a_visit_named_in_a_header_can_be_joined_too(self, run):
        term("visit", "Year-1")
        run(["id,lbc year 1,lbc year 3", "A,1.5,2.5"], "--value=year 1=Year-1")
        assert found("visit") == [("Year-1",), ("year 3",)]


def test_a_grades_number_leaves_scar_and_colour_to_their_scale(run):
    run(["id,lbc (cm),grade,scar (0-3)", "A,1.5,1,1"], "--value=1=excellent")
    assert found("grade", "scar") == [("excellent", 1)]


def test_a_grades_number_is_not_remembered_over_the_next_files_coding(db):
    def send(identifier, **options):
        content = text("id,grade", f"{identifier},1")
        sent = uploads.upload(actor=ACTOR, name="a", content=content, options=Options(**options))
        uploads.confirm(actor=ACTOR, run=sent, digest=uploads.summary(sent)["digest"])

    send("A", values=[("1", "excellent")])
    send("B", answers={"grade_coding": "4=excellent"})
    assert found("grade") == [("excellent",), ("poor",)]


def test_a_code_that_is_a_possible_value_is_warned_of_and_can_be_declared(clinician):
    variable("BMI")
    page = upload(clinician, "id,lbc (mm),bra (mm),bmi", "A,99,12,-99")
    assert "is 99, which is read as 9.9 cm" in page.text
    assert "BMI is -99. If that is a code" in page.text
    submit(submit(page, missing_codes="99; -99"), confirm=1)
    assert found("lbc", "bra", "patient_bmi") == [(None, 1.2, None)]


def test_two_spellings_of_one_time_are_queried(run):
    term("visit", "year 1")
    assert '--value "12 months=year 1"' in run(["id,visit,lbc", "A,12 months,1.5"]).err
