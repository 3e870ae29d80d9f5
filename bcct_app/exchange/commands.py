"""What the commands that read and print tables share."""

import io
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from bcct_app.core.commands import BaseCommand
from bcct_app.spreadsheets import QUESTIONS, Options, Survey, survey
from bcct_app.spreadsheets.options import column_choice, flag
from bcct_app.tables import MOST_BYTES, SeveralSheets, Unreadable, csv_lines
from bcct_app.tables.writing import Row


class PrintingCommand(BaseCommand):
    def print_table(self, rows: Iterable[Row]) -> None:
        # Whatever the locale, or a name with an accent would stop the export halfway.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        for line in csv_lines(rows):
            self.stdout.write(line.removesuffix("\r\n"))


class ReadingCommand(PrintingCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV or .xlsx")
        for name, wording in QUESTIONS.items():
            parser.add_argument(flag(name), choices=wording.choices, default="", help=wording.text)
        parser.add_argument("--sheet", default="", metavar="NAME", help="of a workbook")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            type=_column,
            metavar='"HEADER=FIELD"',
            help='what a column holds, such as "Their header=lbc" or "Their header=ignore"',
        )

    def survey(self, *, file: Path, sheet: str, column: list[Any], **options: Any) -> Survey:
        answers = {name: options[name] for name in QUESTIONS if options[name]}
        try:
            with file.open("rb") as opened:
                content = opened.read(MOST_BYTES + 1)
            return survey(content, Options(answers, sheet, dict(column)))
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        except SeveralSheets as error:
            raise CommandError(f"{error} Choose one with --sheet NAME.") from error
        except Unreadable as error:
            raise CommandError(error) from error

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.note(f"Warning: {warning}")


def _column(text: str) -> tuple[str, str]:
    try:
        return column_choice(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from error
