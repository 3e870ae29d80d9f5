"""Grading and reading, idle and then behind an import, with writers and exports waiting."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import requests

from benchmarks._report import milliseconds, print_table, verdict
from benchmarks._servers import postgresql_database, serving

STORED, IMPORTED = 100_000, 40_000
WRITERS, EXPORTS = 16, 8
IDLE_ROUNDS = 100
MOST_TIMES_IDLE = 5
CASE = {"lbc": 1.2, "scar": 1, "colour": 1}

Reader = Callable[[], requests.Response]


def run() -> bool:
    with postgresql_database() as url:
        rows = [*_measure("SQLite", ""), *_measure("PostgreSQL", url)]
    header = ["Database", "Request", "Idle, median", "Under load, 95th centile", "Ratio", "Slowest"]
    print_table(
        f"By the clock. The target for each ratio is at most {MOST_TIMES_IDLE}",
        [*header, "Requests", ""],
        rows,
    )
    return all(row[-1] == verdict(True) for row in rows)


class Site:
    def __init__(self, port: int, key: str, sessions: list[str], her_page: str) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self.key, self.her_page = key, her_page
        self.system = self.new_system()
        self.browsers = [requests.Session() for _ in sessions]
        for browser, session in zip(self.browsers, sessions, strict=True):
            browser.cookies["bcct_session"] = session

    def new_system(self) -> requests.Session:
        system = requests.Session()
        system.headers["Authorization"] = f"Bearer {self.key}"
        return system

    def grade(self) -> requests.Response:
        return self.system.post(f"{self.url}/api/v1/score/", json=CASE)

    def open_her_page(self) -> requests.Response:
        return self.browsers[0].get(self.url + self.her_page, allow_redirects=False)

    def ask_for_exports(self) -> None:
        for browser in self.browsers:
            browser.get(address := f"{self.url}/export/")
            form = {"format": "csv", "csrfmiddlewaretoken": browser.cookies["bcct_csrf"]}
            assert "/jobs/" in browser.post(address, form).url

    def upload(self) -> str:
        """The import's address, once its file has been checked."""
        lines = ["patient_id,lbc", *(f"IMPORTED-{number},1.5" for number in range(IMPORTED))]
        file = {"file": ("synthetic.csv", "\n".join(lines))}
        run = self.system.post(f"{self.url}/api/v1/imports/", files=file).json()
        address = f"{self.url}/api/v1/imports/{run['id']}/"
        self.wait_until(address, lambda run: run["review"])
        return address

    def start_storing(self, address: str) -> None:
        """Returns when the import has locked the file's first patients."""
        digest = self.system.get(address).json()["review"]["digest"]
        self.system.post(f"{address}confirm/", json={"digest": digest}).raise_for_status()
        self.wait_until(address, lambda run: run["job"]["percent"] > 0)

    def wait_until(self, address: str, condition: Callable[[Any], object]) -> None:
        while not condition(run := self.system.get(address).json()):
            assert run["job"]["state"] != "failed", run["job"]["message"]
            time.sleep(0.2)

    def write_until_saved(self, number: int, saved: threading.Event) -> Counter[int]:
        """It tries again at once, so that it is always waiting."""
        system, statuses = self.new_system(), Counter[int]()
        values: dict[str, Any] = {"patient_id": f"IMPORTED-{number}", "operator": "Writer", **CASE}
        while set(statuses) <= {503}:
            reply = system.post(f"{self.url}/api/v1/assessments/", json=values)
            statuses[reply.status_code] += 1
        saved.set()
        return statuses


def _measure(database: str, url: str) -> list[list[object]]:
    with serving("benchmarks._load_server.serve", url, STORED) as (port, sent):
        site = Site(port, *sent)
        readers = {"`score/`": site.grade, "A patient's page": site.open_her_page}
        address = site.upload()
        idle = [_time_each(list(readers.values())) for _ in range(IDLE_ROUNDS)]

        site.ask_for_exports()
        site.start_storing(address)
        loaded, saved = [], threading.Event()
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(site.write_until_saved, each, saved) for each in range(WRITERS)]
            while not saved.is_set():
                loaded.append(_time_each(list(readers.values())))
        statuses = sum((each.result() for each in writers), Counter[int]())
    assert statuses[201] == WRITERS, statuses
    assert statuses[503] >= WRITERS, "The import was over too soon."

    rows = []
    for name, usual, times in zip(readers, np.median(idle, 0), np.transpose(loaded), strict=True):
        slow = np.percentile(times, 95)
        figures = [milliseconds(usual), milliseconds(slow), f"{slow / usual:.1f}"]
        met = slow <= MOST_TIMES_IDLE * usual
        rows.append([database, name, *figures, milliseconds(times.max()), len(times), verdict(met)])
    return rows


def _time_each(readers: Sequence[Reader]) -> list[float]:
    times = []
    for read in readers:
        start = time.perf_counter()
        assert read().status_code == 200
        times.append(time.perf_counter() - start)
    return times
