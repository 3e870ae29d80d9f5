"""How the pages slow down as an installation grows, on synthetic assessments in SQLite."""

import shutil
from functools import partial
from pathlib import Path

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

import benchmarks._installation
from bcct_app.accounts.models import User
from bcct_app.core.access import Role
from benchmarks._report import median_times, milliseconds, print_table, verdict

SIZES = SMALL, LARGE = 1_000, 100_000
# The greatest ratio of the times, and how often each page is timed.
LIST, REPORT = (3, 15), (LARGE // SMALL, 3)


def run() -> bool:
    benchmarks._installation.start_afresh()
    user = User.objects.create(username="benchmark")
    user.groups.add(user.groups.model.objects.get(name=Role.CLINICIAN))
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    databases = [_copy_with(size) for size in SIZES]

    def searched(text: str) -> str:
        return client.post("/patients/", {"q": text})["Location"]

    pages = [
        ("Patient list", "/patients/", LIST),
        ("Its last page", f"/patients/?page={LARGE}", LIST),
        ("Searched, for one patient", searched("-000123"), LIST),
        ("Searched, matching everyone", searched("synthetic"), LIST),
        ("Home page", "/", LIST),
        ("Outcomes, reference grades", "/outcomes/", REPORT),
        ("Outcomes, predicted grades", "/outcomes/?grades=predicted", REPORT),
        ("Two groups compared", "/outcomes/compare/?start=12&end=23", REPORT),
    ]
    rows, verdicts, original = [], [], connection.settings_dict["NAME"]
    for name, url, (most, repeats) in pages:
        for database in databases:  # Loads the templates, and numbers its patients for the trail.
            _open(client, url, database, [])
        counts: list[list[int]] = [[], []]
        works = [partial(_open, client, url, *each) for each in zip(databases, counts, strict=True)]
        small, large = median_times(works, repeats)
        few, many = map(max, counts)
        verdicts.append(met := large / small <= most and few == many)
        figures = [milliseconds(small), milliseconds(large), f"{large / small:.1f}"]
        rows.append([name, *figures, f"at most {most}", f"{few} and {many}", verdict(met)])
    _use(original)
    header = ["Page", f"{SMALL:,}", f"{LARGE:,}", "Ratio", "Target", "Queries", ""]
    print_table("Median time to serve a page, by the number of assessments", header, rows)
    return all(verdicts)


def _copy_with(assessments: int) -> Path:
    """A database for each size, so that the two can take turns."""
    benchmarks._installation.fill_to(assessments)
    connection.close()
    copy = benchmarks._installation.FOLDER / f"{assessments}.sqlite3"
    return shutil.copyfile(connection.settings_dict["NAME"], copy)


def _use(database: Path) -> None:
    connection.close()
    connection.settings_dict["NAME"] = database


def _open(client: Client, url: str, database: Path, counts: list[int]) -> None:
    _use(database)
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url)
    assert response.status_code == 200
    assert b"<table" in response.content
    # A session is renewed by the clock, whatever the page.
    counts.append(sum("django_session" not in query["sql"] for query in queries))
