import re

import pytest

from bcct_app.audit.models import Event
from bcct_app.panels import exporting, raters
from bcct_app.panels.models import Panel, Rating
from bcct_app.photographs.consent import record_consent
from tests.factories import ACTOR, assess
from tests.panels.factories import (
    close,
    finish,
    open_next,
    panel,
    rate,
    rated_and_finished,
    seated,
    stored,
    url,
    visit,
)

pytestmark = pytest.mark.django_db

AS_SCRIPT = {"Accept": "application/json"}


def seen(client, address):
    response = client.get(address, follow=True)
    content = b"".join(response.streaming_content) if response.streaming else response.content
    return response.status_code, re.sub(rb'csrfmiddlewaretoken" value="\w+', b"", content)


def test_a_raters_pages_hold_nothing_about_the_patient():
    hers = visit("SECRET-77", lbc=4.321, visit="year nine", surgeon="Surgeon Z", grade="poor")
    delphi = panel(hers)
    ana = seated(delphi)
    shown = "".join(
        ana.get(address).text
        for address in ("/", url("rate", delphi), url("rate_case", delphi, 1, 1))
    )
    assert "Case 1" in shown
    assert "nearly identical" in shown
    records = (hers, hers.patient, hers.photographs.get(), hers.assessments.get())
    ids = [str(each.public_id) for each in records]
    for secret in ("SECRET", "4.32", "year nine", "2024", "Surgeon", "simulated", " checked", *ids):
        assert secret not in shown
    assert ana.get(hers.photographs.get().get_absolute_url()).status_code == 403


@pytest.mark.parametrize("number", [1, 2])
def test_no_page_or_file_depends_on_the_answers_of_an_open_round(administrator, clinician, number):
    hers = visit()
    delphi = panel(hers)
    if number == 2:
        rate(delphi, hers, "GGFF")
        close(delphi)
        open_next(delphi)
    case, ana = delphi.cases.get(), seated(delphi)
    pages = ["/", "/panels/", url("patient", hers.patient), url("patient_history", hers.patient)]
    pages += [url(name, delphi) for name in ("panel", "panel_report", "finish_panel", "rate")]
    pages += [url("panel_case", case), url("close_round", delphi, number)]
    pages += [url("rate_case", delphi, number, 1)]
    pages += [url("export_panel", delphi, name) for name in exporting.FILES if "csv" in name]

    def everything():
        return [seen(who, page) for who in (administrator, clinician, ana) for page in pages]

    rate(delphi, hers, "EEEE", "EEEE", "EEEE")
    before = everything()
    rate(delphi, hers, "PF?G", "PPPP", "????")
    assert everything() == before
    close(delphi)
    assert "3.00, the mean of 4 ratings" in administrator.get(url("panel_case", case)).text


def test_a_photograph_needs_a_seat_an_open_round_and_consent(client_as):
    hers = visit()
    delphi, elsewhere = panel(hers), panel(visit("P2"))
    ana, address = seated(delphi), url("rate_photograph", delphi, 1, 1, 1)

    assert seen(ana, address)[1].startswith(b"\xff\xd8")
    assert Event.objects.get(action="photograph.viewed_for_review").actor == "user:ana"
    assert ana.get(url("rate_photograph", delphi, 1, 1, 2)).status_code == 404
    for stranger in (seated(elsewhere, "ben"), client_as("administrator")):
        assert stranger.get(address).status_code == 404
        assert stranger.post(url("rate_case", delphi, 1, 1), {"grade": "good"}).status_code == 404

    for allowed in (False, True):
        record_consent(actor=ACTOR, patient=hers.patient, purpose="review", given=allowed)
        assert ana.get(address).status_code == (200 if allowed else 404)
    for allowed in (False, True):
        raters.set_taking_part(actor=ACTOR, rater=ana.rater, taking_part=allowed)
        assert ana.get(address).status_code == (200 if allowed else 404)
    close(delphi)
    assert ana.get(address).status_code == 404


def test_a_later_round_shows_the_anonymous_spread_and_the_raters_own_answer():
    hers = visit()
    delphi = panel(hers, seats=3)
    ana = seated(delphi)
    rate(delphi, hers, "GGFF")
    close(delphi)
    open_next(delphi)
    response = ana.get(url("rate_case", delphi, 2, 1))
    overall = re.findall(r'class="votes[^>]*>([^<]+)', response.text)[:5]
    assert overall == ["0", "2", "2 (you)", "0", "0"]
    assert "simulated" not in response.text
    assert " checked" not in response.text


def test_a_late_or_impossible_answer_is_refused_with_its_reason():
    delphi = panel(visit())
    ana, address = seated(delphi), url("rate_case", delphi, 1, 1)
    answers = {"grade": "good", "scar": "fair", "colour": "cannot_assess"}
    assert ana.post(address, answers, headers=AS_SCRIPT).json() == {"done": 1}
    assert "four grades" in ana.post(address, {"scar": "7"}, headers=AS_SCRIPT).json()["refusal"]
    close(delphi)
    open_next(delphi)
    assert "Round 1 has closed" in ana.post(address, {"grade": "poor"}, follow=True).text
    assert Rating.objects.get().answers == answers
    delphi.cases.get().visit.patient.delete()
    gone = ana.post(url("rate_case", delphi, 2, 1), answers, headers=AS_SCRIPT)
    assert "no longer in the round" in gone.json()["refusal"]


def test_an_older_tab_saves_only_what_was_changed_in_it():
    delphi = panel(visit())
    ana, address = seated(delphi), url("rate_case", delphi, 1, 1)
    ana.post(address, {"grade": "excellent", "scar": "good"})
    sent = r'<input type="(?:hidden"|radio"(?=[^>]* checked)) name="(\w+)" value="(\w*)"'
    older_tab = dict(re.findall(sent, ana.get(address).text))
    assert "newer answer" not in ana.post(address, older_tab | {"grade": "poor"}, follow=True).text

    moved_on = ana.post(address, older_tab | {"scar": "fair", "colour": "good"}, follow=True)
    assert Rating.objects.get().answers == {"grade": "poor", "scar": "fair", "colour": "good"}
    assert "newer answer was kept. Overall result: Poor." in moved_on.text


def test_a_rater_who_is_dropped_in_mid_case_is_told_why_nothing_is_saved():
    delphi = panel(visit())
    ana, address = seated(delphi), url("rate_case", delphi, 1, 1)
    raters.set_taking_part(actor=ACTOR, rater=ana.rater, taking_part=False)
    for headers in (AS_SCRIPT, {}):
        reply = ana.post(address, {"grade": "good"}, headers=headers, follow=True)
        assert "no longer on this panel" in reply.text
    assert ana.get(address).status_code == 404
    assert not Rating.objects.exists()


def test_closing_warns_of_a_rater_until_they_have_answered_all_that_they_can_see(data_manager):
    hidden, other = visit("P1"), visit("P2")
    delphi = panel(hidden, other, seats=1)

    def is_warned():
        return "1 rater has not finished" in data_manager.get(url("close_round", delphi, 1)).text

    rate(delphi, hidden, "G", "G", "G")
    record_consent(actor=ACTOR, patient=hidden.patient, purpose="review", given=False)
    assert is_warned()
    rate(delphi, other, "G")
    assert is_warned()
    rate(delphi, other, "G", "G", "?")
    assert not is_warned()


def test_a_data_manager_who_rates_is_blind_until_the_round_closes():
    hers = visit("SECRET-77")
    delphi = panel(hers)
    manager, case = seated(delphi, role="data_manager"), delphi.cases.get()
    pages = [url(name, delphi) for name in ("panel_report", "finish_panel", "import_ratings")]
    pages += [url("panel_case", case), url("withdraw_case", case)]
    pages += [url("export_panel", delphi, "cases.csv")]
    assert {manager.get(page).status_code for page in pages} == {403}
    assert "SECRET" not in manager.get(url("panel", delphi)).text
    for name in ("patient", "patient_history"):
        assert "Case 1" not in manager.get(url(name, hers.patient)).text

    close(delphi)
    assert {manager.get(page).status_code for page in pages} == {200}
    assert "access to the records: ana" in manager.get(url("panel_report", delphi)).text


def test_a_clinician_follows_each_value_to_its_anonymous_ratings(clinician, data_manager):
    hers = visit()
    running = panel(hers)
    case = rated_and_finished(hers, "GGGF", "GGFF", "EEEG").cases.get()
    page = clinician.get(url("patient", hers.patient)).text
    for text in ("the reference grade", "scar 1.50", "colour 0.25"):
        assert f'<a href="{case.get_absolute_url()}">{text}</a>' in page
    ratings = clinician.get(case.get_absolute_url()).text
    assert "1.50, the mean of 4 ratings in round 1" in ratings
    assert "simulated-1" not in ratings
    assert "simulated-1" in data_manager.get(case.get_absolute_url()).text
    assert clinician.get(running.cases.get().get_absolute_url()).status_code == 403


def test_a_data_manager_runs_a_panel_from_its_pages(data_manager):
    hers, mistake = visit("P1", grade="poor"), visit("P2")
    assess("P3")
    rule = {"name": "<b>Spring</b>", "majority": "two_thirds", "fewest_ratings": 1}
    choosing = data_manager.post("/panels/new/", rule | {"most_rounds": 2}, follow=True)
    assert list(choosing.context["page"]) == [hers, mistake]
    assert "<b>" not in choosing.text
    delphi = Panel.objects.get()
    assert (
        len(data_manager.get(url("choose_visits", delphi) + "?photographs=any").context["page"])
        == 3
    )
    data_manager.post(url("choose_visits", delphi), {"visits": [hers.public_id, mistake.public_id]})
    data_manager.post(url("withdraw_case", delphi.cases.get(visit=mistake)))
    seated(delphi)

    data_manager.post(url("open_round", delphi, 1))
    assert "1 rater has not finished" in data_manager.get(url("close_round", delphi, 1)).text
    rate(delphi, hers, "G")
    data_manager.post(url("close_round", delphi, 1))
    again = data_manager.post(url("close_round", delphi, 1), follow=True)
    assert "already been closed" in again.text
    assert again.text.count("a consensus.") == again.text.count("Every case has a consensus.") == 1

    preview = data_manager.get(url("finish_panel", delphi))
    assert "1 visit has a different reference grade" in preview.text
    assert (
        "since the preview"
        in data_manager.post(url("finish_panel", delphi), {"previewed": "x"}).text
    )
    data_manager.post(url("finish_panel", delphi), {"previewed": preview.context["previewed"]})
    assert stored(hers).grade == "good"


def test_every_page_copes_with_a_panel_whose_only_patient_was_erased(data_manager):
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "GGG")
    finish(delphi)
    hers.patient.delete()
    pages = [url("panel", delphi), url("panel_report", delphi)]
    pages += [url("export_panel", delphi, name) for name in exporting.FILES]
    assert {data_manager.get(page).status_code for page in pages} == {200}
