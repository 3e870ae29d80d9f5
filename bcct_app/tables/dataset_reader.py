"""The table in an SPSS or Stata file. Use it through `datasets`, since it can crash."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bcct_app.tables import dataset_values, encodings, limits
from bcct_app.tables.limits import Unreadable, WrongEncoding
from bcct_app.tables.table import Table

_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_CELL_BYTES = 8
# pyreadstat holds what it reads as Python's objects, at about 40 bytes a cell.
_CELLS_AT_ONCE = 4_000_000


class Dataset:
    """Made from the file's description of itself, so one past a limit is refused unread."""

    def __init__(self, content: bytes, chosen_encoding: str = "") -> None:
        self._content = content
        self._program = _program(content)
        self._is_spss = self._program == "SPSS"
        self._chosen_encoding = chosen_encoding
        if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-100:]:
            raise damaged(self._content)
        # Any bytes are Latin-1, so that the counts can be had even where the encoding is wrong.
        _, about = self._read("latin1", metadataonly=True)
        limits.check_columns(about.number_columns)
        if not about.number_columns:
            raise Unreadable("The file is empty.")
        self._row_count = about.number_rows
        if self._row_count is None:  # SPSS does not have to state it.
            first = about.column_names[:1]
            columns, _ = self._read("latin1", usecols=first, row_limit=limits.MOST_ROWS + 1)
            self._row_count = len(columns[first[0]])
        limits.check_rows(self._row_count)
        widths = [max(width, _CELL_BYTES) for width in about.variable_storage_width.values()]
        self.unpacked_size: int = max(len(content), self._row_count * sum(widths))
        if self.unpacked_size > limits.MOST_UNPACKED_BYTES:
            raise Unreadable(
                f"Unpacked, the file is larger than {limits.MOST_UNPACKED_BYTES // limits.MEGABYTE}"
                " MB. Delete the variables that are not needed, or split it."
            )

    def table(self) -> Table:
        """Its rows are numbered from 1, as SPSS and Stata number them."""
        own = self._own_encoding()
        chosen = "" if own == "utf-8" else self._chosen_encoding
        _, about = self._read(chosen, metadataonly=True)
        table = Table(list(about.column_names))
        table.form = "An SPSS file" if self._is_spss else "A Stata file"
        table.labels = [(label or "").strip() for label in about.column_labels]
        table.value_labels = [about.variable_value_labels.get(name, {}) for name in table.headers]
        if own != "utf-8":
            table.encoding, table.is_encoding_detected = chosen or own, not chosen
        for number, cells in enumerate(self._rows(chosen, len(table.headers)), 1):
            if any(cells):
                table.append(number, list(cells))
        if not table:
            raise Unreadable("The file has no rows.")
        return table

    def _own_encoding(self) -> str:
        """What the file says, or what is usual where it is silent. Only UTF-8 can be trusted."""
        if _UNICODE_STATA.match(self._content):
            return "utf-8"
        if self._is_spss:
            with suppress(Unreadable):
                _, about = self._read("", metadataonly=True)
                return encodings.canonical(about.file_encoding or encodings.WESTERN)
        return encodings.WESTERN

    def _rows(self, encoding: str, width: int) -> Iterator[tuple[str, ...]]:
        step = _CELLS_AT_ONCE // width
        for offset in range(0, self._row_count, step):
            count = min(step, self._row_count - offset)
            # It leaves declared and extended missing values empty.
            columns, about = self._read(encoding, row_offset=offset, row_limit=count)
            texts = []
            for name in about.column_names:
                if len(columns[name]) != count:
                    raise damaged(self._content)
                variable = dataset_values.Variable(
                    display_format=about.original_variable_types[name] or "",
                    labels=about.variable_value_labels.get(name, {}),
                    is_single_precision=about.readstat_variable_types[name] == "float",
                )
                texts.append(variable.texts(columns.pop(name)))
            yield from zip(*texts, strict=True)

    def _read(self, encoding: str, **options: Any) -> tuple[Any, Any]:
        import pyreadstat

        read: Any = pyreadstat.read_sav if self._is_spss else pyreadstat.read_dta
        try:
            with warnings.catch_warnings(action="ignore"):
                return read(
                    io.BytesIO(self._content),
                    encoding=_iconv_name(encoding) or None,
                    output_format="dict",
                    disable_datetime_conversion=True,  # It knows few of the formats of dates.
                    **options,
                )
        except Exception as error:  # A damaged file fails in any number of ways.
            if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
                raise WrongEncoding(
                    f"The text in this {self._program} file could not be read. Choose its encoding "
                    f"(--encoding on the command line), or save it again from {self._program}."
                ) from error
            raise damaged(self._content) from error


def damaged(content: bytes) -> Unreadable:
    program = _program(content)
    return Unreadable(
        f"The {program} file is damaged or incomplete. Open it in {program} and save it again."
    )


def _program(content: bytes) -> str:
    return "SPSS" if content.startswith(b"$FL") else "Stata"


def _iconv_name(encoding: str) -> str:
    if encoding == "mac-roman":
        return "MACINTOSH"
    return encoding.upper().replace("EUC_", "EUC-").replace("ISO8859", "ISO-8859")
