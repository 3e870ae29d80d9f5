from datetime import date

import numpy as np
import pytest

from bcct_app.cohorts import rows
from bcct_app.cohorts.cohort import Cohort
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.patients.actions import assessments, later_operations
from bcct_app.patients.models import Assessment, Source, Visit
from tests.factories import ACTOR, assess
from tests.training import cohorts

pytestmark = pytest.mark.django_db


def inclusion(features=("lbc",), excluded=(), **selection):
    return Inclusion.take(Selection(**selection), features, excluded)


def test_each_patient_who_does_not_qualify_is_counted_once_with_her_reason():
    assess("fine", grade="good")
    assess("fine", visit="ungraded")
    assess("ungraded")
    assess("own opinion", patient_opinion="good")
    assess("clinician", grade="good", source=Source.CLINICIAN)
    assess("early", grade="good", surgery_date=date(2024, 1, 1))
    assess("both", grade="good", treated_side="both")
    assess("no lbc", grade="good", lbc=None)
    assess("no lbc", visit="ungraded")
    gone = assess("withdrawn", grade="good")
    assessments.withdraw_assessment(
        actor=ACTOR, assessment=gone, revision=gone.revision, reason="x"
    )

    assert inclusion().patients == 1
    assert inclusion().obstacles == {
        "no_assessment": 1,
        "no_grade": 2,
        "source": 1,
        "not_gradable": 1,
        "early": 1,
        "measures": 1,
    }
    assert inclusion(sources=Source.values, include_early=True).patients == 3


@pytest.mark.parametrize(
    "selection",
    [
        {"surgeon": "dr  a"},
        {"technique": "Oncoplastic"},
        {"arm": "Boost"},
        {"visit": "Year 1"},
        {"since": date(2024, 6, 1)},
    ],
)
def test_a_filter_keeps_only_matching_visits(selection):
    treatment = {"surgeon": "Dr A", "technique": "Oncoplastic", "arm": "Boost"}
    kept = assess("A", grade="good", visit="year 1", assessed_on=date(2024, 6, 1), **treatment)
    assess("B", grade="good")

    assert [row.assessment for row in inclusion(**selection).rows] == [kept.pk]
    assert inclusion(**selection).obstacles == {"filtered": 1}
    assert kept.pk not in [row.assessment for row in inclusion(until=date(2024, 5, 31)).rows]


def test_plain_rows_agree_with_the_records_own_inputs_and_standing():
    Visit.objects.filter(pk=assess("panel", scar=3).visit_id).update(panel_scar=0.0)
    patient = assess("later", lbc=None).visit.patient
    later_operations.add_operation(
        actor=ACTOR, patient=patient, procedure="mastectomy", date=date(2020, 1, 1)
    )

    read = list(rows.read_rows(Assessment.objects.all(), ["lbc", "scar", "colour"]))

    stored = Assessment.objects.order_by("pk")
    assert [(row.inputs, row.standing) for row in read] == [
        (each.inputs, each.visit.standing) for each in stored
    ]
    assert (read[0].inputs["scar"], read[1].standing) == (0, "mastectomy")


def test_training_takes_each_visits_mean_and_every_patient_weighs_one():
    assess("A", visit="1", operator="x", lbc=1, grade="good")
    assess("A", visit="1", operator="y", lbc=2)
    assess("A", visit="2", lbc=5, grade="poor")
    assess("B", lbc=3, grade="fair")

    cohort = Cohort.of(inclusion().rows, ["lbc"])

    training = cohort.training
    assert np.c_[training.X, training.ranks, training.weights].tolist() == [
        [1.5, 1, 0.5],
        [5, 3, 0.5],
        [3, 2, 1],
    ]
    assert cohort.tests.weights.tolist() == [0.25, 0.25, 0.5, 1]
    assert inclusion().counts_some_twice


@pytest.mark.parametrize(
    ("counts", "needed"),
    [
        ((2, 3, 2, 2), "at least 10 patients with a reference grade and LBC, and there are 9"),
        ((0, 11, 1, 0), "two different grades with at least 2 patients each"),
    ],
)
def test_too_little_data_gets_a_sentence_that_says_what_is_needed(counts, needed):
    cohorts.store(cohorts.synthetic_rows(counts))
    assert needed in inclusion().shortfall
