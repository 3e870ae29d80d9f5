"""A system that asks only for what has changed keeps a true copy, whatever the change."""

from datetime import date

from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.grading.grader import Grader
from bcct_app.patients import sync
from bcct_app.patients.actions import assessments, later_operations
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.models import Assessment, Patient, Stamp
from bcct_app.training.activation import change_active_list
from tests.api.clients import refusal
from tests.factories import ACTOR, assess, fresh, model, term
from tests.panels.factories import rated_and_finished, visit
from tests.training.cohorts import work

LISTS = ("patients/", "assessments/")


class Mirror:
    def __init__(self, api):
        self.api, self.rows = api, {}
        self.as_of = dict.fromkeys((*LISTS, "removals/"), "2000-01-01T00:00:00Z")

    def sync(self):
        """How many rows it had to fetch."""
        sync.settle()  # Nothing commits inside a test.
        fetched = 0
        for route, moment in self.as_of.items():
            rows, self.as_of[route] = self.api.everything(route, updated_since=moment)
            fetched += len(rows)
            for row in rows:
                self.rows[row["id"]] = row
                if route == "removals/" or row.get("withdrawn_at"):
                    del self.rows[row["id"]]
        return fetched

    def assert_follows(self):
        assert self.sync()
        truth = [row for route in LISTS for row in self.api.everything(route)[0]]
        assert self.rows == {row["id"]: row for row in truth}
        assert not self.sync()
        # A time that is no stamp would be missed by whoever looked just before its commit.
        for kind in (Patient, Assessment):
            assert not kind.objects.exclude(updated_at__in=Stamp.objects.values("at"))


def test_a_mirror_follows_every_kind_of_change(api):
    mirror, why = Mirror(api), {"actor": ACTOR, "reason": "A test"}
    one, two, three = (assess(f"P{n}", operator=str(n)) for n in (1, 2, 3))
    her, duplicate, leaving = (each.visit.patient for each in (one, two, three))
    rated = visit("P4")
    text = "patient_id,assessed_on,lbc (cm),arm\nP1,2022-02-02,1.5,A\nP5,2022-02-02,2.5,B\n"
    run = api.upload(text).json()

    def revised(assessment):
        return {"assessment": fresh(assessment), "revision": fresh(assessment).revision, **why}

    for change in [
        lambda: api.post("patients/", {"patient_id": "P6"}),
        lambda: api.post(
            f"imports/{run['id']}/confirm/", {"digest": run["review"]["digest"]} | {"update": True}
        ),
        lambda: api.post(f"imports/{run['id']}/undo/"),
        lambda: assessments.correct_assessment(values={"lbc": 4}, **revised(one)),
        lambda: api.post("patients/", {"patient_id": "P1", "surgeon": "Silva"}),
        lambda: merge_terms(
            actor=ACTOR, duplicate=term("surgeon", "Silva"), into=term("surgeon", "A. Silva")
        ),
        lambda: assessments.correct_assessment(values={"patient_id": "P7"}, **revised(one)),
        lambda: rated_and_finished(rated, "FFF", "PPP", "GGG"),
        lambda: (
            change_active_list(actor=ACTOR, models=[model(), *Grader.active().models]),
            work(),
        ),
        lambda: merge_patients(duplicate=duplicate, into=her, **why),
        lambda: assessments.withdraw_assessment(**revised(two)),
        lambda: assessments.reinstate_assessment(**revised(two)),
        lambda: later_operations.add_operation(
            actor=ACTOR, patient=her, procedure="mastectomy", date=date(2023, 1, 1)
        ),
        lambda: erase_patient(actor=ACTOR, patient=leaving),
    ]:
        change()
        mirror.assert_follows()

    removals = api.everything("removals/")[0]
    assert [(each["kind"], each["cause"], each["merged_into"]) for each in removals] == [
        *[("assessment", "import_undone", None)] * 2,
        ("patient", "import_undone", None),
        ("patient", "merged", str(her.public_id)),
        ("assessment", "erased", None),
        ("patient", "erased", None),
    ]
    assert refusal(api.get(f"assessments/{three.public_id}/")) == (410,)
    assert str(her.public_id) in api.get(f"patients/{duplicate.public_id}/").json()["detail"]


def test_whoever_looked_between_a_backup_and_its_restore_must_start_again(api):
    made_at = timezone.now()
    page = api.get("models/", limit=1).json()
    trail.record(actor=ACTOR, action="backup.restored", after={"made_at": made_at})
    assert refusal(api.get("patients/", updated_since=page["as_of"]))[0] == 409
    assert refusal(api.get(page["next"]))[0] == 409
    for unaffected in ("2000-01-01T00:00:00Z", timezone.now().isoformat()):
        assert api.get("patients/", updated_since=unaffected).status_code == 200
