"""What it costs to keep whom each export held, and to find one patient's exports among them all."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

import benchmarks._installation
from bcct_app.accounts.models import User
from bcct_app.audit import inclusions
from bcct_app.audit.models import Event, Inclusion
from bcct_app.core.bulk import BULK, insert_all
from bcct_app.patients.models import Patient
from benchmarks._report import median_times, milliseconds, print_table, seconds, verdict
from benchmarks.trail import MANY, add_events, open_page

PATIENTS, FEW_EXPORTS, MANY_EXPORTS = 50_000, 100, 3000
MOST_SLOWER, MOST_KILOBYTES, MOST_PAGE_RATIO = 1.15, 100, 3


def run() -> bool:
    benchmarks._installation.start_afresh()
    benchmarks._installation.fill_to(2 * PATIENTS)
    return all([_exports(), _her_page()])


def _exports() -> bool:
    empty, first = _size(), seconds(_export)
    numbered = _size()
    without, later = median_times([_export_naming_nobody, _export], repeats=3)
    kilobytes = (_size() - numbered) / 3 / 1000
    met = later / without <= MOST_SLOWER and kilobytes <= MOST_KILOBYTES
    print_table(
        f"A CSV export of {PATIENTS:,} synthetic patients (target for a later one: a ratio of at "
        f"most {MOST_SLOWER}, and {MOST_KILOBYTES} kB): {verdict(met)}",
        ["Export", "CPU s", "Ratio", "The database grows by"],
        [
            ["Without keeping whom it held", f"{without:.1f}", "", ""],
            [
                "The first",
                f"{first:.1f}",
                f"{first / without:.2f}",
                f"{(numbered - empty) / 1e6:.1f} MB",
            ],
            ["A later one", f"{later:.1f}", f"{later / without:.2f}", f"{kilobytes:.0f} kB"],
        ],
    )
    return met


def _her_page() -> bool:
    client = Client(HTTP_HOST="localhost")
    user = User.objects.create(username="benchmark")
    user.groups.set(user.groups.model.objects.filter(name="administrator"))
    address = f"{Patient.objects.earliest('pk').get_absolute_url()}trail/"
    pages = {"Everything": address, "Exports only": f"{address}?show=files"}
    works: list[Callable[[], object]] = [partial(open_page, client, url) for url in pages.values()]
    times = []
    for exports, events in ((FEW_EXPORTS, 10_000), (MANY_EXPORTS, MANY)):
        _repeat_the_export(exports)
        add_events(events - Event.objects.count())
        client.force_login(user)
        times.append(median_times(works, repeats=9))
    rows = [(name, few, many, many / few) for name, few, many in zip(pages, *times, strict=True)]
    print_table(
        f"Her trail, on SQLite (target: a ratio of at most {MOST_PAGE_RATIO})",
        [
            "Page",
            f"{FEW_EXPORTS} exports in 10,000 events",
            f"{MANY_EXPORTS:,} in {MANY:,}",
            "Ratio",
            "",
        ],
        [
            (
                name,
                milliseconds(few),
                milliseconds(many),
                f"{ratio:.1f}",
                verdict(ratio <= MOST_PAGE_RATIO),
            )
            for name, few, many, ratio in rows
        ],
    )
    return all(ratio <= MOST_PAGE_RATIO for *_, ratio in rows)


def _export() -> None:
    call_command("export_assessments", stdout=io.StringIO(), stderr=io.StringIO())


def _export_naming_nobody() -> None:
    with mock.patch.object(inclusions, "number", return_value=[]):
        _export()


@transaction.atomic
def _repeat_the_export(total: int) -> None:
    """Copies of a real export's rows, until there are this many exports."""
    exports = Event.objects.filter(action="assessments.exported")
    real = exports.earliest("pk")
    blocks = list(real.inclusions.values("block", "bits"))
    for _ in range(total - exports.count()):
        copy = Event.objects.create(actor=real.actor, action=real.action)
        insert_all([BULK.build(Inclusion, event=copy, **each) for each in blocks])


def _size() -> int:
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Path(connection.settings_dict["NAME"]).stat().st_size
