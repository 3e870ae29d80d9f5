"""The data that benchmarks share."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

GRADES = ["excellent", "good", "fair", "poor"]


class MissingDataError(Exception):
    """A benchmark needs reference data that are not here."""


def reference_table(name: str) -> pd.DataFrame:
    """A table of the real reference data, which may not be redistributed with the project."""
    root = Path(__file__).resolve().parent.parent
    path = root / os.environ.get("BCCT_REFERENCE_DIR", "../shared") / "data" / name
    if not path.is_file():
        raise MissingDataError(f"data/{name} was not found: set BCCT_REFERENCE_DIR.")
    return pd.read_csv(path)


def synthetic_cohort(size: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Invented patients for timing, never for accuracy: LBC, scar and colour, and a grade 0 to 3.

    One hidden severity drives all three measures, and the grade is the published rule's after noise
    is added to its score.
    """
    generator = np.random.default_rng(seed)
    severity = generator.gamma(2.6, 0.5, size)
    lbc = np.abs(generator.normal(1.3 * severity, 0.7)).round(1)
    scar = generator.normal(0.35 + 0.6 * severity, 0.4).clip(0, 3).round(2)
    colour = generator.normal(0.2 + 0.45 * severity, 0.35).clip(0, 3).round(2)
    X = np.column_stack([lbc, scar, colour])
    return X, np.digitize(generator.normal(X @ [0.33, 1.00, 0.31], 0.2), [1.38, 2.52, 3.92])
