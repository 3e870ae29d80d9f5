"""Where real operators put the points: two Gaussians that `scripts/fit_prior.py` fits."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from bcct_app.clinical.landmarks import KNOTS

FILE = Path(__file__).with_name("prior.json")
# Student's t with this many degrees of freedom, since surgery gives the layout long tails.
TAILS = 8
# Each point may also stray by itself, so that a shape unlike any in the cohort can be followed.
KNOT_SPREAD_CM = 0.12


@cache
def _fitted() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(FILE.read_text()).items()}


def proportions(
    left: np.ndarray,
    right: np.ndarray,
    notch: np.ndarray | None = None,
    scale_mark: np.ndarray | None = None,
) -> list[float]:
    """The layout, whatever its size: one number for the nipples, and two for each further point.

    The nipples must not be crossed, and the notch must be above the other points.
    """
    width, drop = right - left
    found = [drop / width]
    if notch is not None:
        aside, depth = (left + right) / 2 - notch
        found += [aside / width, np.log(depth / width)]
        if scale_mark is not None:
            aside, height = scale_mark - notch
            found += [np.log(height / width), aside / height]
    return found


def oddness(layout: list[float]) -> float:
    """Minus the log density of some `proportions`, counted from the likeliest layout's."""
    count = len(layout)
    gap = layout - _fitted()["layout_mean"][:count]
    squared_distance = gap @ _precision(count) @ gap
    return float((TAILS + count) / 2 * np.log1p(squared_distance / TAILS))


@cache
def _precision(count: int) -> np.ndarray:
    return np.linalg.inv(_fitted()["layout_covariance"][:count, :count])


def usual_notch(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    depth = (right[0] - left[0]) * np.exp(_fitted()["layout_mean"][2])
    return (left + right) / 2 - (0, depth)


def outline(nipples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean (KNOTS, 2) and covariance (2 KNOTS, 2 KNOTS), given `Chest.nipples_from`."""
    fitted = _fitted()
    mean = fitted["outline_intercept"] + fitted["outline_coefficients"] @ nipples.ravel()
    modes = fitted["outline_modes"]
    return mean.reshape(KNOTS, 2), modes @ modes.T + KNOT_SPREAD_CM**2 * np.eye(2 * KNOTS)
