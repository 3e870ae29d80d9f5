import json
import re
import uuid
from unittest import mock

import pytest

from bcct_app.audit import backlog, trail
from bcct_app.audit.models import Event
from bcct_app.audit.wording import Entry
from bcct_app.core.busy import Busy
from bcct_app.patients.history import ids_in_trail
from tests.factories import ACTOR, assess

pytestmark = pytest.mark.django_db


def test_a_reading_that_waited_is_stored_once_and_under_its_own_time(settings, tmp_path):
    settings.DATA_DIR, patient, other = tmp_path, assess().visit.patient, uuid.uuid4()
    details = {"subject": patient, "patient": patient, "after": {"format": "pdf"}, "read": [other]}
    with mock.patch.object(trail, "without_waiting", side_effect=Busy):
        trail.record_read(actor=ACTOR, action="patient.viewed", **details)
        trail.catch_up()
    (file,) = backlog.files()
    kept = file.read_text()
    trail.catch_up()
    file.write_text(kept)  # As after a crash between storing it and removing the file.
    trail.catch_up()

    event = Event.objects.get(action="patient.viewed")
    assert (event.patient, event.detail.after) == (patient.public_id, {"format": "pdf"})
    assert str(event.at) == json.loads(kept)[0]
    assert list(trail.about([other])) == [event]
    assert not backlog.files()


def test_her_changes_leave_out_those_who_only_looked():
    patient = assess().visit.patient
    changes = list(trail.changes(ids_in_trail(patient)))
    trail.record_read(
        actor=ACTOR, action="patient.viewed", patient=patient, read=[patient.public_id]
    )
    assert list(trail.changes(ids_in_trail(patient))) == changes
    assert trail.about(ids_in_trail(patient)).count() == len(changes) + 1 == 3


def test_an_event_is_put_into_words():
    before = {"roles": ["rater"], "is_active": True, "same": 1, "notes": None, "gone": "x"}
    after = {"roles": [], "is_active": False, "same": 1, "notes": "y", "marks": {"a": [1, 2]}}
    event = trail.record(
        actor=trail.Named("key:pacs"), action="two_factor.set_up", before=before, after=after
    )
    entry = Entry(Event.objects.get(pk=event.pk))
    assert (entry.actor, entry.action) == ("API key pacs", "Two-factor set up")
    assert set(entry.changes) == {
        "Roles: rater → none",
        "Is active: yes → no",
        "Notes: blank → y",
        "Gone: was x",
        "Marks: marked",
    }


def test_a_page_rounds_numbers_but_never_so_far_as_to_hide_a_change(administrator):
    before, after = {"mean": None, "lbc": 1.2345601}, {"mean": 7 / 6, "lbc": 1.2345701}
    trail.record(actor=ACTOR, action="visit.changed", before=before, after=after)
    page = administrator.get("/admin/trail/").text
    # In either order, since PostgreSQL sorts a JSON object's keys.
    changes = {"Mean: blank → 1.1667", "LBC: 1.23456 cm → 1.23457 cm"}
    assert set(re.findall(r"(?:Mean|LBC): [^;<\n]+", page)) == changes
    exact = Entry(Event.objects.get(action="visit.changed")).changes
    assert "Mean: blank → 1.1666666666666667" in exact
