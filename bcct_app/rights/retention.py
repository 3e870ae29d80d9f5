"""Whose record has outlived the retention period, and keeping one for longer. Nothing is erased."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Greatest, NullIf, TruncDate
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.follow_up.models import Ending
from bcct_app.follow_up.rule import add_months
from bcct_app.patients import fields
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Operation, Patient, Visit
from bcct_app.rights.models import Extension

MOST_YEARS_LONGER = 30


def dated(actor: trail.Actor) -> QuerySet[Any]:
    """Everyone, with the day that her period `counts_from`, and the day she is `kept_until`."""
    dates = ["surgery_date", "radiotherapy_end"]
    of_rows = [
        _first(model.objects.visible_to(actor).filter(date__isnull=False), "-date", "date")
        for model in (Visit, Operation, Ending)
    ]
    never = Value(date.min)  # SQLite's greatest of a date and NULL is NULL.
    latest = NullIf(Greatest(*(Coalesce(each, never) for each in (*dates, *of_rows))), never)
    return Patient.objects.visible_to(actor).annotate(
        counts_from=Coalesce(latest, TruncDate("created_at")),
        kept_until=_first(Extension.objects.visible_to(actor), "-pk", "until"),
    )


def to_review(actor: trail.Actor, years: int) -> QuerySet[Patient]:
    """Those whose period is over, and whom nobody has decided to keep. The oldest come first."""
    today = timezone.localdate()
    over = dated(actor).filter(counts_from__lt=add_months(today, -12 * years))
    return over.filter(Q(kept_until=None) | Q(kept_until__lt=today)).order_by("counts_from", "pk")


def kept_longer(actor: trail.Actor) -> QuerySet[Patient]:
    return dated(actor).filter(kept_until__gte=timezone.localdate()).order_by("kept_until", "pk")


@transaction.atomic
def keep_longer(*, actor: trail.Actor, patient: Patient, until: date, reason: str) -> None:
    """It replaces any earlier decision, so that a mistyped year can be mended."""
    today = timezone.localdate()
    if not today <= until <= add_months(today, 12 * MOST_YEARS_LONGER):
        fault = f"Give a day from today to {MOST_YEARS_LONGER} years ahead."
        raise ValidationError({"until": fault})
    reason = fields.clean_reason(reason)
    patient = lock_patient(patient)
    Extension.objects.create(patient=patient, until=until, reason=reason)
    trail.record(
        actor=actor,
        action="retention.extended",
        subject=patient,
        patient=patient,
        after={"kept_until": until},
        reason=reason,
    )


def _first(rows: QuerySet[Any], order: str, column: str) -> Subquery:
    return Subquery(rows.filter(patient=OuterRef("pk")).order_by(order).values(column)[:1])
