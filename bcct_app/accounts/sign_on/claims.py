"""The little that is read from a provider's claims. The rest is dropped."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bcct_app.accounts.sign_on.refusals import Cause, Refusal

Claims = Mapping[str, Any]

LONGEST_SUBJECT = 191  # As much as allauth can store.


@dataclass(frozen=True)
class Person:
    subject: str  # With the issuer, this is who they are. A name can pass to someone else.
    name: str  # Only a suggestion for a new account's username.
    groups: frozenset[str]


def person_from(id_token: Claims, user_info: Claims) -> Person:
    subject = id_token["sub"]
    if not (0 < len(subject) <= LONGEST_SUBJECT and subject.isprintable()):
        detail = f"Its sub claim has to have from 1 to {LONGEST_SUBJECT} printable characters."
        raise Refusal(Cause.BAD_ANSWER, detail)
    both = (id_token, user_info)
    names = _texts(both, "preferred_username", "upn", "name")
    return Person(subject, next(names, ""), frozenset(_texts(both, "groups", "roles")))


def _texts(sources: tuple[Claims, ...], *names: str) -> Iterator[str]:
    """One string is one value, and is never split: a group's name may hold spaces and commas."""
    for name in names:
        for claims in sources:
            value = claims.get(name)
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, str) and each and "\0" not in each:
                    yield each
