"""The list of women who are unhappy with a result graded Excellent or Good."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit import inclusions
from bcct_app.audit.models import Event
from bcct_app.patients.models import Source
from tests.factories import correct, withdraw
from tests.outcomes.cases import operate, seen, term
from tests.pages.forms import words

pytestmark = pytest.mark.django_db
LIST = "/outcomes/own-view/unhappy/"


def unhappy(name, months=24, grade="good", **values):
    return seen(name, months, grade, patient_opinion="fair", **values)


def listed(client, query=""):
    return [each.visit.patient.identifier for each in client.get(LIST + query).context["page"]]


def test_nobody_is_lost_for_the_source_of_her_grade_or_the_time_of_her_visit(clinician):
    unhappy("imported", 30)
    unhappy("predicted", 29, grade="")
    unhappy("clinicians", 28, source=Source.CLINICIAN, lbc=None)
    unhappy("early", 3)
    unhappy("undated", None)
    assert listed(clinician) == ["imported", "predicted", "clinicians", "early", "undated"]
    text = words(clinician.get(LIST))
    assert all(each in text for each in ("Good Predicted", "Good Clinician", "Imported Early"))


def test_nobody_is_listed_unless_one_visit_has_both_her_opinion_and_a_good_grade(clinician):
    seen("content", 24, "good", patient_opinion="good")
    unhappy("agreed", grade="fair")  # The model's Good gives way to the reference grade.
    unhappy("predicted poor", grade="", scar=3, colour=3, lbc=5)
    unhappy("apart", grade="", lbc=None)
    seen("apart", 36, "good")
    unhappy("removed")
    operate("removed", "mastectomy", 20)
    withdraw(unhappy("withdrawn"))
    correct(unhappy("mistyped"), patient_opinion="good")
    unhappy("by a withdrawn grade", grade="", lbc=None)
    withdraw(seen("by a withdrawn grade", 24, operator="B"))
    assert listed(clinician) == []
    assert "Ask for her opinion at each visit" in words(clinician.get(LIST))


def test_it_says_what_followed_and_puts_first_those_for_whom_nothing_did(clinician):
    unhappy("waiting", 12)
    unhappy("waiting", 13)
    unhappy("content", 20)
    seen("content", 36, "good", patient_opinion="excellent")
    seen("content", 48, "good")
    unhappy("revised", 24)
    operate("revised", "revision", 24)
    operate("waiting", "revision", 6)
    assert listed(clinician) == ["waiting", "revised", "content"]
    text = words(clinician.get(LIST))
    assert "3 women said Fair or Poor" in text
    assert "For 1, no later visit or operation is recorded." in text
    assert "waiting 10 Feb 2019 She said Fair Graded Good Imported Nothing since." in text
    assert "Revision of the treated breast, 10 Jan 2020." in text
    assert "Seen again on 10 Jan 2021, and said Excellent." in text


def test_it_does_not_claim_that_nothing_followed_where_a_date_is_lacking(clinician):
    unhappy("A", None)
    seen("A", 24, "good")
    text = words(clinician.get(LIST))
    assert "A visit has no date" in text
    assert "Nothing since" not in text
    assert "no later visit" not in text


def test_choices_narrow_it_and_the_page_says_so(clinician):
    unhappy("A", surgeon="Dr One")
    unhappy("B", 12)
    query = f"?surgeon={term('Dr One')}"
    assert (listed(clinician, query), listed(clinician, "?end=12")) == (["A"], ["B"])
    assert "Surgeon: Dr One only. List everyone" in words(clinician.get(LIST + query))
    assert "List everyone" not in words(clinician.get(LIST))


def test_it_keeps_to_a_centres_limit_and_is_in_each_listed_womans_trail(limited):
    ours = unhappy("A", centre="Porto").visit.patient
    theirs = unhappy("B", centre="Lisbon").visit.patient
    assert listed(limited("Porto")) == ["A"]
    read = set(inclusions.held_by(Event.objects.get(action="outcomes.listed")))
    assert ours.public_id in read
    assert theirs.public_id not in read


def test_its_queries_do_not_grow_with_the_list(clinician):
    def queries():
        with CaptureQueriesContext(connection) as made:
            clinician.get(LIST)
        return len(made)

    unhappy("A", grade="", surgeon="Dr One")
    queries()
    for_one = queries()
    for name in "BCD":
        unhappy(name, grade="", surgeon="Dr One")
        seen(name, 36)
    queries()  # The trail numbers new patients when they are first listed.
    assert queries() == for_one
