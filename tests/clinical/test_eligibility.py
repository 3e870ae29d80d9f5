from datetime import date

import pytest

from bcct_app.clinical.eligibility import Standing, standing

SURGERY = date(2020, 3, 15)


@pytest.mark.parametrize(
    ("visited_on", "record", "expected"),
    [
        (date(2020, 3, 14), {}, Standing.BEFORE_SURGERY),
        (SURGERY, {}, Standing.BEFORE_SURGERY),
        (date(2020, 3, 16), {}, Standing.EARLY),
        (date(2021, 3, 14), {}, Standing.EARLY),
        (date(2021, 3, 15), {}, Standing.STANDARD),
        (date(2021, 3, 15), {"radiotherapy_end": date(2020, 6, 1)}, Standing.EARLY),
        (date(2021, 6, 1), {"radiotherapy_end": date(2020, 6, 1)}, Standing.STANDARD),
        (date(2022, 1, 1), {"treated_side": "both"}, Standing.BOTH_BREASTS),
        (None, {"treated_side": "both"}, Standing.BOTH_BREASTS),
        (None, {}, Standing.STANDARD),
    ],
)
def test_a_visit_is_judged_by_the_dates_of_treatment(visited_on, record, expected):
    assert standing(visited_on=visited_on, label="", surgery_date=SURGERY, **record) is expected


@pytest.mark.parametrize(
    ("procedure", "after"),
    [
        ("revision", Standing.STANDARD),
        ("other_breast", Standing.BOTH_BREASTS),
        ("mastectomy", Standing.MASTECTOMY),
    ],
)
def test_a_later_operation_counts_only_against_visits_after_it(procedure, after):
    record = {"label": "", "operations": [(procedure, date(2023, 5, 5))]}
    assert standing(visited_on=date(2023, 5, 5), **record) is Standing.STANDARD
    assert standing(visited_on=date(2023, 5, 6), **record) is after


@pytest.mark.parametrize(
    "label",
    ["pre-op", "Preop.", "PRE OP", "pre_op", "Pre–operative", "presurgery", "Before surgery"],
)
def test_a_label_that_plainly_says_before_surgery_gets_no_grade(label):
    assert standing(visited_on=None, label=label) is Standing.LABELLED_BEFORE_SURGERY


@pytest.mark.parametrize(
    "label", ["baseline", "pre", "pre-RT", "pre-op revision", "post-op", "not pre-op", "pre-op?"]
)
def test_any_other_label_is_not_guessed_at(label):
    assert standing(visited_on=None, label=label) is Standing.STANDARD


@pytest.mark.parametrize(
    ("visited_on", "record", "expected"),
    [
        (None, {"surgery_date": SURGERY}, Standing.LABELLED_BEFORE_SURGERY),
        (date(2022, 1, 1), {}, Standing.LABELLED_BEFORE_SURGERY),
        (date(2020, 1, 1), {"radiotherapy_end": SURGERY}, Standing.LABELLED_BEFORE_SURGERY),
        (date(2022, 1, 1), {"radiotherapy_end": SURGERY}, Standing.STANDARD),
        (date(2022, 1, 1), {"surgery_date": SURGERY}, Standing.STANDARD),
    ],
)
def test_dates_that_place_a_visit_after_treatment_outrank_its_label(visited_on, record, expected):
    assert standing(visited_on=visited_on, label="pre-op", **record) is expected
