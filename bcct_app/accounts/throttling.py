"""Limits on guessing. They count against an account, and never against a whole address."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone

from bcct_app.accounts import names
from bcct_app.accounts.models import Failure, User
from bcct_app.audit import trail
from bcct_app.core import busy

WINDOW = timedelta(minutes=15)
FROM_ONE_ADDRESS = 5
# Anyone can get a password wrong, so that alone should not easily keep its owner out everywhere.
FROM_ANYWHERE = {Failure.Secret.PASSWORD: 20, Failure.Secret.CODE: 5}


@dataclass(frozen=True)
class Lock:
    secret: str
    address: str | None  # None if it holds everywhere.
    until: datetime

    @property
    def until_shown(self) -> str:
        """Rounded up, so that it is open again by then."""
        return f"{timezone.localtime(self.until + timedelta(minutes=1)):%H:%M}"


def address(request: HttpRequest) -> str:
    """Behind a proxy the web server sets this. Headers are anyone's to forge."""
    return request.META.get("REMOTE_ADDR", "")[:100]


@contextmanager
def guessing(request: HttpRequest, username: str, secret: Failure.Secret) -> Iterator[None]:
    """Guard a check that raises ValidationError at a wrong guess. Use it outside a transaction."""
    user = User.objects.named(username)
    # Counted before it is checked, so that guesses made all at once cannot pass the limit.
    try:
        guess = Failure.objects.create(
            account=_account(user, username), secret=secret, address=address(request)
        )
    except busy.Busy:
        raise ValidationError(busy.MESSAGE) from None
    anywhere = Failure.objects.filter(
        account=guess.account, secret=secret, at__gt=guess.at - WINDOW
    )
    here = anywhere.filter(address=guess.address)
    left = min(FROM_ONE_ADDRESS - here.count(), FROM_ANYWHERE[secret] - anywhere.count())
    if left < 0:
        guess.delete()
        raise _locked_out(guess)
    try:
        yield
    except ValidationError:
        cause = f"wrong {secret}" if user else "no such account"
        record_failure(request, user, cause)
        if left == 0:
            record_failure(request, user, "too many attempts", action="user.locked_out")
        raise
    here.filter(pk__lte=guess.pk).delete()


def record_failure(
    request: HttpRequest, user: User | None, cause: str, action: str = "user.sign_in_failed"
) -> None:
    """It never holds what was typed: people type their password into the username's box."""
    actor = request.user if request.user.is_authenticated else trail.ANONYMOUS
    after = {"cause": cause, "address": address(request)}
    trail.record(actor=actor, action=action, subject=user, after=after)


def forgive(user: User, secret: Failure.Secret) -> None:
    Failure.objects.filter(account=_account(user, user.username), secret=secret).delete()


def locks_on(user: User) -> list[Lock]:
    """What keeps them out just now, the longest first."""
    if user.uses_sign_on:
        return []  # Their provider does its own counting.
    return _locks(_account(user, user.username))


def _locks(account: str) -> list[Lock]:
    recent = Failure.objects.filter(account=account, at__gt=timezone.now() - WINDOW)
    counts: Counter[tuple[str, str | None]] = Counter()
    locks: list[Lock] = []
    # Counting back from the newest, a lock lasts until the guess that fills its limit is too old.
    for guess in recent.order_by("-at"):
        anywhere = FROM_ANYWHERE[Failure.Secret(guess.secret)]
        counts.update([(guess.secret, None), (guess.secret, guess.address)])
        if counts[guess.secret, None] > anywhere:
            continue  # The lock that holds everywhere outlasts any that this could add.
        if counts[guess.secret, None] == anywhere:
            locks.append(Lock(guess.secret, None, guess.at + WINDOW))
        elif counts[guess.secret, guess.address] == FROM_ONE_ADDRESS:
            locks.append(Lock(guess.secret, guess.address, guess.at + WINDOW))
    return locks


def _locked_out(guess: Failure) -> ValidationError:
    until = guess.at
    for lock in _locks(guess.account):
        if lock.secret == guess.secret and lock.address in (None, guess.address):
            until = max(until, lock.until)
    minutes = max(1, ceil((until - guess.at) / timedelta(minutes=1)))
    wait = "a minute" if minutes == 1 else f"{minutes} minutes"
    return ValidationError(
        f"Too many wrong attempts. Try again in {wait}, "
        "or ask an administrator to unlock your account."
    )


def _account(user: User | None, typed: str) -> str:
    if user:
        return str(user.public_id)
    # An unknown name is limited like any other, or the limit would tell which names exist.
    # Twelve bits of its hash are too few to recover a password from.
    return hashlib.sha256(names.key_for(typed).encode()).hexdigest()[:3]
