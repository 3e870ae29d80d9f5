from django.utils import timezone

from bcct_app.follow_up import endings, register
from bcct_app.follow_up.rule import add_months
from bcct_app.patients.models import Patient
from tests import factories
from tests.factories import ACTOR


def ago(months):
    return add_months(timezone.localdate(), -months)


def treated(identifier, months_ago, **values):
    """By the usual schedule she is due at 13 months, and overdue at 20."""
    return factories.register(identifier, surgery_date=ago(months_ago), **values)


def end(patient, reason="moved_away", months_ago=1, **more):
    endings.end_follow_up(actor=ACTOR, patient=patient, reason=reason, date=ago(months_ago), **more)


def state_of(patient):
    (entry,) = register.entries(ACTOR, Patient.objects.filter(pk=patient.pk))
    return entry.state
