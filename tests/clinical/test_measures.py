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


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("lbc", 3.2998, "3.3 cm"),
        ("lbc", 1.25, "1.3 cm"),
        ("lbc", 0, "0.0 cm"),
        ("bad", 45.865, "46 cm²"),
        ("bad", 100.0, "100 cm²"),
        ("plbc", 0.14207, "0.14"),
        ("skin_de", 5.26, "5.3"),
        ("scar", 2.0, "2"),
        ("scar", 7 / 6, "1.2"),
        # Rounded further, each of these would lie across a caution's limit.
        ("lbc", 2.96, "2.96 cm"),
        ("lbc", 12.004, "12.004 cm"),
        ("scar", 2.46, "2.46"),
    ],
)
def test_a_measure_is_rounded_as_a_clinician_would(name, value, shown):
    assert MEASURES[name].format(value) == shown
