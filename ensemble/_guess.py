"""A quick guess at the multipliers of many oSVMs, for the active set to start from.

It affects the speed and never the solution, so single precision will do. The method is
Peaceman-Rachford splitting, a form of ADMM. With constraints aᵢ, costs cᵢ and stiffnesses rᵢ, the
multipliers are α = clip(z, 0, c), and a sweep is

    u = 2α − z,      θ = (P + Σ rᵢaᵢaᵢᵀ)⁻¹ Σ (uᵢ + rᵢ) aᵢ,      zᵢ = uᵢ + 2rᵢ (1 − aᵢᵀθ).

That is a small part of an interior-point step, as the matrix stays the same for a round of sweeps
and problems share their rows. Between rounds, the rows nearest their margins are made the stiffest.
"""

import numpy as np

from ordinal.internal import Replicas, penalty

_SHORT_RUN, _LONG_RUN = (4, 6), (6, 10)  # Rounds, and sweeps in each.
_SMALL_BATCH = 30  # Its sweeps cost so much less than the active set's steps that a long run pays.
# A row's stiffness is its cost over its looseness, which grows with its distance from the margin.
_FIRST_LOOSENESS, _LEAST_LOOSENESS, _LOOSENESS_BY_DISTANCE = 5.0, 0.05, 7.0


@np.errstate(all="ignore")  # Overflow makes a bad guess, but still one within the bounds.
def guess_multipliers(
    features: np.ndarray, replicas: Replicas, costs: np.ndarray, h: float
) -> np.ndarray:
    """Multipliers (S, K, m) for S sets of features (S, n, p), each under K costs (S, K, n)."""
    n_sets, count, _ = costs.shape
    constraints = _Constraints(features, replicas, h)
    # The K problems lie along the last axis, which keeps NumPy's inner loops long.
    bounds = costs.mT.take(replicas.source, axis=1)
    rough_bounds = bounds.astype(np.float32)
    zero = np.zeros_like(rough_bounds)

    rounds, sweeps = _LONG_RUN if n_sets * count <= _SMALL_BATCH else _SHORT_RUN
    z, looseness = zero, np.full_like(zero, _FIRST_LOOSENESS)
    for rounds_left in reversed(range(rounds)):
        z, shortfall = constraints.sweep(z, rough_bounds, rough_bounds / looseness, sweeps)
        alpha = np.minimum(np.maximum(z, zero), rough_bounds)
        if rounds_left:
            before = looseness
            looseness = _LEAST_LOOSENESS + _LOOSENESS_BY_DISTANCE * np.abs(shortfall)
            z = alpha + (z - alpha) * (before / looseness)  # The excess is in units of stiffness.
    return np.where(alpha < rough_bounds, alpha, bounds).mT


class _Constraints:
    """The rows aᵢ = sign × (x, −e_q) of S sets, with d unknowns and m rows in each."""

    def __init__(self, features: np.ndarray, replicas: Replicas, h: float) -> None:
        n_sets, _, p = features.shape
        m, n_boundaries = len(replicas.source), replicas.boundary.max() + 1
        columns = np.zeros((n_sets, p + n_boundaries, m), dtype=np.float32)
        columns[:, :p] = features.mT.take(replicas.source, axis=2) * replicas.sign
        columns[:, p + replicas.boundary, np.arange(m)] = -replicas.sign
        self.columns, self.rows = columns, columns.mT.copy()
        self.products = (columns[:, None] * columns[:, :, None]).reshape(n_sets, -1, m)
        self.penalty = penalty(np.ones((1, p)), n_boundaries, h)[..., None].astype(np.float32)

    def sweep(
        self, z: np.ndarray, bounds: np.ndarray, stiffness: np.ndarray, times: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """z after some sweeps, and the shortfalls 1 − aᵢᵀθ. All arrays are (S, m, K)."""
        n_sets, d, _ = self.columns.shape
        inverse = _invert(self.penalty + (self.products @ stiffness).reshape(n_sets, d, d, -1))
        steady_pull = self.columns @ stiffness
        twice_bounds, twice_stiffness = 2 * bounds, 2 * stiffness
        for _ in range(times):
            before, z = z, np.abs(z)
            np.minimum(z, twice_bounds - before, out=z)  # Now it is u.
            theta = np.einsum("sijk,sjk->sik", inverse, self.columns @ z + steady_pull)
            shortfall = self.rows @ theta
            np.subtract(1, shortfall, out=shortfall)
            z += twice_stiffness * shortfall
        return 0.5 * (z + before), shortfall  # The sweeps swing about their limit.


def _invert(matrices: np.ndarray) -> np.ndarray:
    """Gauss-Jordan elimination, in place, of positive definite matrices (S, d, d, K).

    On many small matrices it takes a fraction of the time of `np.linalg.inv`, and it never raises.
    """
    for i in range(matrices.shape[1]):
        column = matrices[:, :, i].copy()
        matrices[:, :, i], matrices[:, i, i] = 0, 1
        row = matrices[:, i] / column[:, i, None]
        matrices -= column[:, :, None] * row[:, None]
        matrices[:, i] = row
    return matrices
