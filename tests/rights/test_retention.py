import runpy
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.follow_up import schedules
from bcct_app.follow_up.endings import end_follow_up
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Patient
from bcct_app.rights import retention, views
from bcct_app.rights.models import Extension
from bcct_app.settings import retention as variables
from tests.factories import ACTOR, assess, register
from tests.panels import factories as panels
from tests.studies import factories as studies

LIST = "/admin/retention/"
LONG_AGO = date(2005, 6, 7)


@pytest.fixture(autouse=True)
def ten_years(db, settings):
    settings.RETENTION_YEARS = 10


def listed(client, query=""):
    return [each.patient.identifier for each in client.get(LIST + query).context["lines"]]


def counts_from(patient):
    return retention.dated(ACTOR).get(pk=patient.pk).counts_from


def keep(client, patient, until, reason="A claim is open"):
    return client.post(f"{patient.get_absolute_url()}keep/", {"until": until, "reason": reason})


def test_the_period_counts_from_her_latest_clinical_date():
    her = register("P1", surgery_date=date(2001, 1, 1))
    assert counts_from(her) == date(2001, 1, 1)
    other = register("P2", surgery_date=date(2001, 1, 1), radiotherapy_end=date(2002, 1, 1))
    assert counts_from(other) == date(2002, 1, 1)
    for day in (date(2003, 1, 1), None, date(2002, 6, 1)):
        assess("P1", assessed_on=day)
    assert counts_from(her) == date(2003, 1, 1)
    add_operation(actor=ACTOR, patient=her, procedure="revision", date=date(2004, 1, 1))
    assert counts_from(her) == date(2004, 1, 1)
    end_follow_up(actor=ACTOR, patient=her, reason="died", date=date(2005, 1, 1))
    assert counts_from(her) == date(2005, 1, 1)


def test_with_no_date_it_counts_from_the_day_she_was_entered(administrator):
    her = assess("P1", assessed_on=None).visit.patient
    assert listed(administrator) == []
    Patient.objects.update(created_at=datetime(2005, 6, 7, 12, tzinfo=UTC))
    assert (counts_from(her), listed(administrator)) == (LONG_AGO, ["P1"])


def test_she_is_listed_once_the_whole_period_has_passed(monkeypatch):
    register("P1", surgery_date=date(2005, 6, 7))
    for today, count in ((date(2015, 6, 7), 0), (date(2015, 6, 8), 1)):
        monkeypatch.setattr(timezone, "localdate", lambda today=today: today)
        assert retention.to_review(ACTOR, 10).count() == count


def test_nothing_is_erased_by_itself_and_erasing_leads_back_to_the_list(administrator):
    her = register("P1", surgery_date=LONG_AGO)
    hooks.run("heartbeat"), hooks.run("sweep")
    address = f"{her.get_absolute_url()}erase/?from=retention"
    assert address in administrator.get(LIST).text
    assert administrator.post(address, {"identifier": "P1"})["Location"] == LIST
    assert not Patient.objects.exists()


def test_without_a_period_nobody_is_listed_and_the_page_says_how_to_set_one(
    administrator, settings
):
    settings.RETENTION_YEARS = None
    register("OLD-1", surgery_date=LONG_AGO)
    page = administrator.get(LIST).text
    assert "BCCT_RETENTION_YEARS" in page
    assert "OLD-1" not in page


def test_a_reviewer_is_told_what_may_still_need_her(administrator, settings):
    settings.RETENTION_YEARS = 1
    schedules.add_schedule(actor=ACTOR)
    treated = timezone.localdate() - timedelta(days=800)
    seen = treated + timedelta(days=400)
    visit = panels.visit("P1", study="FAST", surgery_date=treated, assessed_on=seen)
    assess("P1", assessed_on=None)
    panels.panel(visit, name="Audit")
    studies.queue(visit, name="Central")
    panels.rated_and_finished(panels.visit("P2", assessed_on=LONG_AGO), "GGGG")

    free, needed = administrator.get(LIST).context["lines"]
    assert free.cautions == []
    assert [each.partition(".")[0] for each in needed.cautions] == [
        "In the study FAST",
        "Still in follow-up",
        "Has an undated visit, which may be later",
        "In the open panel Audit",
        "In the open reading queue Central",
    ]


def test_keeping_her_takes_her_off_the_list_until_the_day_has_passed(administrator):
    her, today = register("P1", surgery_date=LONG_AGO), timezone.localdate()
    keep(administrator, her, today + timedelta(days=9000))
    keep(administrator, her, today, reason="The year was mistyped")
    assert (listed(administrator), listed(administrator, "?show=kept")) == ([], ["P1"])
    assert trail.changes([her.public_id]).first().detail.reason == "The year was mistyped"

    Extension.objects.filter(until=today).update(until=today - timedelta(days=1))
    assert (listed(administrator), listed(administrator, "?show=kept")) == (["P1"], [])
    assert "The year was mistyped" in administrator.get(LIST).text


@pytest.mark.parametrize(
    ("days", "reason", "fault"),
    [(-1, "Why", "Give a day from"), (12_000, "Why", "Give a day from"), (1, " ", "is needed")],
)
def test_keeping_her_needs_a_sensible_day_and_a_reason(administrator, days, reason, fault):
    until = timezone.localdate() + timedelta(days=days)
    assert fault in keep(administrator, register("P1"), until, reason).text
    assert not Extension.objects.exists()


def test_a_decision_to_keep_her_survives_a_merge(administrator):
    duplicate, her = register("P1"), register("P2", surgery_date=LONG_AGO)
    keep(administrator, duplicate, timezone.localdate())
    merge_patients(actor=ACTOR, duplicate=duplicate, into=her, reason="The same")
    assert listed(administrator, "?show=kept") == ["P2"]


def test_a_page_records_whom_it_showed_in_a_fixed_number_of_queries(administrator, monkeypatch):
    patients = [register(f"P{n}", surgery_date=date(2000 + n, 1, 1)) for n in range(6)]
    queries = []
    for size in (1, 5):
        monkeypatch.setattr(views, "PAGE_SIZE", size)
        with CaptureQueriesContext(connection) as sent:
            assert len(listed(administrator)) == size
        queries.append(sum("patients_patient" in each["sql"] for each in sent))
    assert queries[0] == queries[1]
    shown = [trail.readings([each.public_id]).count() for each in patients]
    assert shown == [2, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(("text", "years"), [("", None), (" 8 ", 8)])
def test_the_period_comes_from_a_variable(monkeypatch, text, years):
    monkeypatch.setenv("BCCT_RETENTION_YEARS", text)
    assert runpy.run_path(variables.__file__)["RETENTION_YEARS"] == years


@pytest.mark.parametrize("text", ["0", "ten", "7.5", "101"])
def test_a_period_that_is_not_a_number_of_years_stops_the_start(monkeypatch, text):
    monkeypatch.setenv("BCCT_RETENTION_YEARS", text)
    with pytest.raises(ImproperlyConfigured, match="whole number from 1 to 100"):
        runpy.run_path(variables.__file__)
