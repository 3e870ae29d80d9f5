"""Questions about the installation that history.py leaves. A release freezes its answers, and
every later one has to give the same. Add questions freely, but never change what one means.
"""

import json

from django.test import override_settings

from bcct_app.accounts.models import ApiKey, User
from bcct_app.accounts.sign_on import admission
from bcct_app.accounts.sign_on.claims import Person
from bcct_app.audit import trail
from bcct_app.follow_up.models import Ending, Schedule
from bcct_app.panels.models import Rating
from bcct_app.patients.models import Patient, Variable
from bcct_app.photographs import consent, proposals
from bcct_app.photographs.models import Photograph, Purpose
from bcct_app.rights import retention
from bcct_app.studies.models import Reading
from tests.factories import ACTOR

READER = trail.Named("user:careful")


def sign_on():
    """A member of the hospital's groups comes in, as if the provider had vouched for her."""
    person = Person("synthetic-subject", "Émilie", frozenset({"clinicians", "north"}))
    with override_settings(OIDC_ISSUER="https://sign-on.hospital.example"):
        return admission.admit(person)[0]


def answers():
    patients = Patient.objects.order_by("pk")
    proposed = Photograph.objects.filter(proposal__isnull=False).order_by("pk")
    signed_on = sign_on()
    found = {
        "who signs on": [signed_on.public_id, signed_on.username, signed_on.centres],
        "accounts": _values(User, "username", "is_active", "centres", "groups__name"),
        "keys": _values(ApiKey, "name", "scope", "centres", "revoked_at"),
        "whom careful has read": [each.identifier for each in patients if _was_read(each)],
        "who may be reviewed": [
            each.identifier for each in patients if consent.is_given(each, Purpose.REVIEW)
        ],
        "who is kept longer": list(
            retention.dated(ACTOR)
            .filter(kept_until__isnull=False)
            .values("identifier", "kept_until")
        ),
        "variables": _values(Variable, "name", "unit", "categories"),
        "schedules": _values(Schedule, "study__name", "months", "start", "window_months"),
        "endings": _values(Ending, "patient__identifier", "reason", "date"),
        "ratings": _values(Rating, "case__visit", "case__baseline", "grade", "change"),
        "readings": _values(Reading, "observer__name", "is_repeat", "landmarks", "assessment__lbc"),
        "proposals": [proposals.ready(each)["landmarks"] for each in proposed],
    }
    return json.loads(json.dumps(found, default=str))


def _values(model, *columns):
    return list(model.objects.order_by("pk").values_list(*columns))


def _was_read(patient):
    return trail.about([patient.public_id]).filter(actor=READER.actor_name).exists()
