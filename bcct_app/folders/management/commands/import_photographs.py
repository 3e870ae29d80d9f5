import csv
import signal
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from bcct_app.audit import trail
from bcct_app.core.commands import BaseCommand
from bcct_app.folders import batches, disk, loading, planning
from bcct_app.folders.loading import Order, Outcome
from bcct_app.folders.models import Batch
from bcct_app.folders.naming import ORDERS
from bcct_app.folders.options import Answers
from bcct_app.folders.patterns import Pattern
from bcct_app.folders.planning import File, State
from bcct_app.folders.questions import SAME, SEPARATE, Questions
from bcct_app.patients import showing
from bcct_app.photographs import files as stored_files
from bcct_app.photographs.models import Purpose

SECONDS_BETWEEN_REPORTS = 5
_COLUMNS = ("file", "patient_id", "visit", "assessed_on", "view", "new_patient", "state", "note")
_CARRY_ON = "What is stored stays, and running this again carries on from there."


class Command(BaseCommand):
    help = "Store a folder of photographs, uncropped, reading patient and visit from their names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument(
            "--pattern",
            action="append",
            required=True,
            help='such as "{patient_id}_{visit}". It may also hold {assessed_on}, {view}, {ignore} '
            "and /. Repeat it for names of another form",
        )
        parser.add_argument(
            "--consent",
            choices=Purpose.values,
            required=True,
            help="what every patient has consented to; review includes care",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="print how the names are read, and store nothing"
        )
        parser.add_argument("--date-order", choices=ORDERS, help="for a date such as 03-04-2024")
        parser.add_argument(
            "--value", action="append", default=[], metavar="WORD=VIEW", help="for an unknown view"
        )
        for name in ("patients", "visits"):
            parser.add_argument(
                f"--similar-{name}", choices=(SAME, SEPARATE), help=f"for look-alike {name}"
            )

    def handle(self, *, folder: Path, consent: str, dry_run: bool, **options: Any) -> None:
        patterns = [Pattern(text) for text in options["pattern"]]
        answers = Answers(patterns, options)
        questions, purpose = Questions(answers.to), Purpose(consent)
        files = disk.files_in(folder)
        plan = partial(planning.plan, patterns=patterns, questions=questions, purpose=purpose)
        if dry_run:
            plan(self, files)
            self._print_readings(folder, files)
        else:
            # Before the plan, so that any erasure after it stops the storing.
            with batches.passing(self) as batch, _stopping_cleanly():
                plan(self, files)
                self._store(folder, files, batch, purpose)
        self._report_unused(files, answers.ways_out(questions))

    def _print_readings(self, folder: Path, files: Sequence[File]) -> None:
        named = (file.place.patient_id for file in files if file.place)
        if shown := showing.ids_named(self, named, alike=True):
            trail.record_read(actor=self, action="folder_plan.viewed", read=shown)
        table = csv.writer(self.stdout, delimiter="\t", lineterminator="\n")
        table.writerow(_COLUMNS)
        for file in files:
            if file.state is State.READY:
                disk.look_inside(folder, file)
            patient_id, day, label, view = file.place or (None, None, None, None)
            read = (patient_id, label, day, view, "yes" if file.is_new_patient else "")
            table.writerow((disk.shown(file.path), *read, file.state, disk.shown(file.note)))
        ready, new = len(planning.placed(files)), _count_new_patients(files)
        self.note(f"Nothing was stored. Files ready: {ready:,}. New patients: {new:,}.")

    def _store(self, folder: Path, files: Sequence[File], batch: Batch, purpose: Purpose) -> None:
        stored_files.sweep()
        ready = planning.placed(files)
        counts: Counter[Outcome | None] = Counter()
        next_report = 0.0
        try:
            for number, (file, place) in enumerate(ready, 1):
                order = Order(place, file.patient, file.visit, purpose, file.formers)
                counts[self._store_one(folder, file, batch, order)] += 1
                if number == len(ready) or time.monotonic() > next_report:
                    self.note(f"{number:,} of {len(ready):,}")
                    next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
        finally:
            new = _count_new_patients([file for file, _ in ready[: counts.total()]])
            self.stdout.write(
                f"Stored: {counts[Outcome.STORED]:,}. "
                f"Stored before: {counts[Outcome.STORED_BEFORE]:,}. New patients: {new:,}."
            )

    def _store_one(self, folder: Path, file: File, batch: Batch, order: Order) -> Outcome | None:
        try:
            content = disk.read(folder / file.path)
            outcome, note = loading.load(actor=self, batch=batch, order=order, file=content)
        except ValidationError as fault:
            file.refuse(fault)
            return None
        except batches.Gone as gone:
            raise CommandError(str(gone)) from None
        except OSError as error:
            raise CommandError(f"{loading.cannot_write(error)} {_CARRY_ON}") from None
        if note:
            self.note(f"{disk.shown(file.path)}: {note}")
        return outcome

    def _report_unused(self, files: Sequence[File], ways_out: Sequence[str]) -> None:
        unused = [file for file in files if file.state in (State.UNUSABLE, State.WAITING)]
        for file in unused:
            self.note(disk.shown(f"{file.path}: {file.note}"))
        if unused:
            total = f"Files that could not be used: {len(unused):,} of {len(files):,}."
            raise CommandError("\n".join([total, *map(disk.shown, ways_out)]))


def _count_new_patients(files: Sequence[File]) -> int:
    return len({place.patient_id for file, place in planning.placed(files) if file.is_new_patient})


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A service manager's SIGTERM then undoes the file in hand, as Ctrl-C does."""
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)
