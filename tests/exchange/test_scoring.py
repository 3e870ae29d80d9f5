from datetime import date
from random import Random

import pytest
from django.core.management import CommandError

from bcct_app.patients.actions.assessments import withdraw_assessment
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Visit
from tests.exchange.files import command, load, stored, text
from tests.factories import ACTOR, DAY, assess, model, use_only_the_published_rule


@pytest.fixture
def score(db, tmp_path):
    use_only_the_published_rule()

    def run(*lines, options=()):
        (path := tmp_path / "file.csv").write_bytes(text(*lines))
        return command("score", path, *options)

    return run


def grades(output):
    return [row["predicted_grade"] for row in output.rows]


def test_a_row_that_no_model_fits_is_printed_empty_with_a_warning(score):
    output = score("id,lbc,scar,colour", "A,1.2,,0", "B,1,0,0", "C,,,")
    assert output.out.splitlines() == [
        "patient_id,score,predicted_grade,model",
        "A,,,",
        "B,0.33,excellent,published-rule",
        "C,,,",
    ]
    assert "Row 2: No active model fits. For a grade, add Scar." in output.err


def test_a_long_length_is_graded_and_queried(score):
    output = score("id,LBC (cm),scar,colour", "A,13,0,0")
    assert grades(output) == ["poor"]
    assert "Row 2: LBC is over 12 cm" in output.err


def test_a_visit_that_the_file_or_the_record_shows_to_be_ungradable_has_no_grade(score):
    patient = assess().visit.patient
    add_operation(actor=ACTOR, patient=patient, procedure="mastectomy", date=date(2024, 6, 1))
    output = score(
        "id,date,surgery_date,side,lbc,scar,colour",
        "A,2024-01-01,2024-02-01,,1,0,0",
        "B,,,both,1,0,0",
        "P1,2025-01-01,,,1,0,0",
        "P1,2024-05-01,,,1,0,0",
    )
    assert grades(output) == ["", "", "", "excellent"]
    assert "Row 4: No grade. This visit was after a mastectomy" in output.err


def test_the_panels_scores_take_precedence_as_they_would_on_import(score):
    Visit.objects.filter(pk=assess().visit_id).update(panel_scar=2.0)
    output = score("id,date,lbc,scar,colour", f"P1,{DAY},1,0,0")
    assert output.rows[0]["score"] == "2.33"
    assert "panel's scar and colour" in output.err


def test_the_order_of_dates_is_asked_when_it_decides_who_is_graded(score):
    lines = ("id,date,surgery_date,lbc,scar,colour", "A,03/04/2024,2024-03-20,1,0,0")
    with pytest.raises(CommandError, match="--date-order"):
        score(*lines)
    assert grades(score(*lines, options=["--date-order", "mdy"])) == [""]
    assert grades(score(*lines, options=["--date-order", "dmy"])) == ["excellent"]


def test_the_scale_is_not_asked_when_the_model_has_no_use_for_it(score):
    model(position=0)
    assert grades(score("id,lbc,scar,colour", "A,1.5,1,2")) == ["good"]


def test_a_column_can_be_named_on_the_command_line(score):
    output = score(
        "Who,x=y,scar,colour",
        "A,1,0,0",
        options=["--column", "who=patient_id", "--column", "x=y=LBC"],
    )
    assert output.rows[0]["score"] == "0.33"


def test_a_length_that_was_given_in_millimetres_is_not_told_to_be_divided(score):
    with pytest.raises(CommandError, match=r"“300”.* read as 30 cm\. Check the number"):
        score("id,lbc,scar,colour", "A,300,0,0", options=["--length-unit", "mm"])


@pytest.mark.parametrize("seed", range(3))
def test_each_row_gets_the_grade_that_importing_the_file_gives_it(db, tmp_path, seed):
    """Each measure is on record, on one of an assessment's two rows, or nowhere."""
    random, lines = Random(seed), []
    for patient in map(str, range(100, 130)):
        measures = {"lbc": random.randint(5, 40) / 10, "scar": random.randint(0, 3), "colour": 2}
        places = {name: random.randrange(4) for name in measures}
        assess(patient, **{n: value if places[n] == 2 else None for n, value in measures.items()})
        for row in range(2):
            cells = (str(value) * (places[name] == row) for name, value in measures.items())
            lines.append(",".join([patient, str(DAY), *cells]))
    content = text("id,date,lbc (cm),scar (0-3),colour (0-3)", *lines)
    (path := tmp_path / "file.csv").write_bytes(content)
    output = command("score", path)
    load(content, update=True)
    assert grades(output) == [each.get("predicted", "") for each in stored() for _ in range(2)]
    assert "also rests on this assessment's stored Scar" in output.err


def test_rows_that_are_complete_together_are_not_said_to_lack_anything(db, tmp_path):
    (path := tmp_path / "file.csv").write_bytes(
        text("id,lbc (cm),scar,colour,weight", "A,1.2,,,60", "A,,poor,poor,60")
    )
    output = command("score", path)
    assert grades(output) == ["poor", "poor"]
    assert "gives no" not in output.err


def test_an_undated_row_of_a_patient_with_a_mastectomy_is_warned_of(score):
    output = score("id,lbc,scar,colour,mastectomy_date", "A,1,0,0,2024-06-01", "B,1,0,0,")
    assert "Row 2: This visit has no date, and she has had a mastectomy" in output.err


def test_a_row_whose_assessment_was_withdrawn_is_warned_of(score):
    withdraw_assessment(actor=ACTOR, assessment=assess(), revision=1, reason="Slip")
    assert "on record as withdrawn" in score("id,date,lbc,scar,colour", f"P1,{DAY},1,0,0").err
