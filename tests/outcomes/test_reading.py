"""A figure reads and scores no more than it needs, and nothing is kept for the next."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.grading.grader import Scoring
from tests.factories import withdraw
from tests.outcomes.cases import counted, seen


def test_only_the_visit_that_counts_is_scored(db, monkeypatch):
    for lbc, months in enumerate((24, 36, 12), 1):
        seen("A", months, lbc=lbc)
    scored, score = [], Scoring.of

    def noting(rule, assessments):
        scored.extend(assessments)
        return score(rule, assessments)

    monkeypatch.setattr(Scoring, "of", noting)
    counted(grades="predicted", model="porto-lbc-1")
    assert scored == [{"lbc": 2}]


def test_variables_are_not_read_for_a_figure_that_has_none(trial, clinician):
    with CaptureQueriesContext(connection) as queries:
        assert "Dr One" in clinician.get("/outcomes/?by=surgeon").text
    assert not [each for each in queries if '"variables"' in each["sql"]]


def test_a_visit_counts_until_its_last_assessment_is_withdrawn(db):
    seen("A", 12, "good")
    first, second = (seen("A", 24, "poor", operator=name) for name in "ab")
    withdraw(first)
    assert counted() == {"A": "poor"}
    withdraw(second)
    assert counted() == {"A": "good"}
