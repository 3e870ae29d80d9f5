from datetime import date

import pytest
from django.core.exceptions import ValidationError

from bcct_app.folders.guessing import guess
from bcct_app.folders.naming import read_name
from bcct_app.folders.patterns import Pattern
from bcct_app.folders.questions import Questions, Unanswered

USUAL = "{patient_id}_{visit}"
DATED = "{patient_id}_{assessed_on}"
VIEWED = "{patient_id}_{visit}_{view}"
DAY = date(2024, 3, 14)


def read(name, pattern, answer=""):
    place, _ = read_name(name, [Pattern(pattern)], Questions(lambda question: answer))
    return tuple(place)


@pytest.mark.parametrize(
    "name",
    [
        *("007_year 1.jpg", "007_year 1.JPEG", "007_year 1.jpg.jpg", "007_ year  1 .HEIC"),
        *("007_year 1 copy (2).png", "007_year 1 - Copy.jpg", "007_year 1 (2).jpg"),
        *("007_year 1 copy 2.jpg", "Copy of 007_year 1.jpg", "Leeds/2024/007_year 1.jpg"),
    ],
)
def test_what_a_computer_adds_to_a_name_is_passed_over(name):
    assert read(name, USUAL) == ("007", None, "year 1", "front")


@pytest.mark.parametrize(
    ("name", "pattern", "place"),
    [
        (
            "P1/year 1/IMG_0412.jpg",
            "{patient_id}/{visit}/{ignore}",
            ("P1", None, "year 1", "front"),
        ),
        ("P1/P1_v2.jpg", "{patient_id}\\{patient_id}_{visit}.jpg", ("P1", None, "v2", "front")),
        ("A_1_v_2.jpg", "{patient_id}_{patient_id}_{visit}_{visit}", ("A_1", None, "v_2", "front")),
        ("P1_year_2.jpg", USUAL, ("P1", None, "year_2", "front")),
        ("P1_post_op_left.jpg", VIEWED, ("P1", None, "post_op", "left_side")),
        ("trial-P1.jpg", "TRIAL-{patient_id}", ("P1", None, "", "front")),
        ("P1_v2_arms_up.jpg", VIEWED, ("P1", None, "v2", "front_arms_up")),
        ("P1_v2_AP.jpg", VIEWED, ("P1", None, "v2", "front")),
        ("P1_v2_Left lateral.jpg", VIEWED, ("P1", None, "v2", "left_side")),
        ("P1_v2_right_side.jpg", VIEWED, ("P1", None, "v2", "right_side")),
        ("P1_v2_front_arms_up.jpg", VIEWED, ("P1", None, "v2", "front_arms_up")),
        ("P1_v2_left_arms_up.jpg", VIEWED, ("P1", None, "v2", "left_side")),
        ("AB_1_2024_03_14.jpg", DATED, ("AB_1", DAY, "", "front")),
        ("P1_.jpg", DATED, ("P1", None, "", "front")),
    ],
)
def test_a_name_is_read_by_its_pattern(name, pattern, place):
    assert read(name, pattern) == place


@pytest.mark.parametrize(
    "day", ["2024-03-14", "20240314", "14032024", "14.3.2024", "03-14-2024", "14Mar2024"]
)
def test_a_date_that_can_mean_one_day_needs_no_question(day):
    assert read(f"P1_{day}.jpg", DATED)[1] == DAY


@pytest.mark.parametrize(
    ("name", "pattern", "answer", "place"),
    [
        ("P1_03-04-2024.jpg", DATED, "mdy", ("P1", date(2024, 3, 4), "", "front")),
        ("P1_03042024.jpg", DATED, "dmy", ("P1", date(2024, 4, 3), "", "front")),
        ("P1_240314.jpg", DATED, "ymd", ("P1", DAY, "", "front")),
        ("A_1_v2.jpg", USUAL, "{patient_id}_{patient_id}_{visit}", ("A_1", None, "v2", "front")),
        ("A_1_v2.jpg", USUAL, "{patient_id}_{visit}_{visit}", ("A", None, "1_v2", "front")),
        (
            "A_1_m_6.jpg",
            USUAL,
            "{patient_id}_{patient_id}_{visit}_{visit}",
            ("A_1", None, "m_6", "front"),
        ),
        ("A_M_2.jpg", USUAL, "{patient_id}_{patient_id}_{visit}", ("A_M", None, "2", "front")),
        ("P1_v2_oblique.jpg", VIEWED, "left_side", ("P1", None, "v2", "left_side")),
    ],
)
def test_an_ambiguous_name_gets_a_question(name, pattern, answer, place):
    with pytest.raises(Unanswered):
        read(name, pattern)
    assert read(name, pattern, answer) == place


@pytest.mark.parametrize(
    ("name", "pattern", "cause"),
    [
        ("holiday.jpg", USUAL, "does not fit"),
        ("P1/P2_v2.jpg", "{patient_id}/{patient_id}_{visit}", "does not fit"),
        ("IMG_0412.jpg", USUAL, "camera's name"),
        ("P1_year 1 left.jpg", USUAL, "Add {view}"),
        ("P1_2024-02-30.jpg", DATED, "no real day"),
        ("P1_2999-01-01.jpg", DATED, "in the future"),
        ("P\u200b1_v2.jpg", USUAL, "invisible"),
        ("a_" * 120 + "b.jpg", "{ignore}_" * 10 + USUAL, "too many ways"),
        ("a_" * 120 + "b.jpg", "{ignore}_" * 10 + DATED, "does not fit"),
        ("P1.jpg", "{visit}", "must hold {patient_id}"),
        ("P1.jpg", "{patient}", "must be one of"),
        ("P1.jpg", "{patient_id}{visit}", "Put a separator"),
    ],
    ids=lambda value: value[:30],
)
def test_a_name_or_pattern_that_cannot_be_read_says_why(name, pattern, cause):
    with pytest.raises(ValidationError) as refusal:
        read(name, pattern)
    assert cause in refusal.value.messages[0]


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("P1.jpg", "{patient_id}"),
        ("12_baseline.jpg", USUAL),
        ("M12_first.jpg", USUAL),
        ("AB_001_year_1.jpg", USUAL),
        ("Leeds/P1_first.jpg", USUAL),
        ("P1_v2_arms_up.jpg", VIEWED),
        ("P1_first_left.jpg", VIEWED),
        ("P1 2024-03-14 front.jpg", "{patient_id} {assessed_on} {view}"),
        ("01-003-12m.jpg", "{patient_id}-{visit}"),
        ("year 1/P1.jpg", "{visit}/{patient_id}"),
        ("P1/year 1/IMG_0412.jpg", "{patient_id}/{visit}/{ignore}"),
        ("12/year 1/front.jpg", "{patient_id}/{visit}/{view}"),
        ("Leeds/year 1/12.jpg", "{visit}/{patient_id}"),
    ],
)
def test_a_pattern_is_guessed(name, pattern):
    assert guess([name, name, "notes.txt", "Odd one.jpg"]) == pattern
