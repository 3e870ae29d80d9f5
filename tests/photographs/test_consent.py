import re

import pytest
from django.core.exceptions import PermissionDenied
from django.template.loader import render_to_string

from bcct_app.audit.models import Event
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.photographs import consent, viewing
from bcct_app.photographs.models import Purpose
from tests.factories import ACTOR
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


def decide(stored, purpose, given):
    consent.record_consent(actor=ACTOR, patient=stored.visit.patient, purpose=purpose, given=given)


def shown_for(stored):
    return {purpose for purpose in Purpose if stored in consent.viewable(purpose)}


def test_each_consent_is_given_and_withdrawn_by_itself():
    hers, other = photograph(), photograph("P2", consents=list(Purpose))
    assert shown_for(hers) == {Purpose.CARE}
    decide(hers, Purpose.REVIEW, True)
    assert shown_for(hers) == set(Purpose)
    decide(hers, Purpose.REVIEW, False)
    assert shown_for(hers) == {Purpose.CARE}
    assert shown_for(other) == set(Purpose)


def test_without_consent_to_care_no_one_sees_them_until_it_is_given_again():
    hers = photograph(consents=list(Purpose))
    decide(hers, Purpose.CARE, False)
    assert shown_for(hers) == set()
    decide(hers, Purpose.CARE, True)
    assert shown_for(hers) == set(Purpose)


def test_each_change_of_mind_is_audited_once():
    hers = photograph()
    for given in (False, False, True, True, False):
        decide(hers, Purpose.REVIEW, given)
    events = Event.objects.filter(action__startswith="consent.").order_by("pk")[1:]
    assert [each.action for each in events] == [
        "consent.refused",
        "consent.given",
        "consent.withdrawn",
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("withdrawn_in", [0, 1], ids=["before the other's consent", "after it"])
def test_a_merge_never_revives_a_withdrawn_consent(order, withdrawn_in):
    both = []
    for place, name in enumerate(("P1", "P2")):
        both.append(photograph(name, consents=list(Purpose)))
        if place == withdrawn_in:
            decide(both[place], Purpose.REVIEW, False)
    duplicate, into = (each.visit.patient for each in both[::order])
    page = render_to_string("photographs/on_merge.html", {"patient": duplicate, "into": into})
    assert re.findall(r"<td>([^<]*)</td></tr>", page) == ["She consents", "No consent"]
    merge_patients(actor=ACTOR, duplicate=duplicate, into=into, reason="One woman")
    assert [shown_for(each) for each in both] == [{Purpose.CARE}] * 2

    consent.record_consent(actor=ACTOR, patient=into, purpose=Purpose.REVIEW, given=True)
    assert [shown_for(each) for each in both] == [set(Purpose)] * 2


def test_a_photograph_opens_for_review_only_with_that_consent_and_on_the_record():
    hers = photograph()
    with pytest.raises(PermissionDenied):
        viewing.open_photograph(actor=ACTOR, photograph=hers, purpose=Purpose.REVIEW)
    decide(hers, Purpose.REVIEW, True)
    with viewing.open_photograph(actor=ACTOR, photograph=hers, purpose=Purpose.REVIEW) as file:
        assert file.read(2) == b"\xff\xd8"
    assert Event.objects.get(action="photograph.viewed_for_review").subject == hers.public_id
