"""The API on PostgreSQL under concurrent clients: grading beside a bare view, and list pages."""

import json
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urljoin

from benchmarks._report import milliseconds, print_table, verdict
from benchmarks._servers import postgresql_database, serving

SMALL, LARGE = 1_000, 100_000
CLIENTS, ROUNDS = 8, 3
GRADES_EACH, PAGES_EACH = 80, 2  # Calls by each client in a round.
CASE = json.dumps({"lbc": 1.2, "scar": 1, "colour": 1}).encode()


@dataclass
class Server:
    port: int
    key: str
    pages: dict[str, str]
    statuses: Counter[int] = field(default_factory=Counter)
    rows: int = 0  # In the last reply.

    def seconds_per_call(self, address: str, each: int, body: bytes | None = None) -> float:
        """By the clock, with every client calling at once: the inverse of the throughput."""
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}

        def client(_: int) -> list[tuple[int, bytes]]:
            replies = []
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as http:
                for _ in range(each):
                    http.request("POST" if body else "GET", address, body, headers)
                    response = http.getresponse()
                    replies.append((response.status, response.read()))
            return replies

        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            replies = [reply for some in pool.map(client, range(CLIENTS)) for reply in some]
        seconds = time.perf_counter() - start
        self.statuses.update(status for status, _ in replies)
        last = json.loads(replies[-1][1])
        self.rows = len(last.get("results") or last.get("entry", ()))
        return seconds / len(replies)


def run() -> bool:
    with _server(SMALL) as small, _server(LARGE) as large:
        routes = ("/bare/", "/api/v1/score/")
        bare, score = _medians(
            [partial(large.seconds_per_call, r, GRADES_EACH, CASE) for r in routes]
        )
        rows, growths = [], []
        for name in small.pages:
            calls = [
                partial(each.seconds_per_call, urljoin("/api/v1/", each.pages[name]), PAGES_EACH)
                for each in (small, large)
            ]
            few, many = _medians(calls)
            growths.append(many / few)
            counts = f"{small.rows}, {large.rows}"
            rows.append([name, counts, milliseconds(few), milliseconds(many), f"{many / few:.1f}"])
    header = ["Page", "Rows", f"At {SMALL:,}", f"At {LARGE:,}", "Ratio"]
    print_table(f"Time per page of synthetic records, with {CLIENTS} clients", header, rows)

    statuses = small.statuses + large.statuses
    errors, share, growth = statuses.total() - statuses[200], bare / score, max(growths)
    rates = f"{share:.2f} ({1 / score:.0f} and {1 / bare:.0f} a second)"
    targets = [
        ("Errors", f"{errors} in {statuses.total():,} calls", "none", not errors),
        ("Throughput of score / a bare view", rates, "at least 0.5", share >= 0.5),
        (f"Worst page at {LARGE:,} / at {SMALL:,}", f"{growth:.1f}", "at most 3", growth <= 3),
    ]
    print_table(
        "Targets for the API",
        ["Figure", "Measured", "Target", ""],
        [(*cells, verdict(met)) for *cells, met in targets],
    )
    return all(met for *_, met in targets)


def _medians(calls: Sequence[Callable[[], float]]) -> list[float]:
    """They take turns, so that a change of load falls on all alike. The first round warms up."""
    rounds = [[call() for call in calls] for _ in range(ROUNDS + 1)]
    return [statistics.median(timings) for timings in zip(*rounds[1:], strict=True)]


@contextmanager
def _server(size: int) -> Iterator[Server]:
    with (
        postgresql_database() as url,
        serving("benchmarks._api_server.serve", url, size) as (port, (key, pages)),
    ):
        yield Server(port, key, pages)
