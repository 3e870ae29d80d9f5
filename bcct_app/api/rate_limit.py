"""Limiting each key's calls, minute by minute."""

from time import time

from django.conf import settings

from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api import tally
from bcct_app.api.problems import Problem


class TooManyCalls(Problem):
    def __init__(self, *, wait: int, is_first: bool) -> None:
        limit = settings.API_CALLS_PER_MINUTE
        detail = f"A key may make {limit:,} calls a minute. Try again in {wait} s."
        super().__init__(429, detail, headers={"Retry-After": str(wait)})
        self.is_first = is_first


def count_call(key: ApiKey) -> None:
    minute, second = divmod(int(time()), 60)
    number = tally.add(str(key.public_id), minute)
    if (excess := number - settings.API_CALLS_PER_MINUTE) > 0:
        raise TooManyCalls(wait=60 - second, is_first=excess == 1)
