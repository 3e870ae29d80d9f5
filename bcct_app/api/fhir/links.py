"""A Bundle's links. What was posted to keep it out of a proxy's log stays out of them.

A client follows a link by GET, so the conditions of a posted search go in it encrypted. Nothing is
stored, so that a search needs no lock and leaves nothing to erase.
"""

import zlib
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.crypto import salted_hmac

from bcct_app.api.fhir.search import CURSOR, is_condition

SEALED = "_sealed"


def of_page(address: str, query: QueryDict, next_cursor: str | None) -> dict[str, str]:
    links = {"self": f"{address}?{query.urlencode()}"}
    if next_cursor:
        following = query.copy()
        following[CURSOR] = next_cursor
        links["next"] = f"{address}?{following.urlencode()}"
    return links


def sealed(query: QueryDict) -> QueryDict:
    """With all its conditions in one parameter, since a slip can put an identifier in any."""
    shown, hidden = QueryDict(mutable=True), QueryDict(mutable=True)
    for name, values in query.lists():
        (hidden if is_condition(name) else shown).setlist(name, values)
    if hidden:
        # Compressed, or a search for many patients would give a link too long to follow.
        packed = zlib.compress(hidden.urlencode().encode())
        shown[SEALED] = _cipher().encrypt(packed).decode()
    return shown


def unsealed(query: QueryDict) -> QueryDict:
    opened = query.copy()
    for token in opened.pop(SEALED, []):
        try:
            packed = _cipher().decrypt(token.encode())
        except InvalidToken:
            advice = "This link is damaged or out of date. Post the search again."
            raise ValidationError({SEALED: advice}) from None
        opened.update(QueryDict(zlib.decompress(packed)))
    return opened


def _cipher() -> Fernet:
    key = salted_hmac("api.fhir.links", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
