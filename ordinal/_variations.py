"""Solving a batch of slight variations on one screened problem.

Each is a few pivots from the solution of their mean. The pivots are those of `_simplex`, taken by
all the variations at once. A lone problem does not come here, as indexing by batch would double
its time. Any variation that pivots leave uncertified goes to the interior-point method.
"""

from typing import NamedTuple

import numpy as np

from ordinal._simplex import (
    ARTIFICIAL,
    IN_BASIS,
    LEVEL,
    PIVOTS_PER_UNKNOWN,
    Vertex,
    lowest_vertex,
    solution_at,
)
from ordinal._solver import Problem, Solution, multiply_each, solve


class Variations(NamedTuple):
    """A `Problem` that stores only once the rows that its whole batch shares."""

    shared: np.ndarray  # (d, m): the rows, with zeros in place of the last n.
    own: np.ndarray  # (B, d, n): those last rows.
    costs: np.ndarray  # (B, m)
    penalty: np.ndarray  # (B, d, d)

    def take(self, which: np.ndarray) -> "Variations":
        return Variations(self.shared, self.own[which], self.costs[which], self.penalty[which])

    def margins(self, theta: np.ndarray) -> np.ndarray:
        margins = theta @ self.shared
        margins[:, -self.own.shape[2] :] = multiply_each(self.own.mT, theta)
        return margins

    def imbalance(self, theta: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
        return self.pull(multipliers) - multiply_each(self.penalty, theta)

    def pull(self, multipliers: np.ndarray) -> np.ndarray:
        """Σ αᵢaᵢ, of shape (B, d)."""
        own_multipliers = multipliers[:, -self.own.shape[2] :]
        return multipliers @ self.shared.T + multiply_each(self.own, own_multipliers)

    def rows_at(self, which: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """From each of the variations `which` (b,), the row at its position: of shape (b, d)."""
        rows = self.shared.T[positions]
        from_end = positions - self.shared.shape[1]
        is_own = from_end >= -self.own.shape[2]
        rows[is_own] = self.own[which[is_own], :, from_end[is_own]]
        return rows

    def mean(self) -> Problem:
        means = (part.mean(axis=0, keepdims=True) for part in self[1:])
        return Variations(self.shared, *means).in_full()

    def in_full(self) -> Problem:
        rows = np.tile(self.shared, (len(self.own), 1, 1))
        rows[..., -self.own.shape[2] :] = self.own
        return Problem(rows, self.costs, self.penalty)


class _Descent(NamedTuple):
    """An edge from each vertex."""

    slots: np.ndarray  # (B,): the equation that it releases.
    edge: np.ndarray  # (B, d)
    descent: np.ndarray  # (B,): minus its slope at the start.

    def take(self, which: np.ndarray) -> "_Descent":
        return _Descent(*(part[which] for part in self))


def solve_variations(variations: Variations, theta: np.ndarray, distance: float) -> Solution:
    """`solve` for variations whose margins are about `distance` from those at `theta` (d,)."""
    vertex = _common_start(variations, theta)
    _descend(variations, vertex)

    solution = solution_at(variations, vertex)
    if (rest := np.flatnonzero(~solution.exact)).size:
        searched = solve(variations.take(rest).in_full(), np.tile(theta, (len(rest), 1)), distance)
        for whole, part in zip(solution, searched, strict=True):
            whole[rest] = part
    return solution


@np.errstate(all="ignore")
def _common_start(variations: Variations, theta: np.ndarray) -> Vertex:
    """The lowest vertex of the mean, as each variation sees it."""
    mean = variations.mean()
    centre = lowest_vertex(mean, theta[None])
    # The mean of rows that differ is no variation's row, so its equation is an artificial one.
    is_mean = centre.basis >= variations.shared.shape[1] - variations.own.shape[2]
    centre.shortfall[0, centre.basis[is_mean]] = 0
    centre.basis[is_mean] = ARTIFICIAL
    vertex = centre.take(np.zeros(len(variations.costs), dtype=int))
    vertex.shortfall[:] += mean.margins(centre.theta) - variations.margins(vertex.theta)
    return vertex


@np.errstate(all="ignore")
def _descend(variations: Variations, result: Vertex) -> None:
    """Move each vertex, in place, until no edge leads downhill from it."""
    vertex, pending = result, np.arange(len(result.theta))
    for _ in range(PIVOTS_PER_UNKNOWN * result.theta.shape[1]):
        way, downhill = _fastest_descents(variations, vertex)
        if not downhill.all():
            for whole, part in zip(result, vertex, strict=True):
                whole[pending] = part
            if not downhill.any():
                return
            pending, way = pending[downhill], way.take(downhill)
            variations, vertex = variations.take(downhill), vertex.take(downhill)
        _pivot(variations, vertex, way)


def _fastest_descents(variations: Variations, vertex: Vertex) -> tuple[_Descent, np.ndarray]:
    """The edge that falls fastest from each vertex, and whether it falls at all."""
    batch = np.arange(len(vertex.theta))
    multipliers = variations.costs * (vertex.shortfall > 0)
    restoring = multiply_each(variations.penalty, vertex.theta)
    needed = multiply_each(vertex.edges, restoring - variations.pull(multipliers))
    basis_costs = variations.costs[batch[:, None], vertex.basis] * (vertex.basis != ARTIFICIAL)
    descents = np.maximum(-needed, needed - basis_costs)
    slots = descents.argmax(axis=1)
    edge = vertex.edges[batch, slots] * -np.sign(needed[batch, slots, None])
    total = multipliers.sum(axis=1) + np.vecdot(vertex.theta, restoring)
    way = _Descent(slots, edge, descents[batch, slots])
    return way, way.descent > LEVEL * total * np.sqrt(np.vecdot(edge, edge))


def _pivot(variations: Variations, vertex: Vertex, way: _Descent) -> None:
    """Follow each edge to its lowest point, and change the basis there, in place."""
    theta, shortfall, basis, edges = vertex
    batch = np.arange(len(theta))
    rates, bend = variations.margins(way.edge), multiply_each(variations.penalty, way.edge)
    curvature = np.maximum(np.vecdot(way.edge, bend), 0)
    rises = variations.costs * np.abs(rates)
    length, entering = _lowest_points(way.descent, curvature, rates / shortfall, rises)

    leaving = basis[batch, way.slots]
    left, entered = np.flatnonzero(leaving != ARTIFICIAL), np.flatnonzero(entering != ARTIFICIAL)
    shortfall[left, leaving[left]] = 0
    theta += length[:, None] * way.edge
    shortfall -= length[:, None] * rates
    shortfall[entered, entering[entered]] = IN_BASIS

    basis[batch, way.slots] = entering
    equation = bend / np.sqrt(np.vecdot(bend, bend))[:, None]
    equation[entered] = variations.rows_at(entered, entering[entered])
    changes = multiply_each(edges, equation)
    edge = edges[batch, way.slots] / changes[batch, way.slots, None]
    edges -= np.einsum("bi,bj->bij", changes, edge)
    edges[batch, way.slots] = edge


def _lowest_points(
    descent: np.ndarray, curvature: np.ndarray, nearness: np.ndarray, rises: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each edge goes downhill, and the row whose kink ends the descent, if one does.

    An edge's slope starts at −`descent` (B,). It gains `curvature` (B,) for each unit of length,
    and `rises` (B, m) at the kinks, which lie at 1 / `nearness` (B, m). That array is overwritten.
    """
    descent, going = descent.copy(), np.arange(len(descent))
    length, entering = np.empty(len(descent)), np.full(len(descent), ARTIFICIAL)
    while going.size:  # Each round takes every edge that still falls to its next kink.
        rows = nearness[going].argmax(axis=1)
        near, rising = nearness[going, rows], curvature[going]
        reached = descent[going] * near > rising
        descent[going] -= rises[going, rows] * reached
        crossed = descent[going] * near > rising
        stopped = reached & ~crossed
        length[going[stopped]], entering[going[stopped]] = 1 / near[stopped], rows[stopped]
        nearness[going, rows] = 0
        going = going[crossed]
    smooth = entering == ARTIFICIAL
    length[smooth] = descent[smooth] / curvature[smooth]
    return length, entering
