import json
from datetime import date

import pytest

from bcct_app.audit.models import Event
from bcct_app.patients.models import Assessment
from bcct_app.studies import queues, reading
from bcct_app.studies.models import Reading
from tests.factories import ACTOR, assess, correct, fresh, withdraw
from tests.studies import factories as studies
from tests.studies.compared import address, answer_with, case_address, case_of, read_queue

pytestmark = pytest.mark.django_db


@pytest.fixture
def queue():
    return read_queue(ana=[0.5, 1.1], ben=[3.5, 1.3])


def answers(page, choice, **more):
    form = page.context["form"]
    keys = {label: key for key, label in form.fields["standing"].choices}
    return {"standing": keys[choice], "revision": form["revision"].value(), **more}


def decide(client, url, choice, **more):
    return client.post(url, answers(client.get(url), choice, **more))


def choices(client, url):
    return [label for _, label in client.get(url).context["form"].fields["standing"].choices]


def standing(patient_id="P0"):
    hers = Assessment.objects.live().filter(visit__patient__identifier=patient_id)
    return sorted(hers.values_list("operator", flat=True))


def by(operator):
    return Assessment.objects.get(operator=operator, visit__patient__identifier="P0")


def test_a_decision_acts_on_the_record_and_can_be_changed_and_the_figures_stay(data_manager, queue):
    def figures():
        statistics = data_manager.get(address(queue, "export/statistics.csv")).getvalue()
        return statistics, list(Reading.objects.order_by("pk").values())

    before, url = figures(), case_address(queue)
    decisions = {"ana": ["ana"], "ben": ["ben"], "Neither": [], "Both": ["ana", "ben"]}
    for choice, expected in decisions.items():
        assert decide(data_manager, url, choice).status_code == 302
        assert standing() == expected
        assert figures() == before
        page = data_manager.get(url)
        assert page.context["form"]["standing"].value() == answers(page, choice)["standing"]
    assert standing("P1") == ["ana", "ben"]


def test_the_trail_has_the_decision_and_its_reason(data_manager, queue):
    decide(data_manager, case_address(queue), "ana", note="Ben followed a shadow.")
    decision = Event.objects.get(action="markings.adjudicated")
    assert decision.patient == by("ana").visit.patient.public_id
    assert decision.detail.before == {"standing": ["ana", "ben"]}
    assert decision.detail.after == {"standing": ["ana"]}
    reason = Event.objects.get(action="assessment.withdrawn").detail.reason
    assert reason == f"Adjudicated in the queue “{queue}”. Ben followed a shadow."


def test_saving_goes_on_to_the_next_worst_and_at_last_to_the_report(data_manager, queue):
    assert decide(data_manager, case_address(queue), "Both").url == case_address(queue, "P1")
    assert decide(data_manager, case_address(queue, "P1"), "Both").url == address(queue)
    assert "2, with 2 adjudicated" in data_manager.get(address(queue)).text


def test_a_closed_queue_can_be_adjudicated(data_manager, queue):
    queues.close_queue(actor=ACTOR, queue=queue)
    decide(data_manager, case_address(queue), "ben")
    assert standing() == ["ben"]


def test_nothing_is_saved_without_a_choice(data_manager, queue):
    page = data_manager.post(case_address(queue), {"note": "Typed"})
    assert "Choose which marking stands." in page.text
    assert case_of(queue).adjudicated_at is None


@pytest.mark.parametrize("meanwhile", ["corrected", "withdrawn", "adjudicated", "read", "moved"])
def test_a_stale_page_saves_nothing_and_shows_the_case_as_it_is(data_manager, queue, meanwhile):
    url = case_address(queue)
    sent = answers(data_manager.get(url), "ana", note="Typed")
    {
        "corrected": lambda: correct(by("ben"), landmarks=studies.marking(0.6)),
        "withdrawn": lambda: withdraw(by("ana")),
        "adjudicated": lambda: decide(data_manager, url, "Both"),
        "read": lambda: studies.read_all(studies.seated(queue, "cy").observer),
        "moved": lambda: correct(by("ana"), assessed_on=date(2024, 4, 1)),
    }[meanwhile]()
    before = standing()
    page = data_manager.post(url, sent)
    assert "This case changed after you opened it" in page.text
    assert 'value="Typed"' in page.text
    assert standing() == before

    assert data_manager.post(url, answers(page, "ben")).status_code == 302
    assert standing() == (["ana", "ben"] if meanwhile == "moved" else ["ben"])


def test_a_corrected_assessment_is_flagged_beside_the_reading_as_it_was(data_manager, queue):
    assert "Corrected since" not in data_manager.get(case_address(queue)).text
    correct(by("ben"), landmarks=studies.marking(0.6))
    page = data_manager.get(case_address(queue))
    assert page.text.count("Corrected since") == 1
    assert ["LBC, cm", "0.50", "3.50"] in page.context["table"].rows


def test_an_assessment_that_moved_to_another_patient_is_left_alone(data_manager, queue):
    correct(by("ben"), patient_id="ELSE")
    assert choices(data_manager, case_address(queue)) == ["ana", "None"]
    decide(data_manager, case_address(queue), "None")
    assert (standing(), standing("ELSE")) == ([], ["ben"])


def test_an_assessment_from_elsewhere_stays_and_a_reading_with_none_cannot_be_chosen(data_manager):
    visit, earlier = studies.visit("P0"), assess("P0", operator="ben")
    queue = read_queue([visit], ana=[1], ben=[3], cy=[None])
    page = data_manager.get(case_address(queue)).text
    assert "Not in her record" in page
    assert earlier.get_absolute_url() in page
    assert choices(data_manager, case_address(queue)) == ["ana", "None"]
    decide(data_manager, case_address(queue), "None")
    assert fresh(earlier).withdrawn_at is None


def test_a_marking_that_cannot_be_reinstated_leaves_everything_as_it_was(data_manager, queue):
    decide(data_manager, case_address(queue), "ana")
    assess("P0", operator="ben")
    page = decide(data_manager, case_address(queue), "ben")
    assert "There is already an assessment" in page.text
    assert by("ana").withdrawn_at is None


def test_a_marking_that_its_observer_took_back_is_not_offered(data_manager, queue):
    last = Reading.objects.get(observer__name="ben", case=case_of(queue, "P1"))
    reading.save_reading(reading=last, marking=None, is_amending=True)
    assert choices(data_manager, case_address(queue, "P1")) == ["ana", "None"]


def test_she_can_mark_it_herself_and_let_only_that_stand(data_manager, queue):
    url = case_address(queue)
    sent = {"landmarks": json.dumps(studies.marking(1.5)), "operator": data_manager.user.username}
    assert data_manager.post(f"{url}mark/", sent).url == url
    own = f"{data_manager.user.username} (outside the queue)"
    decide(data_manager, url, own)
    assert standing() == [data_manager.user.username]
    assert data_manager.get(f"{url}mark/").context["form"].assessment == by(
        data_manager.user.username
    )

    decide(data_manager, url, "ana")
    assert standing() == ["ana"]
    assert choices(data_manager, url) == ["ana", "ben", own, "All", "None"]


def test_a_later_reading_opens_the_case_again(data_manager):
    queue = read_queue(ana=[1], ben=[3], cy=[])
    decide(data_manager, case_address(queue), "ana")
    assert data_manager.get(address(queue)).context["next"] is None
    answer_with(Reading.objects.get(observer__name="cy"), 2)
    assert (
        data_manager.get(address(queue)).context["next"].case.public_id == case_of(queue).public_id
    )
    assert "has come in since" in data_manager.get(case_address(queue)).text


def test_a_case_is_reached_only_through_its_own_queue(data_manager, queue):
    other = studies.queue()
    assert data_manager.get(address(other, f"cases/{case_of(queue).public_id}/")).status_code == 404
