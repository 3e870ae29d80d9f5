"""The Outcomes pages against release 1.0.0's, on the same 100,000 synthetic assessments."""

import gc
import re
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks._releases import both_releases, open_installation
from benchmarks._report import milliseconds, print_table, verdict

ASSESSMENTS, REPEATS, TARGET = 100_000, 3, 5
PAGES = {
    "Reference grades": "/outcomes/",
    "Predicted grades": "/outcomes/?grades=predicted",
    "Two groups compared": "/outcomes/compare/?start=12&end=23",
}
TABLES = ("term", "patient", "operation", "visit", "assessment", "prediction")
FEWEST_SHARED = 10  # Of a page's figures, for the two releases to be compared at all.
_FIGURE = re.compile(r'figure=([\w.]+)"[^>]*>([\d,]+)<')


def run() -> bool:
    with (
        tempfile.TemporaryDirectory(prefix="bcct-outcomes-") as folder,
        both_releases() as releases,
    ):
        current = releases.current.submit(_fill).result()
        releases.released.submit(open_installation, Path(folder)).result()
        released = releases.released.submit(_database).result()
        _copy_patients(current, released)
        for release in releases:
            release.submit(_warm_up).result()

        rows, verdicts = [], []
        for name, url in PAGES.items():
            turns = [
                [release.submit(_open, url).result() for release in releases]
                for _ in range(REPEATS)
            ]
            then, now = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
            (_, theirs), (_, ours) = turns[0]
            shared = theirs.keys() & ours.keys()
            same = sum(theirs[key] == ours[key] for key in shared)
            met = then / now >= TARGET and same == len(shared) >= FEWEST_SHARED
            verdicts.append(met)
            figures = [milliseconds(then), milliseconds(now), f"{then / now:.1f}"]
            rows.append([name, *figures, TARGET, f"{same} of {len(shared)}", verdict(met)])
    header = ["Page", "1.0.0", "Now", "Speed-up", "Target", "Same counts", ""]
    print_table(f"Median time to serve Outcomes, at {ASSESSMENTS:,} assessments", header, rows)
    return all(verdicts)


def _fill() -> Path:
    from benchmarks import _installation

    _installation.start_afresh()
    _installation.fill_to(ASSESSMENTS)
    return _database()


def _database() -> Path:
    from django.db import connection

    connection.close()
    return Path(connection.settings_dict["NAME"])


def _copy_patients(source: Path, target: Path) -> None:
    """In the columns that the target has, which is far quicker than upgrading a filled one."""
    with closing(sqlite3.connect(target)) as database, database:
        database.execute("ATTACH ? AS source", [str(source)])
        for table in (f"patients_{name}" for name in TABLES):
            described = database.execute(f"PRAGMA main.table_info({table})")
            columns = ", ".join(f'"{column[1]}"' for column in described)
            database.execute(
                f"INSERT INTO {table} ({columns}) SELECT {columns} FROM source.{table}"
            )


def _warm_up() -> None:
    """Load the code and the templates, with a question about few patients."""
    from django.contrib.auth.models import Group

    from bcct_app.accounts.models import User
    from bcct_app.core.access import Role
    from bcct_app.patients.models import Term

    User.objects.create(username="benchmark").groups.add(Group.objects.get(name=Role.CLINICIAN))
    surgeon = Term.objects.filter(kind="surgeon").earliest("pk")
    _open(f"/outcomes/compare/?grades=predicted&surgeon={surgeon.public_id}")


def _open(url: str) -> tuple[float, dict[str, str]]:
    """Its processor time, and each count that leads to patients."""
    from django.test import Client

    from bcct_app.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username="benchmark"))
    gc.collect()  # So that no page pays for clearing away the last.
    start = time.process_time()
    response = client.get(url)
    duration = time.process_time() - start
    assert response.status_code == 200
    return duration, dict(_FIGURE.findall(response.text))
