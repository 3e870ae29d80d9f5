import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit import inclusions
from bcct_app.audit.models import Event
from bcct_app.follow_up import schedules
from bcct_app.follow_up.views import listing
from bcct_app.patients.actions.later_operations import add_operation
from tests.factories import ACTOR, assess, register, term
from tests.follow_up.cases import ago, end, treated
from tests.pages.forms import words
from tests.studies import factories as studies

LIST = "/follow-up/"


@pytest.fixture
def schedule(db):
    return schedules.add_schedule(actor=ACTOR)


def on_home(client):
    """The section alone, since the rest of the page names patients too."""
    return client.get("/").text.partition('id="who-is-due"')[2].partition("</section>")[0]


def test_with_no_schedule_only_a_data_manager_is_told_to_set_one(clinician, data_manager):
    her = treated("P1", 13)
    assert "set a follow-up schedule" in words(data_manager.get("/"))
    assert "schedule" not in words(clinician.get("/"))
    assert "schedule" not in words(clinician.get(her.get_absolute_url()))
    assert "Ask a data manager to set one" in words(clinician.get(LIST))


def test_the_home_page_counts_everyone_and_names_those_nearest_their_deadline(schedule, clinician):
    for months in range(16, 22):
        treated(f"LATE-{months}", months)
    her = treated("DUE", 13)
    treated("TOO-SOON", 11)
    end(treated("ENDED", 13))
    register("UNDATED")
    section = on_home(clinician)
    assert all(each in section for each in ("1</span> due", "6</span> overdue", "1 left out"))
    assert her.get_absolute_url() in section
    assert [each for each in range(16, 22) if f"LATE-{each}" in section] == [16, 17, 18, 19]
    assert not any(each in section for each in ("TOO-SOON", "ENDED", "UNDATED"))
    recorded = list(inclusions.held_by(Event.objects.get(action="follow_up.listed")))
    assert [str(each) in section for each in recorded] == [True] * 5


def test_an_observer_is_not_shown_who_is_in_their_queue_on_the_way_to_it(schedule, clinician):
    treated("IN-QUEUE", 40), treated("ANOTHER", 40)
    queue = studies.queue(studies.visit("IN-QUEUE", assessed_on=ago(28)))
    section = on_home(studies.seated(queue, role="clinician"))
    assert ("IN-QUEUE" in section, "ANOTHER" in section) == (False, True)
    assert "IN-QUEUE" in on_home(clinician)
    assert on_home(studies.seated(queue, "outsider")) == ""


def test_a_limited_clinician_sees_and_counts_only_their_centres(schedule, limited):
    treated("OURS", 13, centre="North"), treated("THEIRS", 13, centre="South", surgeon="Hidden")
    register("THEIRS-2", centre="South")
    client = limited("North")
    section, page = on_home(client), words(client.get(LIST))
    assert "1</span> due" in section
    assert "left out" not in section
    assert "1 Due 0 Overdue 0 Not yet due 0 Complete 0 Left out" in page
    assert not any(each in section + page for each in ("THEIRS", "South", "Hidden"))
    asked = words(client.get(LIST, {"centre": term("centre", "South").public_id}))
    assert "That centre is not listed" in asked
    assert "THEIRS" not in asked


@pytest.mark.parametrize("address", ["/", LIST])
def test_listing_is_audited_and_takes_no_more_queries_for_more(schedule, clinician, address):
    counts = []
    for batch in "AB":
        treated(f"{batch}-due", 13, surgeon=batch), treated(f"{batch}-late", 20, centre=batch)
        register(f"{batch}-listed", surgeon=batch, centre=batch)
        clinician.get(address)
        with CaptureQueriesContext(connection) as queries:
            clinician.get(address)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert Event.objects.filter(actor="user:clinician", action="follow_up.listed").count() == 4


def test_the_list_is_narrowed_and_paged(schedule, clinician, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    for months in (16, 17, 18):
        treated(f"<b>{months}", months, surgeon="Ames", study="Trial")
    treated("OTHER", 16, surgeon="Bell", study="Trial")
    query = {"show": "overdue", "surgeon": term("surgeon", "Ames").public_id}
    first, second = (clinician.get(LIST, query | {"page": page}) for page in (1, 2))
    assert "0 Due 3 Overdue" in words(first)
    assert [line.patient.identifier for line in first.context["lines"]] == ["<b>16", "<b>17"]
    assert "&lt;b&gt;18" in second.text
    assert f"surgeon={query['surgeon']}&amp;page=2" in first.text
    for nonsense in ({"study": "x"}, {"show": "\0", "page": "x"}, {"surgeon": "\0"}):
        assert "OTHER" not in words(clinician.get(LIST, nonsense))


def test_those_left_out_are_listed_with_the_reason(schedule, clinician):
    end(treated("A", 13), "died")
    add_operation(actor=ACTOR, patient=treated("B", 13), procedure="mastectomy", date=ago(1))
    treated("C", 13, treated_side="both"), register("D"), treated("E", 120)
    page = words(clinician.get(LIST, {"show": "left_out"}))
    for line in (
        *("A Follow-up ended Died, ", "B Mastectomy", "C Surgery to both breasts"),
        *("D No date of surgery", "E Long overdue"),
    ):
        assert line in page
    only = clinician.get(LIST, {"show": "no_surgery_date"}).context["lines"]
    assert [line.patient.identifier for line in only] == ["D"]


def test_an_undated_visit_is_pointed_out(schedule, clinician):
    her = treated("P1", 13)
    assess("P1", assessed_on=None, visit="year 1")
    assert "Has an undated visit" in words(clinician.get(LIST))
    assert "Her undated visit does not count" in words(clinician.get(her.get_absolute_url()))


def test_a_data_manager_downloads_everyone_whom_the_filter_chose(schedule, data_manager):
    treated("=DUE", 13, study="Trial", surgeon='@Sá, "B"'), treated("ELSEWHERE", 13)
    end(treated("GONE", 30, study="Trial"), "lost")
    response = data_manager.get(f"{LIST}patients.csv", {"study": term("study", "Trial").public_id})
    due, gone = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert [*due.values()][:6] == ["'=DUE", "Trial", "", '\'@Sá, "B"', "due", "12"]
    assert [*gone.values()][4:] == ["ended", "", "", "", "", "lost", str(ago(1))]
    assert Event.objects.get(action="follow_up.exported").detail.after == {"patients": 2}
