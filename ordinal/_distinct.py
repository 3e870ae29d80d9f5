"""Merging equal rows."""

import numpy as np


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(table, axis=0, return_inverse=True)`, which compares rows far more slowly."""
    order = np.lexsort(table.T[::-1])
    ordered = table[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    positions = np.empty(len(table), dtype=int)
    positions[order] = is_new.cumsum() - 1
    return ordered[is_new], positions
