"""The file's format: a zip of `manifest.json`, `tables/NAME.jsonl` and `files/`."""

import base64
import json
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypedDict
from uuid import UUID

from django.db import models
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

FORMAT = 1
MANIFEST = "manifest.json"


class Table(TypedDict):
    columns: list[str]
    rows: int


class Manifest(TypedDict):
    format: int
    made_at: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: list[str]


def contents(manifest: Manifest) -> str:
    counts = {
        "patient": _row_count(manifest, "patients_patient"),
        "assessment": _row_count(manifest, "patients_assessment"),
        "photograph": len(manifest["files"]),
    }
    phrases = [f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items()]
    return get_text_list(phrases, "and")


def _row_count(manifest: Manifest, table: str) -> int:
    if table not in manifest["tables"]:
        return 0
    return manifest["tables"][table]["rows"]


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"


def begins_as_backup(path: Path) -> bool:
    """Whether its first entry is a table. A zip names that entry from its 31st byte."""
    with path.open("rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and start[30:].startswith(b"tables/")


def file_entry(name: str) -> str:
    return f"files/{name}"


def encode_row(row: Sequence[Any]) -> bytes:
    return _encoder.encode(row).encode() + b"\n"


def decode_row(line: bytes, fields: Sequence[models.Field]) -> list[Any]:
    """The inverse of `encode_row`, for a row of these fields."""
    row = []
    for field, value in zip(fields, json.loads(line), strict=True):
        if value is not None:
            value = field.to_python(value)
        row.append(value)
    return row


def _as_text(value: object) -> str:
    """Django's own encoder would cut times to the millisecond."""
    match value:
        case datetime() | date():
            return value.isoformat()
        case UUID():
            return str(value)
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


_encoder = json.JSONEncoder(default=_as_text, separators=(",", ":"))
