import html
import re
from datetime import date

import pytest
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from bcct_app.audit.models import Event
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.photographs import storing
from bcct_app.photographs.consent import record_consent
from tests.factories import ACTOR, assess, correct, model, use_only_the_published_rule, withdraw
from tests.pages.cameras import FAR, NEAR, YEAR_1, YEAR_2, YEAR_3, marked, photographed
from tests.photographs.conftest import stored_files  # noqa: F401
from tests.studies import factories as studies

pytestmark = pytest.mark.django_db


def address(assessment):
    return f"{assessment.visit.patient.get_absolute_url()}side-by-side/"


def between(earlier, later):
    return {"earlier": earlier.visit.public_id, "later": later.visit.public_id}


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(strip_tags(response.text.replace("<", " <"))).split())


def outlines(response):
    """The earlier's, the later's, and then the two overlaid."""
    return re.findall(
        r'<g class="pen-\d" data-layer="\d"><path class="line" d="(.*?)"', response.text
    )


def photographs(response):
    return re.findall(r'data-address="(.*?)"', response.text)


def include(template, client, **context):
    return render_to_string(template, {"user": client.user, **context}).strip()


def test_the_latest_two_marked_visits_are_compared_and_no_photograph_is_viewed(clinician):
    marked(NEAR, date(2021, 3, 14), stored=False)
    earlier, later = marked(NEAR, YEAR_1, 1.04), marked(FAR, YEAR_2, 4.26, scar=2)
    assess(assessed_on=YEAR_3)
    response = clinician.get(address(later))
    text = words(response)
    assert re.search("Earlier 14 Mar 2022 Good .*Later 14 Mar 2023 Fair ", text)
    assert "LBC Lower breast contour 1.0 cm 4.3 cm +3.3 cm " in text
    assert "Colour difference 1 1 None" in text
    assert all(part in text for part in ("At one scale", "one model", "She has a later visit"))
    assert photographs(response) == [
        each.marked_on.photograph.get_absolute_url() for each in (earlier, later)
    ]
    assert not re.search(r"<image[^>]* href", response.text)
    assert not Event.objects.filter(action="photograph.viewed")
    event = Event.objects.get(action="patient.visits_compared")
    assert event.patient == later.visit.patient.public_id


def test_the_earlier_is_on_the_left_whichever_way_they_are_chosen(clinician):
    later, earlier = assess(assessed_on=YEAR_3, lbc=1), assess(assessed_on=YEAR_1, lbc=1.2)
    text = words(clinician.get(address(later), between(later, earlier)))
    assert "1.2 cm 1.0 cm −0.2 cm* " in text
    assert "Two markings of one photograph can differ" in text
    assert text.count("No photograph. The measures were typed") == 2
    assert "Outlines overlaid" not in text


def test_a_choice_that_cannot_be_shown_says_why(clinician):
    first = assess(assessed_on=YEAR_1)
    assert "It takes two visits" in words(clinician.get(address(first)))
    second, gone, other = assess(assessed_on=YEAR_2), assess(assessed_on=YEAR_3), assess("P2")
    withdraw(gone)
    for query, fault in (
        (between(first, first), "two different visits"),
        (between(first, gone), "withdrawn or moved"),
        (between(other, second), "withdrawn or moved"),
        ({"later": "<b>\0"}, "Earlier visit is needed"),
    ):
        for each in (address(first), f"{address(first)[:-1]}.pdf"):
            text = words(clinician.get(each, query))
            assert fault in text
            assert "Change in each measure" not in text


@pytest.mark.parametrize(("side", "matched"), [("left", "untreated nipple"), ("", "mean distance")])
def test_without_a_scale_it_says_what_was_matched_and_no_change_is_in_centimetres(
    clinician, side, matched
):
    marked(NEAR, YEAR_1, stored=False, treated_side=side)
    response = clinician.get(address(marked(FAR, YEAR_2, 2, stored=False, scale=False)))
    text = words(response)
    assert matched in text
    assert "At one scale" not in text
    assert not re.search(r"[+−][\d.]+ cm", text)
    assert "pLBC Relative lower breast contour 0.00 0.08 +0.08" in text.split("Other measures")[0]
    untreated = [each.split("M")[1] for each in outlines(response)[:2]]
    assert (untreated[0] == untreated[1]) == bool(side)


def test_both_grades_come_from_one_model_or_neither_is_shown(clinician):
    use_only_the_published_rule()
    model({"lbc": 1.0}, (2, 3, 4), position=1)
    assess(assessed_on=YEAR_1, scar=None)
    later = assess(assessed_on=YEAR_2, scar=3)
    assert later.prediction.grade == "fair"
    text = words(clinician.get(address(later)))
    assert re.search("2022 Excellent .* 2023 Excellent .* score: 1.20. Later score: 1.20.", text)
    assert all(part in text for part in ("differs from the one on record", "no account of Scar"))
    model({"bra": 1.0}, position=2)
    only_bra = assess(assessed_on=YEAR_3, lbc=None, bra=1)
    text = words(clinician.get(address(later), between(later, only_bra)))
    assert "No active model fits both" in text
    assert text.count("No grade") == 2


def test_a_third_visit_with_fewer_measures_does_not_change_the_model(clinician):
    assess(assessed_on=YEAR_1, scar=None, colour=None)
    assess(assessed_on=YEAR_2)
    text = words(clinician.get(address(assess(assessed_on=YEAR_3, scar=2))))
    assert re.search("2023 Good .* Fair .* score: 1.71. Later score: 2.71", text)
    assert "Coding assumed, not validated here" in text


def test_it_tells_of_what_came_between(clinician):
    before = assess(assessed_on=YEAR_1, surgery_date=date(2022, 4, 1))
    second, third = assess(assessed_on=YEAR_2), assess(assessed_on=YEAR_3)
    add_operation(actor=ACTOR, patient=before.visit.patient, procedure="revision", date=YEAR_2)
    text = words(clinician.get(address(before), between(before, second)))
    assert "first operation came between" in text
    assert re.search("No grade Before surgery .* Good Early", text)
    assert "revision" not in text
    assert "revision of the treated breast, 14 Mar 2023" in words(clinician.get(address(third)))
    undated = assess(assessed_on=None)
    assert "order is unknown" in words(clinician.get(address(third), between(undated, third)))
    add_operation(actor=ACTOR, patient=before.visit.patient, procedure="mastectomy", date=YEAR_2)
    text = words(clinician.get(address(third), between(undated, third)))
    assert all(part in text for part in ("No grade After mastectomy", "add its date"))


def test_an_undated_visit_before_surgery_comes_first(clinician):
    assess(assessed_on=None, visit="year 1")
    text = words(clinician.get(address(assess(assessed_on=None, visit="pre-op"))))
    assert "Earlier pre-op" in text


def test_several_operators_give_their_mean_and_the_outlines_of_one_who_marked_both(clinician):
    marked(NEAR, YEAR_1, 1, stored=False, operator="<b>ana")
    marked(FAR, YEAR_2, 1, stored=False, operator="<b>ana")
    bens = marked(FAR, YEAR_2, 3, stored=False, operator="ben")
    withdraw(marked(FAR, YEAR_2, 9, stored=False, operator="cy"))
    response = clinician.get(address(bens))
    text = words(response)
    assert "1.0 cm 2.0 cm +1.0 cm" in text
    assert "mean of 2 assessments. The outlines are by <b>ana. What was withdrawn" in text
    assert len(set(outlines(response))) == 1
    link = include("pages/side_by_side_link.html", clinician, assessment=bens)
    response = clinician.get(html.unescape(re.search('href="(.*?)"', link)[1]))
    assert "The outlines are by ben" in words(response)
    assert len(set(outlines(response))) == 2


def test_the_link_needs_a_visit_to_compare_with(clinician):
    template, first = "pages/side_by_side_link.html", assess(assessed_on=YEAR_1)
    her = first.visit.patient
    assert not include(template, clinician, patient=her)
    assess(assessed_on=YEAR_2, lbc=None)
    third = assess(assessed_on=YEAR_3)
    assert address(first) in include(template, clinician, patient=her)
    assert not include(template, clinician, patient=her, assessment=first)
    link = include(template, clinician, patient=her, assessment=third)
    assert f"earlier={first.visit.public_id}" in link


def test_an_unmarked_photograph_is_not_passed_off_as_aligned(clinician):
    earlier, photograph = marked(NEAR, YEAR_1), photographed(FAR, YEAR_2)
    response = clinician.get(address(earlier))
    assert "Not marked, so neither aligned nor to scale. Mark it" in words(response)
    assert photographs(response)[1] == photograph.get_absolute_url()
    assert "Outlines overlaid" not in words(response)


def test_without_consent_or_the_photograph_the_outlines_stand_alone(clinician):
    earlier, later = marked(NEAR, YEAR_1), marked(FAR, YEAR_2)
    storing.delete_photograph(actor=ACTOR, photograph=earlier.marked_on.photograph, reason="Slip")
    retake = photographed(FAR, YEAR_1)
    response = clinician.get(address(later))
    assert "that was marked is not stored here" in words(response)
    assert retake.get_absolute_url() not in response.text
    assert "Show photograph<" in include("photographs/marked.html", clinician, assessment=later)
    record_consent(actor=ACTOR, patient=later.visit.patient, purpose="care", given=False)
    response = clinician.get(address(later))
    assert "no consent" in words(response)
    assert (len(outlines(response)), photographs(response)) == (4, [])
    alone = include("photographs/marked.html", clinician, assessment=later)
    assert "pen-0" in alone
    assert "<image" not in alone
    assert "Show" not in alone


def test_points_from_a_copy_of_another_size_are_not_drawn_on_the_photograph(clinician):
    named = {"photograph": str(photographed(FAR, YEAR_1).public_id)}
    assessment = assess(assessed_on=YEAR_1, lbc=None, landmarks=NEAR.marking() | named)
    assert "<image" not in include("photographs/marked.html", clinician, assessment=assessment)
    assert not include("photographs/marked.html", clinician, assessment=assess())


def test_an_assessment_that_left_its_photograph_at_another_visit_says_so(clinician):
    moved = marked(FAR, YEAR_1)
    assess(assessed_on=YEAR_1, operator="ben")
    correct(moved, assessed_on=YEAR_2)
    assert "filed under another visit: 14 Mar 2022" in words(clinician.get(address(moved)))


def test_a_clinician_who_is_an_observer_sees_no_marking_until_she_has_read_her_queue():
    marked(NEAR, YEAR_1, stored=False)
    later = marked(FAR, YEAR_2)
    observer = studies.seated(studies.queue(later.visit), role="clinician")
    for each in (address(later), f"{address(later)[:-1]}.pdf"):
        response = observer.get(each)
        assert "once you have finished reading" in words(response)
        assert not outlines(response)
    assert not include("photographs/marked.html", observer, assessment=later)
    studies.read_all(observer.observer, lambda reading: FAR.marking())
    assert outlines(observer.get(address(later)))
    assert include("photographs/marked.html", observer, assessment=later)


def test_another_centres_patient_is_not_found(limited):
    assess(assessed_on=YEAR_1, centre="North")
    hers = address(assess(assessed_on=YEAR_2))
    assess("P2", centre="South")
    assert limited("North").get(hers).status_code == 200
    assert limited("South").get(hers).status_code == 404
    assert limited("South").get(f"{hers[:-1]}.pdf").status_code == 404
