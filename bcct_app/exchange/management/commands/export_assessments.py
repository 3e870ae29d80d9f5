import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.management import CommandError

from bcct_app.core import drafts
from bcct_app.exchange import exporting
from bcct_app.exchange.commands import PrintingCommand
from bcct_app.grading import regrading, versions
from bcct_app.patients.models import Patient

_CHOICES = ("rows", "coded", "landmarks", "variables")


class Command(PrintingCommand):
    help = "Export every patient and assessment, with reference and predicted grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--format",
            choices=exporting.FORMATS,
            help="by default, the suffix of --output, or else csv",
        )
        parser.add_argument(
            "--output", type=Path, metavar="FILE", help="write this file, and print nothing"
        )
        parser.add_argument(
            "--rows",
            choices=exporting.LAYOUTS,
            default="assessment",
            help="what has a row each; a visit's operators are averaged",
        )
        parser.add_argument(
            "--landmarks", action="store_true", help="add each assessment's marked points"
        )
        parser.add_argument(
            "--coded",
            action="store_true",
            help="replace identifiers by codes and dates by days from surgery, and leave out notes",
        )
        parser.add_argument(
            "--variables", action="store_true", help="with --coded, keep the unit's own variables"
        )
        parser.add_argument(
            "--model",
            metavar="NAME",
            help="score every row by this one model, in place of its stored grade",
        )
        parser.add_argument(
            "--codebook",
            type=Path,
            metavar="FILE",
            help="also write what each column holds, as .csv or .xlsx",
        )

    def handle(
        self, *, output: Path | None, codebook: Path | None, model: str | None, **options: Any
    ) -> None:
        format = options["format"] or _format_of(output)
        self._check_destinations(format, output, codebook)
        chosen = None if model is None else versions.named(model)
        if chosen is None and (notice := regrading.notice()):
            self.note(f"Warning: {notice}")
        with ExitStack() as files:
            # Opened first, so that a mistyped folder is not audited as an export.
            codebook_file = files.enter_context(_whole_file(codebook)) if codebook else None
            file = files.enter_context(_whole_file(output)) if output else None
            table = exporting.export(
                actor=self,
                patients=Patient.objects.visible_to(self),
                format=format,
                model=chosen,
                **{name: options[name] for name in _CHOICES},
            )
            if codebook and codebook_file:
                as_workbook = codebook.suffix.lower() == ".xlsx"
                exporting.write_codebook(codebook_file, table, as_workbook=as_workbook)
            if file:
                exporting.write_export(file, table)
            else:
                self._print(table)

    def _check_destinations(self, format: str, output: Path | None, codebook: Path | None) -> None:
        takes_bytes = hasattr(self.stdout, "buffer") and not self.stdout.isatty()
        if format != "csv" and not output and not takes_bytes:
            raise CommandError(f"A .{format} file is not text. Name it with --output FILE.")
        if codebook and codebook.suffix.lower() not in (".csv", ".xlsx"):
            raise CommandError("The codebook's name has to end in .csv or .xlsx.")
        if codebook and output and codebook.resolve() == output.resolve():
            raise CommandError("The codebook would replace the export. Give it another name.")

    def _print(self, table: exporting.Export) -> None:
        if table.format == "csv":
            self.print_table([table.headers])
            self.print_table(table.rows)
            return
        with tempfile.TemporaryFile() as file:  # Its writer may go back, which a pipe cannot.
            exporting.write_export(file, table)
            file.seek(0)
            shutil.copyfileobj(file, self.stdout.buffer)


def _format_of(output: Path | None) -> str:
    if output is None or not output.suffix:
        return "csv"
    suffix = output.suffix.lower().removeprefix(".")
    if suffix not in exporting.FORMATS:
        raise CommandError(
            f"An export cannot be a {output.suffix} file. End its name in .csv, .xlsx, .sav or "
            ".dta, or choose one of those with --format."
        )
    return suffix


@contextmanager
def _whole_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file():
            raise CommandError(f"{path} is not an ordinary file. Give the name of a file.")
        with drafts.whole_file(path.resolve()) as file:
            yield file
    except OSError as error:
        raise CommandError(
            f"Cannot write {path}: {error.strerror}. "
            "Choose a folder that exists, is yours and has room."
        ) from error
