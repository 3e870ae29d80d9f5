"""The file's format: a zip of `manifest.json`, `tables/NAME.jsonl` and `files/`."""

import base64
import json
from collections.abc import Callable, Sequence
from datetime import date, datetime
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
        noun: manifest["tables"][table]["rows"] if table in manifest["tables"] else 0
        for noun, table in [("patient", "patients_patient"), ("assessment", "patients_assessment")]
    } | {"photograph": len(manifest["files"])}
    return get_text_list([f"{n:,} {noun}{pluralize(n)}" for noun, n in counts.items()], "and")


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_entry(name: str) -> str:
    return f"files/{name}"


def line(row: Sequence[Any]) -> bytes:
    return _encoder.encode(row).encode() + b"\n"


def reader(fields: Sequence[models.Field]) -> Callable[[bytes], list[Any]]:
    """The inverse of `line`, for rows of these fields."""
    return lambda text: [
        None if value is None else field.to_python(value)
        for field, value in zip(fields, json.loads(text), strict=True)
    ]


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
