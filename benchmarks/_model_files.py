"""Reading and writing a built-in model's file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import benchmarks._installation  # noqa: F401
from bcct_app import grading
from bcct_app.grading.models import ModelVersion

FOLDER = Path(grading.__file__).parent / "built_in"


def as_file(title: str, definition: Mapping[str, Any]) -> str:
    return json.dumps({"title": title, **definition}, indent=2) + "\n"


def read(name: str) -> ModelVersion:
    return ModelVersion(name=name, definition=json.loads((FOLDER / f"{name}.json").read_bytes()))


def write(name: str, content: str) -> None:
    (FOLDER / f"{name}.json").write_text(content)
    print(f"Wrote {FOLDER / name}.json")


def rounded(value: Any, digits: int) -> Any:
    """To significant digits, so that machines agree and no patient's own score is shipped."""
    if isinstance(value, dict):
        return {key: rounded(each, digits) for key, each in value.items()}
    if isinstance(value, list | np.ndarray):
        return [rounded(each, digits) for each in value]
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value
