import csv
import io
import re
from datetime import UTC, datetime

import pytest

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.pages.trail import downloads
from bcct_app.patients.actions import assessments
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from tests.factories import ACTOR, assess

TRAIL = "/admin/trail/"


def shown(client, url=TRAIL, **query):
    return [line.event for line in client.get(url, query).context["lines"]]


def downloaded(client, url=TRAIL):
    text = b"".join(client.post(url).streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def correct(assessment, reason):
    assessments.correct_assessment(
        actor=ACTOR, assessment=assessment, revision=1, values={"lbc": 2.5}, reason=reason
    )


def test_her_trail_follows_a_merge_and_says_what_changed_and_why(administrator):
    first, patient = assess("OLD-1", visit="year 1"), assess("NEW-1").visit.patient
    assess("BYSTANDER")
    correct(first, "<b>Misread</b> the ruler")
    merge_patients(actor=ACTOR, duplicate=first.visit.patient, into=patient, reason="One woman")
    url = f"{patient.get_absolute_url()}trail/"
    page = administrator.get(url).text
    for text in ("LBC: 1.2 cm → 2.5 cm", "&lt;b&gt;Misread", "OLD-1 → NEW-1", "year 1"):
        assert text in page
    assert "BYSTANDER" not in page
    assert {row["patient_id"] for row in downloaded(administrator, url)} == {"NEW-1"}
    assert not re.search(r'(href|action)="[^"]*(OLD|NEW)-1', page + administrator.get(TRAIL).text)
    hers = trail.about([patient.public_id]).values_list("action", flat=True)
    assert {"audit_trail.viewed", "audit_trail.downloaded"} <= set(hers)


def test_it_is_filtered_by_actor_action_and_local_days(administrator, settings):
    settings.TIME_ZONE = "Asia/Tokyo"

    def event(actor, action, hour):
        at = datetime(2024, 3, 1, hour, 30, tzinfo=UTC)
        return Event.objects.create(actor=actor, action=action, at=at)

    late, next_day = event("user:a", "x.done", 14), event("user:b", "x.done", 15)
    other = event("user:a", "y.done", 1)
    assert shown(administrator, actor="user:a") == [late, other]
    assert shown(administrator, action="x.done") == [next_day, late]
    assert shown(administrator, actor="user:a", action="x.done") == [late]
    assert shown(administrator, since="2024-03-01", until="2024-03-01") == [late, other]
    assert shown(administrator, since="2024-03-02", until="2024-03-02") == [next_day]


@pytest.mark.parametrize(
    "query",
    ["since=2024-03-02&until=2024-03-01", "since=0001-01-01", "until=soon", "actor=user:nobody"],
)
def test_a_bad_filter_shows_and_downloads_nothing(administrator, query):
    assess()
    for response in (administrator.get(f"{TRAIL}?{query}"), administrator.post(f"{TRAIL}?{query}")):
        assert "There is a problem" in response.text
        assert not response.context["lines"]


def test_pages_and_the_file_miss_and_repeat_nothing_among_simultaneous_events(
    administrator, monkeypatch
):
    monkeypatch.setattr(downloads, "READ_AT_ONCE", 40)
    batch = trail.Batch()
    for _ in range(120):
        trail.record(actor=ACTOR, action="x.done", batch=batch)
    batch.save()
    expected = [event.pk for event in reversed(batch.events)]
    seen, older = [], "nonsense"
    while older:
        context = administrator.get(TRAIL, {"action": "x.done", "older": older}).context
        seen, older = seen + [line.event.pk for line in context["lines"]], context["older"]
    assert seen == expected
    rows = downloaded(administrator, f"{TRAIL}?action=x.done")
    assert [int(row["event"]) for row in rows] == expected
    assert Event.objects.get(action="audit_trail.downloaded").detail.after == {"action": "x.done"}


def test_the_file_runs_nothing_in_a_spreadsheet(administrator):
    correct(assess("=1+1"), '@SUM(A1)\n"second line"')
    (row,) = downloaded(administrator, f"{TRAIL}?action=assessment.corrected")
    assert (row["patient_id"], row["reason"]) == ("'=1+1", '\'@SUM(A1)\n"second line"')


def test_an_erased_patient_leaves_events_that_name_no_one(administrator):
    erase_patient(actor=ACTOR, patient=assess("ZQ-7731").visit.patient)
    page = administrator.get(TRAIL).text
    assert page.count("A patient no longer on record") == 3
    assert "ZQ-7731" not in page
