"""Merging two spellings of a listed name."""

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.models import Term, Visit
from tests.exchange.files import load, plan, stored, text
from tests.factories import ACTOR, assess, fresh

pytestmark = pytest.mark.django_db


def merge(duplicate, into):
    terms = {str(term): term for term in Term.objects.all()}
    merge_terms(actor=ACTOR, duplicate=terms[duplicate], into=terms[into])


def test_the_file_that_brought_a_merged_spelling_still_changes_nothing():
    content = text("id,visit,lbc,surgeon", "A,y1,1,Sylva", "B,year 1,1,Silva", "C,12 m,1,")
    load(content)
    merge("Sylva", "Silva")
    merge("12 m", "y1")
    merge("y1", "year 1")
    assert [(each["visit"], each.get("surgeon")) for each in stored()] == [
        ("year 1", "Silva"),
        ("year 1", "Silva"),
        ("year 1", None),
    ]
    assert plan(content).unchanged == 3
    assert assess("D", surgeon="SYLVA").visit.patient.surgeon.name == "Silva"


def test_two_visits_that_differed_only_in_spelling_become_one():
    first = assess(visit="y1", operator="a", grade="good")
    second = assess(visit="year 1", operator="b")
    merge("y1", "year 1")
    assert fresh(first).visit == fresh(second).visit == Visit.objects.get(grade="good")
    assert fresh(first).revision > first.revision


def test_a_merge_that_would_lose_a_grade_names_the_patient_and_changes_nothing():
    assess("P0", visit="y1")
    assess(visit="y1", operator="a", grade="good")
    assess(visit="year 1", operator="b", grade="poor")
    before = stored()
    with pytest.raises(ValidationError, match=r"Patient P1: .*reference grade"):
        merge("y1", "year 1")
    assert stored() == before


def test_entries_of_different_lists_cannot_be_merged():
    assess(visit="Boost", arm="No boost")
    with pytest.raises(ValidationError, match="same list"):
        merge("Boost", "No boost")


def test_a_data_manager_merges_from_the_admin_panel_and_her_history_shows_it(data_manager):
    patient = assess(surgeon="Sylva").visit.patient
    kept = assess("P2", surgeon="Silva").visit.patient.surgeon
    url = reverse("admin:merge_term", args=[patient.surgeon.public_id])
    assert url in data_manager.get("/admin/patients/term/").text
    assert "1 patient." in data_manager.get(url).text
    assert "now one" in data_manager.post(url, {"into": kept.public_id}, follow=True).text
    assert "Sylva → Silva" in data_manager.get(f"{patient.get_absolute_url()}history/").text
