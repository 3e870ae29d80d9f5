"""The page shows how each thing about a file was settled, and lets the user change it."""

from datetime import date

import pytest

from bcct_app.exchange import uploads
from bcct_app.exchange.models import Import, SavedMapping
from tests.exchange.files import reading, stored, text
from tests.exchange.pages import submit, upload
from tests.factories import ACTOR

pytestmark = pytest.mark.django_db

POLISH = "id,lbc,surgeon\n{},1.5,Wiśniewska"


@pytest.mark.parametrize(
    ("lines", "field", "was", "now", "wanted"),
    [
        (["id,lbc (cm)", "A,15"], "stated_length_unit", "cm", "mm", {"lbc": 1.5}),
        (["id,lbc,length_unit", "A,15,cm"], "length_unit", "cm", "mm", {"lbc": 1.5}),
        (["id,lbc", "A,3"], "length_unit", "cm", "mm", {"lbc": 0.3}),
        (["id,scar (0-3)", "A,1"], "stated_score_scale", "0-3", "1-4", {"scar": 0}),
        (["id,scar", "A,2", "B,0"], "score_scale", "0-3", "1-4", {"scar": 1}),
        (
            ["id,lbc,date", "A,1,03/04/2024", "B,1,04/23/2024"],
            *("date_order", "mdy", "dmy", {"assessed_on": date(2024, 4, 3)}),
        ),
        (
            ["id,lbc,date (mm/dd/yyyy)", "A,1,03/04/2024"],
            *("stated_date_order", "mdy", "dmy", {"assessed_on": date(2024, 4, 3)}),
        ),
        (["id,lbc,unr", "id,bra,x", "A,1.5,2"], "header_row", 1, 2, {"bra": 1.5}),
    ],
)
def test_each_decision_is_shown_and_can_be_changed(clinician, lines, field, was, now, wanted):
    page = upload(clinician, *lines)
    assert page.context["form"][field].value() == was
    assert f'name="{field}"' in page.text
    submit(submit(page, **{field: now}), confirm=1, skip_faults="on")
    assert stored()[0].items() >= wanted.items()


def test_an_option_of_a_command_still_gives_way_to_a_header(run):
    run(["id,lbc (cm)", "A,1.5"], "--length-unit", "mm")
    assert stored()[0]["lbc"] == 1.5


def test_the_encoding_is_said_changed_and_remembered(clinician):
    page = upload(clinician, content=POLISH.format("A").encode("cp1250"))
    assert "one value reads “Wiœniewska”" in page.text
    submit(submit(page, encoding="cp1250"), confirm=1)
    submit(upload(clinician, content=POLISH.format("B").encode("cp1250")), confirm=1)
    submit(upload(clinician, content=POLISH.format("C").encode()), confirm=1)
    assert [each["surgeon"] for each in stored()] == ["Wiśniewska"] * 3


def test_a_file_that_no_detected_encoding_fits_is_kept_for_the_user_to_choose(clinician):
    page = upload(clinician, content="id,lbc,surgeon\nA,1.5,Šťastný".encode("cp1250"))
    submit(submit(page, encoding="cp1250"), confirm=1)
    assert stored()[0]["surgeon"] == "Šťastný"


def test_a_file_with_no_header_keeps_its_first_row(clinician):
    page = submit(upload(clinician, "A,1.5", "B,2.5"), header_row=0)
    submit(submit(page, column_1="patient_id", column_2="lbc"), confirm=1)
    assert [each["lbc"] for each in stored()] == [1.5, 2.5]


def test_a_header_row_that_leads_nowhere_can_be_put_back(clinician):
    page = submit(upload(clinician, "id,lbc", "A,1.5"), header_row=9)
    assert "The file cannot be read" in page.text
    submit(submit(page, header_row=1), confirm=1)
    assert len(stored()) == 1


@pytest.mark.parametrize(
    ("header", "usual", "stray", "question"),
    [("scar", "{}", "0", "score_scale"), ("date", "0{}/07/2024", "07/23/2024", "date_order")],
)
def test_one_stray_cell_settles_nothing(clinician, header, usual, stray, question):
    rows = [f"P{number},1.5,{usual.format(number % 3 + 1)}" for number in range(12)]
    rows[0] = f"P0,1.5,{usual.format(1).replace('07', '08')}"
    lines = [f"id,lbc (cm),{header}", *rows, f"X,1.5,{stray}"]
    page = upload(clinician, *lines)
    assert [field.name for field in page.context["form"].unanswered] == [question]
    assert "Choose an answer" in submit(page, confirm=1).text
    assert not stored()
    warnings = " ".join(reading(text(*lines)).remarks.warnings)
    assert f"--{question.replace('_', '-')}" in warnings


def test_undoing_a_second_import_brings_back_the_first_ones_mapping(clinician):
    for row, field in ("A,1.5", "lbc"), ("B,1.5", "bra"):
        submit(submit(upload(clinician, "id,drop", row), column_2=field), confirm=1)
    uploads.undo(actor=ACTOR, run=Import.objects.latest("pk"))
    assert upload(clinician, "id,drop", "C,1.5").context["form"]["column_2"].value() == "lbc"


def test_a_mapping_that_two_old_imports_share_outlives_one(clinician):
    submit(submit(upload(clinician, "id,drop", "A,1.5"), column_2="lbc"), confirm=1)
    submit(upload(clinician, "id,lbc", "B,1.5"), confirm=1)
    Import.objects.update(mapping=Import.objects.earliest("pk").mapping)
    uploads.undo(actor=ACTOR, run=Import.objects.latest("pk"))
    assert upload(clinician, "id,drop", "C,1.5").context["form"]["column_2"].value() == "lbc"


class TestRedcapRepeats:
    HEADER = "record_id,redcap_event_name,redcap_repeat_instance,date,lbc,bra"

    def labels(self, *rows):
        return [row.values["visit"] for row in reading(text(self.HEADER, *rows)).rows]

    def test_their_own_dates_tell_them_apart(self):
        assert self.labels("A,fu,1,2023-01-01,1.5,", "A,fu,2,2024-01-01,,2.5") == ["fu", "fu"]

    def test_on_one_date_or_none_their_numbers_do(self):
        both = ["fu", "fu repeat 2"]
        assert self.labels("A,fu,1,2023-01-01,1.5,", "A,fu,2,2023-01-01,,2.5") == both
        assert self.labels("A,fu,2,,,2.5", "A,fu,1,,1.5,") == both[::-1]

    def test_two_forms_of_one_repeat_are_one_assessment(self):
        assert self.labels("A,fu,2,,1.5,", "A,fu,2,,,2.5") == ["fu repeat 2"] * 2

    def test_their_own_labels_tell_them_apart(self):
        lines = ["id,redcap_repeat_instance,visit,lbc", "A,1,year 1,1.5", "A,2,year 2,2.5"]
        assert [row.values["visit"] for row in reading(text(*lines)).rows] == ["year 1", "year 2"]

    def test_each_form_counts_its_own(self):
        header = "id,redcap_repeat_instrument,redcap_repeat_instance,date,lbc,grade"
        read = reading(text(header, "A,m,1,2024-01-05,1.2,", "A,panel,2,2024-01-05,,good"))
        assert [row.values.get("visit") for row in read.rows] == [None, None]

    def test_one_before_surgery_stays_ungraded(self, run):
        run([self.HEADER, "A,pre_op,1,,1.5,", "A,pre_op,2,,2.5,"])
        assert [each.get("predicted") for each in stored()] == [None, None]

    def test_a_mapping_from_the_first_release_does_not_join_them(self, clinician):
        submit(upload(clinician, self.HEADER, "A,fu,1,,1.5,"), confirm=1)
        mapping = SavedMapping.objects.get()
        SavedMapping.objects.update(columns=mapping.columns | {"#3": "ignore"})
        submit(upload(clinician, self.HEADER, "B,fu,1,,1.5,", "B,fu,2,,,2.5"), confirm=1)
        assert len(stored()) == 3


def test_a_header_that_was_overruled_is_asked_about_in_the_next_file(clinician):
    submit(submit(upload(clinician, "id,lbc (cm)", "A,12"), stated_length_unit="mm"), confirm=1)
    page = upload(clinician, "id,lbc (cm)", "B,4.9")
    assert "Choose an answer" in submit(page, confirm=1).text
    submit(submit(page, stated_length_unit="cm"), confirm=1)
    submit(upload(clinician, "id,lbc (cm)", "C,4.9"), confirm=1)
    assert [each["lbc"] for each in stored()] == [1.2, 4.9, 4.9]


def test_a_remembered_encoding_quotes_a_value_too(clinician):
    page = upload(clinician, content=POLISH.format("A").encode("cp1250"))
    submit(submit(page, encoding="cp1250"), confirm=1)
    assert "reads “Muńoz”" in upload(clinician, content=b"id,lbc,surgeon\nB,1.5,Mu\xf1oz").text


def test_one_date_among_three_settles_nothing(clinician):
    rows = ["A,1.5,03/04/2021", "B,1.5,05/04/2021", "C,1.5,04/13/2021"]
    assert upload(clinician, "id,lbc,date", *rows).context["form"].unanswered
