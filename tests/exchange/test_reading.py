"""Headers, questions, faults and warnings."""

from datetime import date

import pytest

from bcct_app.spreadsheets import Options, Refused, survey
from bcct_app.spreadsheets.columns import TARGETS
from bcct_app.spreadsheets.headers import recognise
from tests.exchange.files import reading, text, values, workbook

pytestmark = pytest.mark.django_db


def asked(*lines, remembered=None):
    surveyed = survey(text(*lines), Options(), lambda _: Options(remembered or {}))
    return [question.name for question in surveyed.open_questions]


def column(header, *cells):
    """A file with this column beside identifiers and a harmless measure."""
    return [f"id,plbc,{header}", *(f"P{n},0.1,{cell}" for n, cell in enumerate(cells))]


def warnings(*lines, **answers):
    return " ".join(reading(text(*lines), **answers).remarks.warnings)


def test_every_field_is_known_by_its_name_and_its_label():
    for name, label in TARGETS.items():
        assert recognise(name) == recognise(label.upper()) == name


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Hospital No.", "patient_id"),
        ("Lower breast contour (LBC), mm", "lbc"),
        ("lbc_mm", "lbc"),
        ("BAD [cm²]", "bad"),
        ("Skin color change", "colour"),
        ("Date (dd/mm/yyyy)", "assessed_on"),
        *((unsure, "") for unsure in ("LBC (px)", "LBC (%)", "LBC (BRA)", "LBC 2", "Scar (cm)")),
        *(
            (other, "")
            for other in ("Scar (0-10)", "LBC (cm) (mm)", "Tumour grade", "Date of birth", "Name")
        ),
    ],
)
def test_a_header_is_understood_only_when_it_is_certain(header, name):
    assert recognise(header) == name


def test_a_vague_header_gives_way_but_two_equal_ones_need_a_choice():
    assert values(text("ID,Study number,lbc", "1,S9,1.2")) == [{"patient_id": "S9", "lbc": 1.2}]
    twice = text("id,lbc,LBC", "A,1.2,2.2")
    with pytest.raises(Refused, match="would each be read as LBC"):
        values(twice)
    assert values(twice, {"#2": "ignore"})[0]["lbc"] == 2.2


@pytest.mark.parametrize(
    ("lines", "columns", "cause"),
    [
        (["who,lbc", "A,1"], {}, "patient's identifier"),
        (["id,height", "A,1"], {}, "as a measure"),
        (["id,lbc", "A,1"], {"x": "bra"}, "no column “x”"),
        (["id,lbc", "A,1"], {"lbc": "x"}, "“x” is not a field"),
        (["A,1.2", "B,1.3"], {"#1": "patient_id", "#2": "lbc"}, "numbers, not headers"),
        (["id,scar,score_scale", "A,1,04-Jan"], {}, "turned it into a date"),
    ],
)
def test_unusable_columns_are_refused_with_the_cause(lines, columns, cause):
    with pytest.raises(Refused, match=cause):
        values(text(*lines), columns)


@pytest.mark.parametrize(
    ("lines", "question"),
    [
        (column("date", "03/04/2025"), "date_order"),
        (column("date", "14/03/2025", "03/14/2025"), "date_order"),
        (column("date", "03/04/2025", "14/03/2025"), None),
        (column("date", "03/03/2025"), None),
        (column("Date (mm/dd/yyyy)", "03/04/2025"), None),
        (column("lbc", 4, 11, 6, 9), "length_unit"),
        (column("lbc", 2.5, 3.5, 1.5, 14.5, 22.5), "length_unit"),
        (column("lbc", "12 mm", 1.5), "length_unit"),
        (column("lbc,BRA (mm)", "1.5,20"), "length_unit"),
        (["All lengths in mm", *column("lbc", 1.5)], "length_unit"),
        (column("lbc", 1.2, 2.2, 13.5), None),
        (column("LBC (cm)", 14, 15), None),
        (column("lbc,length_unit", "14,cm", "15,"), None),
        (column("scar", 1, 2, 3), "score_scale"),
        (column("scar", 1, 4), "score_scale"),
        (column("scar", 0, 4, 4), "score_scale"),
        (column("scar", 0, 2, 4), "score_scale"),
        ([*column("scar", 1, 2), "SD,0,0.7"], "score_scale"),
        ([*column("scar", 1, 2), ",0,0.7"], "score_scale"),
        ([*column("scar", 1, 2), "P9,1,0,2"], "score_scale"),
        (column("scar", "good", 2), "score_scale"),
        (column("Scar (1-4),colour", "1,0"), "score_scale"),
        (column("scar,colour", "2,0.5"), None),
        (column("scar", "good", "Poor"), None),
        (column("Scar (1–4),colour", "1,2"), None),
        (column("scar,score_scale", "1,1-4"), None),
        (column("grade", 1, 2), "grade_coding"),
        (column("grade", 0, 3), "grade_coding"),
        (column("Grade (4 = excellent)", 1, 2), None),
        (column("grade", "2 - Good", "F"), None),
    ],
)
def test_a_question_is_asked_just_where_the_file_leaves_it_open(lines, question):
    assert asked(*lines) == [question] * bool(question)


@pytest.mark.parametrize(
    ("lines", "name", "last", "is_asked"),
    [
        (column("scar", 1, 2), "score_scale", "1-4", False),
        (column("scar", 1, 4), "score_scale", "0-3", True),
        (column("lbc", 20, 30), "length_unit", "mm", False),
        (column("lbc", 20, 30), "length_unit", "cm", True),
        (column("lbc", 1.2, 2.2), "length_unit", "mm", True),
        (column("grade", 0, 2), "grade_coding", "4=excellent", True),
    ],
)
def test_a_remembered_answer_is_asked_again_if_the_file_speaks_against_it(
    lines, name, last, is_asked
):
    assert asked(*lines, remembered={name: last}) == [name] * is_asked


def test_what_a_file_settles_outranks_what_is_remembered():
    content = text(*column("scar", 0, 2))
    surveyed = survey(content, Options(), lambda _: Options({"score_scale": "1-4"}))
    assert surveyed.answers == {"score_scale": "0-3"}


def test_each_column_and_cell_may_have_its_own_unit():
    lines = ["id,lbc,BRA (cm),unr,BAD (mm²),pLBC (%),pbra", "A,12,2.3,1.7 cm,4586,14,27%"]
    expected = {"lbc": 1.2, "bra": 2.3, "unr": 1.7, "bad": 45.86, "plbc": 0.14, "pbra": 0.27}
    assert values(text(*lines), length_unit="mm") == [{"patient_id": "A", **expected}]


def test_every_fault_of_a_row_is_listed():
    lines = ["id,date,BAD (mm2),scar,grade,side", 'A,2999-01-01,"4,586",none,great,middle']
    faults = reading(text(*lines)).remarks.faults
    assert [fault.column for fault in faults] == lines[0].split(",")[1:]
    assert [fault.value for fault in faults] == ["2999-01-01", "4,586", "none", "great", "middle"]


def test_a_decimal_comma_that_shifts_a_row_is_a_fault():
    lines = ["id,lbc,scar,colour,notes", "A,1.2,0,1,", "B,1,2,0,1,"]
    (fault,) = reading(text(*lines)).remarks.faults
    assert str(fault).startswith("Row 3: This row has 6 cells but the header has 5.")


def test_a_formula_without_a_result_is_not_an_empty_cell():
    (fault,) = reading(workbook(["id", "lbc"], ["A", "=1+1"])).remarks.faults
    assert "no saved result" in fault.message


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [("grade", "good", "fair"), ("surgeon", "Silva", "Costa")],
)
def test_rows_that_disagree_about_a_visit_or_a_patient_are_both_refused(header, first, second):
    lines = [f"id,operator,lbc,{header}", f"A,x,1,{first}", f"A,y,1,{second}", "A,z,1,"]
    result = reading(text(*lines))
    assert [(fault.row, fault.column) for fault in result.remarks.faults] == [
        (2, header),
        (3, header),
    ]
    assert ([row.number for row in result.rows], result.treatments) == ([4], {})


def test_while_her_rows_disagree_on_what_decides_a_grade_none_of_them_is_taken():
    result = reading(text("id,operator,lbc,side", "A,x,1,L", "A,y,1,both", "A,z,1,"))
    faults = [(fault.row, fault.column) for fault in result.remarks.faults]
    assert faults == [(2, "side"), (3, "side"), (4, "")]
    assert (result.rows, result.treatments) == ([], {})


def test_redcaps_other_forms_give_the_treatment_but_no_assessment():
    result = reading(
        text(
            "record_id,redcap_event_name,surgery_date,date,lbc",
            "1,enrolment_arm_1,2023-01-05,2023-01-01,",
            "1,year_1_arm_2,,2024-03-01,1.2",
        )
    )
    assert [row.values["visit"] for row in result.rows] == ["year_1"]
    assert result.treatments == {"1": {"surgery_date": date(2023, 1, 5)}}


def test_totals_and_footnotes_are_not_patients():
    lines = ["id,lbc", "A,1.2", "Mean,1.2", "Checked in May"]
    assert [row["patient_id"] for row in values(text(*lines))] == ["A"]
    assert "Row 3: This is a row of totals" in warnings(*lines)
    assert "Row 4: This is taken for a heading" in warnings(*lines)


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (column("lbc", 1.2, 2.2, 13.5), "Row 4: LBC is over 12 cm"),
        (column("weight", 60), "ignored: weight"),
        (column("", "x"), "Column 3 has no header"),
        (column("operator", "NA"), "initials"),
        (column("date", "25-03-14"), "two-digit year"),
        (column("date", "14/03/2025", "2025-03-04"), "swapped day and month"),
        (column("panel_scar", 1.5), "scar and colour scores are not read"),
        (["id,lbc,notes", "A,1,2,"], "decimal commas"),
    ],
)
def test_what_is_read_but_doubtful_gets_a_warning(lines, warning):
    assert warning in warnings(*lines)


@pytest.mark.parametrize("name", ["grade", "scar", "colour"])
def test_a_coding_that_runs_against_the_measurements_gets_a_warning(name):
    pairs = [(0.4, 0), (0.9, 1), (1.2, 0), (1.8, 1), (2.6, 2), (3.3, 2), (4.9, 3)]

    def file(recode):
        return [f"id,lbc,{name}", *(f"P{lbc},{lbc},{recode(code)}" for lbc, code in pairs)]

    assert "reversed" not in warnings(*file(int), grade_coding="0=excellent")
    reversed_file = file(lambda code: 3 - code)
    assert "coding is not reversed" in warnings(*reversed_file, grade_coding="0=excellent")


def test_reversing_the_porto_grades_is_noticed(reference_dir):
    content = (reference_dir / "data/porto/assessments.csv").read_bytes()
    for code, word in enumerate((b"excellent", b"good", b"fair", b"poor"), 1):
        content = content.replace(word, b"%d" % code)
    assert not reading(content, grade_coding="1=excellent").remarks.warnings
    (warning,) = reading(content, grade_coding="4=excellent").remarks.warnings
    assert "reversed" in warning


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Scar (4=excellent)", [3, 1]),
        ("Scar (1=poor, 4=excellent)", [3, 1]),
        ("Scar (1=excellent)", [0, 2]),
        ("Scar (0=excellent)", [1, 3]),
    ],
)
def test_a_scores_header_can_say_which_number_is_excellent(header, expected):
    content = text(f"id;{header}", "A;1", "B;3")
    assert [row["scar"] for row in values(content, score_scale="1-4")] == expected


def test_a_score_beside_a_reversed_one_is_not_taken_to_run_the_usual_way():
    assert asked("id,Scar (4=excellent),colour", "A,4,0") == ["score_scale"]


def test_a_length_scored_on_a_scale_is_not_read_as_centimetres():
    assert not recognise("LBC (1-4)")


def test_a_name_split_over_two_header_rows_is_read_whole():
    content = workbook(
        ["", "Surgery", "Asymmetry", "", "", "Scar"],
        ["Study no", "Date", "LBC", "BRA", "UNR", "Grade"],
        ["A", date(2020, 1, 5), 1, 1, 1, "Poor"],
    )
    (row,) = values(content)
    assert (row["surgery_date"], row["scar"]) == (date(2020, 1, 5), 3)
    assert not {"assessed_on", "grade"} & {*row}


@pytest.mark.parametrize(
    "lines", [("id,lbc", "A,2.5", "All lengths in mm,"), ("id,lbc,Unit", "A,2.5,mm")]
)
def test_millimetres_in_a_footnote_or_a_column_raise_the_question(lines):
    assert asked(*lines) == ["length_unit"]


def test_assumed_centimetres_are_mentioned_unless_the_lengths_leave_no_doubt():
    assert "centimetres are assumed" in warnings(*column("lbc", 2.5, 3))
    assert "centimetres are assumed" in warnings(*column("lbc", *[2, 3] * 6))
    assert not warnings(*column("lbc", 2.5, 3), length_unit="cm")
    assert not warnings(*column("lbc", *[2.5, 3] * 6))


def test_a_grade_from_fewer_measures_than_the_file_may_hold_is_remarked():
    said = warnings("id,lbc cm,score", "A,1,3")
    assert "These columns are ignored: score." in said
    assert "Row 2: The file gives no Scar and Colour" in said
    assert "graded from LBC alone" in warnings("id,lbc cm,scar,colour", "A,1,poor,")
    assert not warnings("id,lbc cm", "A,1")


@pytest.mark.parametrize("none", ["-", "–", "[-]", "n/a"])
def test_a_row_of_units_may_say_that_a_column_has_none(none):
    content = text("id,lbc,scar (0-3),colour (0-3)", f"{none},mm,{none},{none}", "A,12,3,2")
    assert values(content) == [{"patient_id": "A", "lbc": 1.2, "scar": 3, "colour": 2}]
