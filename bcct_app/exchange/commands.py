"""What the commands that read and print tables share."""

import io
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from bcct_app.core.commands import BaseCommand
from bcct_app.spreadsheets import QUESTIONS, Options, Survey, survey
from bcct_app.spreadsheets.options import column_choice, flag, value_choice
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
        parser.add_argument("file", type=Path, help="CSV, TSV, .xlsx, .xls, .ods, .sav or .dta")
        for name, wording in QUESTIONS.items():
            parser.add_argument(flag(name), choices=wording.choices, default="", help=wording.text)
        parser.add_argument("--sheet", default="", metavar="NAME", help="of a workbook")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            type=_argument(column_choice),
            metavar='"HEADER=FIELD"',
            help='what a column holds, such as "Their header=lbc", "Their header=lbc@year 3" or '
            '"Their header=ignore"',
        )
        parser.add_argument(
            "--value",
            action="append",
            default=[],
            type=_argument(value_choice),
            metavar='"THEIRS=OURS"',
            help='what a word or code means, such as "Bom=good", "Esq=left" or --value=-99=missing',
        )
        parser.add_argument("--encoding", default="", metavar="NAME", help="such as cp1250")
        parser.add_argument("--header-row", type=int, metavar="N", help="if it is found wrongly")
        parser.add_argument(
            "--id-prefix", default="", metavar="TEXT", help="for the rows of BCCT.core's database"
        )

    def survey(self, *, file: Path, **given: Any) -> Survey:
        options = Options(
            answers={name: given[name] for name in QUESTIONS if given[name]},
            columns=dict(given["column"]),
            values=given["value"],
            **{name: given[name] for name in ("sheet", "encoding", "header_row", "id_prefix")},
        )
        try:
            with file.open("rb") as opened:
                content = opened.read(MOST_BYTES + 1)
            return survey(content, options, importer=self)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        except SeveralSheets as error:
            raise CommandError(f"{error} Choose one with --sheet NAME.") from error
        except Unreadable as error:
            raise CommandError(error) from error

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.note(f"Warning: {warning}")


def _argument(parse: Callable[[str], tuple[str, str]]) -> Callable[[str], tuple[str, str]]:
    """So that argparse prints the reason for a refusal."""

    def parsed(text: str) -> tuple[str, str]:
        try:
            return parse(text)
        except ValueError as error:
            raise ArgumentTypeError(error) from error

    return parsed
