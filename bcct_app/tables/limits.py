"""How large a table may be. Each limit is well above a unit's real use."""

MEGABYTE = 1024 * 1024
MOST_BYTES = 50 * MEGABYTE
MOST_ROWS = 200_000
MOST_COLUMNS = 2000
MOST_UNPACKED_BYTES = 400 * MEGABYTE
# Sheets are streamed, but a workbook's other parts are held in memory whole.
MOST_HELD_BYTES = 40 * MEGABYTE
# The header is looked for in this many filled rows.
OPENING_ROWS = 50

SAVE_AS = "Save it as “CSV UTF-8” or as an Excel workbook (.xlsx)."
HAS_PASSWORD = "The workbook has a password. Open it, and save a copy without one."


class Unreadable(Exception):
    """The file as a whole cannot be read. The message names the cause and the way out."""


class WrongEncoding(Unreadable):
    """The file may be read once its encoding is chosen, so a page should offer the choice."""


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(
            f"The file is larger than {MOST_BYTES // MEGABYTE} MB. Split it into smaller files."
        )


def check_unpacked(size: int, held: int) -> None:
    if size > MOST_UNPACKED_BYTES or held > MOST_HELD_BYTES:
        raise Unreadable(
            f"Unpacked, the workbook is larger than {MOST_UNPACKED_BYTES // MEGABYTE} MB, "
            f"or holds over {MOST_HELD_BYTES // MEGABYTE} MB of text. "
            "Save the one sheet as CSV, or split it."
        )


def check_text(length: int) -> None:
    """A small file can put one long text, or a cell far to the right, in every row."""
    if length > MOST_UNPACKED_BYTES:
        raise Unreadable(
            f"The table holds more than {MOST_UNPACKED_BYTES // MEGABYTE} MB of text. "
            "Delete the columns that are not needed, or split it."
        )


def check_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise Unreadable(f"The file has more than {MOST_ROWS:,} rows. Split it into smaller files.")


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise Unreadable(
            f"The file has more than {MOST_COLUMNS:,} columns. Delete those that are not needed."
        )
