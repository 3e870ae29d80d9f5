"""Tracing one breast: a shortest path near the prior, after Cardoso and Cardoso (2007)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from bcct_app.imaging import prior, shapes
from bcct_app.imaging.areolae import Areola, areola_at
from bcct_app.imaging.chest import Chest
from bcct_app.imaging.doubts import Cause
from bcct_app.imaging.edges import LANE_CM, PIECES, SAMPLES, Band, edge_evidence, resampled
from bcct_app.imaging.patch import Patch, is_in_picture
from bcct_app.imaging.paths import Path, best_path
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.shapes import SPLINE, Shape

INWARDS_CM, OUTWARDS_CM = 4.8, 6.0
VEERS = np.arange(-10, 11)
# Costs, in the units of `edge_evidence`, for each piece.
STRAY_COST = 0.04  # Per squared standard deviation from the prior's outline.
VEER_COST = 0.003
BEND_COST = 0.015
PASSING_COST = 0.5  # Of the best edge further in: the first edge out from the nipple is hers.
MOST_AT_SIDE = 1.1
WORTH_STOPPING = 0.4  # Evidence below this is free to pass.
FORBIDDEN = 20.0
WEIGHT_OF_RIM = 0.1
SEEN = 0.6  # The evidence above which a piece is on an edge.
RIVAL_CM = 0.7  # A path this far from the best is another answer,
CLEAR_LEAD = 1.2  # which is ruled out if it scores this much less.
LOWER_PART = slice(14, 30)  # Of the pieces. Further out, any arm or trunk has an edge.
NO_POINTS = np.empty((0, 2))
MIDDLES = slice(SAMPLES // 2, None, SAMPLES)


class Outline(NamedTuple):
    knots: np.ndarray  # In pixels, from lateral to medial.
    seen: float  # The share of its lower part that lies on an edge.
    doubt: Cause | None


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

    # A loose fit comes first, to settle which part of the spline lies beside each point.
    knots = shape.following(points, np.full(PIECES, 0.5), start)
    errors = np.interp(evidence, [SEEN / 2, SEEN, 2 * SEEN], [1.0, 0.2, 0.06])
    knots = shape.following(points, errors, knots)
    pinned = shapes.nearest_knots(knots, pins)
    if len(pins):
        knots = shape.pinned(pinned, pins).following(points, errors, knots)
    knots = chest.to_pixels(knots, side).round(1)
    knots[pinned] = through

    seen = float(np.mean(evidence[LOWER_PART] > SEEN))
    if not is_in_picture(pixels, knots):
        return Outline(knots, seen, Cause.CUT_OFF)
    return Outline(knots, seen, _doubt(gains, path, evidence, lowest=int(points[:, 1].argmax())))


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

        weights = patch.holds(points) * _clear_of(areola_at(patch, nipple, cm), points, cm)
        return cls(band, edge_evidence(patch.at(points), weights, VEERS))

    def gains(self, shape: Shape, nipple: np.ndarray, pins: np.ndarray) -> np.ndarray:
        band = self.band
        # At her side the arm and trunk have bolder edges than the breast, so boldness is capped.
        most = np.interp(np.arange(PIECES), [0.35 * PIECES, 0.5 * PIECES], [MOST_AT_SIDE, 10])
        evidence = self.evidence / (1 + self.evidence / most[:, None, None].astype(np.float32))
        spread = shape.spread(shapes.normals(SPLINE @ shape.mean))
        strays = band.offsets / resampled(spread[:, None], PIECES)
        costs = STRAY_COST * strays**2 + PASSING_COST * _passed(evidence)

        piece, offset = self._place(nipple)
        costs[piece, band.offsets < offset] += FORBIDDEN  # The nipple is on the breast.
        for pin in pins:
            piece, offset = self._place(pin)
            costs[piece] += FORBIDDEN * np.abs(band.offsets - offset)
        gains = evidence - costs[:, None] - VEER_COST * VEERS[:, None] ** 2
        return gains.astype(np.float32)

    def points(self, path: Path) -> np.ndarray:
        """The middle of each piece."""
        offsets = self.band.offsets[path.lanes] + LANE_CM * VEERS[path.veers] / 2
        return self.band.spine[MIDDLES] + offsets[:, None] * self.band.across[MIDDLES]

    def evidence_on(self, path: Path) -> np.ndarray:
        return self.evidence[np.arange(PIECES), path.veers, path.lanes]

    def _place(self, point: np.ndarray) -> tuple[int, float]:
        """The piece whose start is nearest to a point, and the point's offset there."""
        spine, across = self.band.spine[::SAMPLES], self.band.across[::SAMPLES]
        piece = int(cdist([point], spine).argmin())
        return piece, float((point - spine[piece]) @ across[piece])


def _clear_of(areola: Areola, points: np.ndarray, cm: float) -> np.ndarray:
    """Up to 1, away from its rim. That is often the boldest edge, but the breast's may touch it."""
    if areola.evidence <= 1:
        return np.ones(points.shape[:-1], np.float32)
    from_rim = np.abs(np.linalg.norm(points - areola.centre, axis=-1) - areola.radius)
    # The larger an areola, the further it strays from a circle.
    on, beside = 0.1 * cm + 0.05 * areola.radius, 0.3 * cm + 0.2 * areola.radius
    return np.interp(from_rim, [on, beside], [WEIGHT_OF_RIM, 1]).astype(np.float32)


def _passed(evidence: np.ndarray) -> np.ndarray:
    """The best evidence well inside each lane: (PIECES, lanes)."""
    gap = round(0.5 / LANE_CM)
    best = np.maximum(evidence[:, np.abs(VEERS) <= 4].max(axis=1) - WORTH_STOPPING, 0)
    return np.pad(np.maximum.accumulate(best, axis=1), ((0, 0), (gap, 0)))[:, :-gap]


def _doubt(gains: np.ndarray, path: Path, evidence: np.ndarray, lowest: int) -> Cause | None:
    """About the lowest part of the outline, which decides the most measures."""
    from_lowest = np.abs(np.arange(PIECES) - lowest)
    if np.mean(evidence[from_lowest <= 3] > SEEN) < 0.5:
        return Cause.FAINT
    is_near = np.abs(np.arange(gains.shape[-1]) - path.lanes[:, None]) < RIVAL_CM / LANE_CM
    is_near[from_lowest > 1] = False
    rival = best_path(gains - np.float32(FORBIDDEN) * is_near[:, None], VEERS, BEND_COST)
    if path.score - rival.score < CLEAR_LEAD:
        return Cause.AMBIGUOUS
    return None
