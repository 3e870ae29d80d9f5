"""Tracing one breast: a shortest path near the prior's outline, after Cardoso and Cardoso (2007)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from bcct_app.imaging import prior, shapes
from bcct_app.imaging.areolae import areola_at
from bcct_app.imaging.chest import Chest
from bcct_app.imaging.edges import LANE_CM, PIECES, SAMPLES, Band, edge_evidence, resampled
from bcct_app.imaging.patch import Patch
from bcct_app.imaging.paths import Path, best_path
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.shapes import SPLINE, Shape

INWARDS_CM, OUTWARDS_CM = 4.8, 6.0
VEERS = np.arange(-10, 11)
# Costs, in the units of `edge_evidence`, for each piece.
STRAY_COST = 0.07  # Per squared standard deviation from the prior's outline.
VEER_COST = 0.004
BEND_COST = 0.02
PASSING_COST = 0.3  # Of the best edge further in: the first edge out from the nipple is hers.
FORBIDDEN = 20.0
SEEN = 0.6  # The evidence above which a piece is on an edge.
RIVAL_CM = 0.7
NO_POINTS = np.empty((0, 2))
MIDDLES = slice(SAMPLES // 2, None, SAMPLES)


class Outline(NamedTuple):
    knots: np.ndarray  # In pixels, from lateral to medial.
    seen: float  # The share of its lower half that lies on an edge.
    seen_at_bottom: float  # The same, about its lowest point.
    lead: float  # How much better it is than the best outline of another depth.


def trace(pixels: Pixels, chest: Chest, side: str, through: np.ndarray = NO_POINTS) -> Outline:
    """`through` holds up to KNOTS points, in pixels, which become knots."""
    nipples = chest.nipples_from(side)
    shape = Shape(*prior.outline(nipples))
    pins = chest.to_cm(through, side)
    start = shape.following(pins, np.full(len(pins), 0.3), shape.mean)

    search = _Search.around(pixels, chest, side, SPLINE @ start)
    gains = search.gains(shape, nipples[0], pins)
    path = best_path(gains, VEERS, BEND_COST)
    points, evidence = search.points(path), search.evidence_on(path)

    errors = np.interp(evidence, [SEEN / 2, SEEN, 2 * SEEN], [1.5, 0.2, 0.06])
    knots = shape.following(points, np.full(PIECES, 0.5), start)
    knots = shape.following(points, errors, knots)
    pinned = shapes.nearest_knots(knots, pins)
    if len(pins):
        knots = shape.pinned(pinned, pins).following(points, errors, knots)
    knots = chest.to_pixels(knots, side).round(1)
    knots[pinned] = through

    lowest = int(points[:, 1].argmax())
    is_seen = evidence > SEEN
    return Outline(
        knots,
        seen=float(is_seen[PIECES // 4 : -PIECES // 4].mean()),
        seen_at_bottom=float(is_seen[max(lowest - 3, 0) : lowest + 4].mean()),
        lead=path.score - _rival(gains, path, lowest).score,
    )


@dataclass(frozen=True)
class _Search:
    band: Band
    evidence: np.ndarray  # (PIECES, VEERS, lanes)

    @classmethod
    def around(cls, pixels: Pixels, chest: Chest, side: str, curve: np.ndarray) -> "_Search":
        band = Band.along(curve, INWARDS_CM, OUTWARDS_CM)
        points = chest.to_pixels(band.points, side)
        nipple = chest.to_pixels(chest.nipples_from(side)[0], side)
        cm = chest.pixels_per_cm
        patch = Patch.around(pixels, points[:, [0, -1]].reshape(-1, 2), LANE_CM * cm)

        # The areola's rim is often the boldest edge of all.
        areola = areola_at(patch, nipple, cm)
        usable = patch.holds(points)
        if areola.evidence > 1:
            from_rim = np.linalg.norm(points - areola.centre, axis=-1) - areola.radius
            usable &= np.abs(from_rim) > 0.15 * cm + 0.1 * areola.radius
        return cls(band, edge_evidence(patch.at(points), usable, VEERS))

    def gains(self, shape: Shape, nipple: np.ndarray, pins: np.ndarray) -> np.ndarray:
        band = self.band
        spread = shape.spread(shapes.normals(SPLINE @ shape.mean))
        strays = band.offsets / resampled(spread[:, None], PIECES)
        costs = STRAY_COST * strays**2 + PASSING_COST * self._passed()

        piece, offset = self._place(nipple)
        costs[piece, band.offsets < offset] += FORBIDDEN  # The nipple is on the breast.
        for pin in pins:
            piece, offset = self._place(pin)
            costs[piece] += FORBIDDEN * np.abs(band.offsets - offset)
        gains = self.evidence - costs[:, None] - VEER_COST * VEERS[:, None] ** 2
        return gains.astype(np.float32)

    def points(self, path: Path) -> np.ndarray:
        """The middle of each piece."""
        offsets = self.band.offsets[path.lanes] + LANE_CM * VEERS[path.veers] / 2
        return self.band.spine[MIDDLES] + offsets[:, None] * self.band.across[MIDDLES]

    def evidence_on(self, path: Path) -> np.ndarray:
        return self.evidence[np.arange(PIECES), path.veers, path.lanes]

    def _passed(self) -> np.ndarray:
        """The best evidence well inside each lane: (PIECES, lanes)."""
        gap = round(0.5 / LANE_CM)
        best = np.maximum(self.evidence[:, np.abs(VEERS) <= 4].max(axis=1) - SEEN, 0)
        return np.pad(np.maximum.accumulate(best, axis=1), ((0, 0), (gap, 0)))[:, :-gap]

    def _place(self, point: np.ndarray) -> tuple[int, float]:
        """The piece whose start is nearest to a point, and the point's offset there."""
        spine, across = self.band.spine[::SAMPLES], self.band.across[::SAMPLES]
        piece = int(cdist([point], spine).argmin())
        return piece, float((point - spine[piece]) @ across[piece])


def _rival(gains: np.ndarray, path: Path, lowest: int) -> Path:
    """The best path that keeps away from this one about its lowest point."""
    is_near = np.abs(np.arange(gains.shape[-1]) - path.lanes[:, None]) < RIVAL_CM / LANE_CM
    is_near[np.abs(np.arange(PIECES) - lowest) > 1] = False
    return best_path(gains - np.float32(FORBIDDEN) * is_near[:, None], VEERS, BEND_COST)
