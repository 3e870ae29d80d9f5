import csv
import math

import pytest

from bcct_app.clinical.measures import COLOURS, MEASURES, SCORES


def test_every_real_porto_value_is_possible_and_none_is_queried(reference_dir):
    with (reference_dir / "data/porto/assessments.csv").open() as file:
        rows = list(csv.DictReader(file))
    headers = rows[0].keys() - {"patient_id", "operator", "grade"}
    assert headers == {MEASURES[name].label for name in MEASURES.keys() - {*SCORES, *COLOURS}}
    for header in headers:
        measure, largest = MEASURES[header.lower()], max(float(row[header]) for row in rows)
        assert (measure.fault(largest), measure.query(largest)) == (None, None)


@pytest.mark.parametrize("value", [-0.1, 25.1, math.nan, math.inf])
def test_an_impossible_length_is_refused_with_the_range(value):
    assert "between 0 and 25 cm" in MEASURES["lbc"].fault(value)


def test_a_length_over_12_cm_is_queried():
    assert MEASURES["lbc"].query(12) is None
    assert "millimetres" in MEASURES["lbc"].query(12.1)
