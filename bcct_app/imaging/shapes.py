"""The likeliest 17 points, by the prior, whose spline follows the edge where that was seen.

The spline is linear in its points, so this is the mean of a Gaussian given linear observations. It
also fills in what no picture shows: where an operator would start and stop, and space the points.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from bcct_app.clinical import asymmetry
from bcct_app.clinical.landmarks import KNOTS

SPLINE = asymmetry.curve(np.eye(KNOTS).tolist())  # SPLINE @ knots is the curve.
ROUNDS = 4
PINNED_CM = 0.01


class Shape(NamedTuple):
    """A Gaussian over outlines, in cm."""

    mean: np.ndarray  # (KNOTS, 2)
    covariance: np.ndarray  # (2 KNOTS, 2 KNOTS)

    def following(self, points: np.ndarray, errors: np.ndarray, start: np.ndarray) -> np.ndarray:
        """Knots whose curve passes each point to within about its error, sought from `start`."""
        knots = start
        for _ in range(ROUNDS):
            curve = SPLINE @ knots
            nearest = cdist(points, curve).argmin(axis=1)
            across = normals(curve)[nearest]
            design = _design(SPLINE[nearest], across)
            knots = self._given(design, (across * points).sum(axis=1), errors).mean
        return knots

    def pinned(self, indices: np.ndarray, points: np.ndarray) -> "Shape":
        """Given that these knots are at these points."""
        design = np.kron(np.eye(KNOTS)[indices], np.eye(2))
        return self._given(design, points.ravel(), np.full(points.size, PINNED_CM))

    def spread(self, across: np.ndarray) -> np.ndarray:
        """The standard deviation of each point of the curve, in its direction `across`."""
        design = _design(SPLINE, across)
        return np.sqrt(((design @ self.covariance) * design).sum(axis=1))

    def _given(self, design: np.ndarray, values: np.ndarray, errors: np.ndarray) -> "Shape":
        shared = design @ self.covariance
        gain = np.linalg.solve(shared @ design.T + np.diag(errors**2), shared).T
        shift = gain @ (values - design @ self.mean.ravel())
        return Shape(self.mean + shift.reshape(KNOTS, 2), self.covariance - gain @ shared)


def normals(curve: np.ndarray) -> np.ndarray:
    """Unit vectors out of the breast, for a curve that runs from lateral to medial."""
    dx, dy = np.gradient(curve, axis=0).T
    return np.column_stack([dy, -dx]) / (np.hypot(dx, dy)[:, None] + 1e-9)


def nearest_knots(knots: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A knot of its own for each of up to KNOTS points."""
    return linear_sum_assignment(cdist(points, knots, "sqeuclidean"))[1]


def _design(weights: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The matrix that takes flattened knots to how far points of the curve lie in directions."""
    return (weights[:, :, None] * directions[:, None]).reshape(len(weights), 2 * KNOTS)
