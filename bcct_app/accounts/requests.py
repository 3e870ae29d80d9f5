from django.http import HttpRequest

from bcct_app.accounts.models import User
from bcct_app.accounts.sessions import SessionStore


class UserRequest(HttpRequest):
    """The type of a request to a view that `allow` guards: someone is signed in."""

    user: User
    session: SessionStore
