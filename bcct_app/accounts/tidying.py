"""Clearing what has expired. Each step looks before it writes, as it runs every few seconds."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from bcct_app.accounts import throttling
from bcct_app.accounts.models import Failure, Invitation, User
from bcct_app.audit import trail


def clear_expired() -> None:
    now = timezone.now()
    for session in Session.objects.filter(expire_date__lte=now):
        _time_out(session)
    links = Invitation.objects.filter(expires_at__lte=now)
    failures = Failure.objects.filter(at__lte=now - throttling.WINDOW)
    for expired in (links, failures):
        if expired.exists():
            expired.delete()


@transaction.atomic
def _time_out(session: Session) -> None:
    deleted, _ = Session.objects.filter(pk=session.pk, expire_date=session.expire_date).delete()
    user = User.objects.filter(pk=session.get_decoded().get(SESSION_KEY, 0)).first()
    if deleted and user:
        batch = trail.Batch(at=session.expire_date)
        trail.record(actor=user, action="user.timed_out", subject=user, batch=batch)
        batch.save()
