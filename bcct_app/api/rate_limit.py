"""Counting each key's calls, minute by minute, across every process of an installation.

A call appends one byte to a file in the data folder, and the position that it reaches is its
number. Appending is atomic, so this needs no lock, and never waits for the database's.
"""

from time import time

from django.conf import settings

from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api.problems import Problem


class TooManyCalls(Problem):
    def __init__(self, *, wait: int, is_first: bool) -> None:
        limit = settings.API_CALLS_PER_MINUTE
        detail = f"A key may make {limit:,} calls a minute. Try again in {wait} s."
        super().__init__(429, detail, headers={"Retry-After": str(wait)})
        self.is_first = is_first


def count_call(key: ApiKey) -> None:
    minute, second = divmod(int(time()), 60)
    folder = settings.DATA_DIR / "rate-limit"
    folder.mkdir(exist_ok=True)
    with (folder / f"{key.public_id}.{minute}").open("ab", buffering=0) as tally:
        tally.write(b".")
        number = tally.tell()
    if number == 1:
        for old in folder.glob(f"{key.public_id}.*"):
            if int(old.suffix[1:]) < minute - 1:
                old.unlink(missing_ok=True)
    if (excess := number - settings.API_CALLS_PER_MINUTE) > 0:
        raise TooManyCalls(wait=60 - second, is_first=excess == 1)
