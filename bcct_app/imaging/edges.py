"""How much each short piece of a band around an outline looks like the edge of a breast.

The edge may be a step either way, a thin crease or a change of hue. What sets it apart from the
shading of a round breast, and from the far side of a cast shadow, is that it is sharp.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from bcct_app.imaging.patch import RED, SHADE, YELLOW
from bcct_app.imaging.shapes import normals

LANE_CM = 0.08
PIECES = 40  # Each is a little over a centimetre long.
SAMPLES = 8  # Along each piece.
# Filters' widths, in lanes.
SHARP, BROAD, HUE = 1.0, 2.8, 2.0
FAINTEST_STEP = 0.004  # About one level in 255: the noise of a picture that has none.
BOLDEST_STEP = 0.35  # The body's outline against a backdrop counts for no more than a deep fold.
# Power is a squared response, in units of the noise.
NOISE_POWER = 4
MOST_SOFT_POWER = 20  # A soft crease or a change of hue will do only where nothing is sharp.
HUE_WEIGHT = 0.3
SHADOW_LANES = (3, 30)  # The narrowest and the widest shadow that a breast casts.
SHADOW_DISCOUNT = 0.6


class Band(NamedTuple):
    """Lanes that run beside a curve, in cm."""

    spine: np.ndarray  # (PIECES × SAMPLES, 2)
    across: np.ndarray  # Outward unit vectors, of the same shape.
    offsets: np.ndarray  # Of each lane from the spine.

    @classmethod
    def along(cls, curve: np.ndarray, inwards: float, outwards: float) -> "Band":
        spine = resampled(curve, PIECES * SAMPLES)
        # Smoothed, so that neighbouring rays do not cross where the curve bends tightly.
        smooth = ndimage.gaussian_filter1d(spine, 2 * SAMPLES, axis=0, mode="nearest")
        lanes = np.arange(-round(inwards / LANE_CM), round(outwards / LANE_CM) + 1)
        return cls(spine, normals(smooth), LANE_CM * lanes)

    @property
    def points(self) -> np.ndarray:
        """(PIECES × SAMPLES, lanes, 2)"""
        return self.spine[:, None] + self.offsets[:, None] * self.across[:, None]


def resampled(values: np.ndarray, count: int) -> np.ndarray:
    places = np.linspace(0, len(values) - 1, count)
    columns = [np.interp(places, np.arange(len(values)), column) for column in values.T]
    return np.column_stack(columns)


def edge_evidence(colours: np.ndarray, weights: np.ndarray, veers: np.ndarray) -> np.ndarray:
    """For each piece (PIECES, veers, lanes), from the colours at `Band.points`.

    Responses are averaged along a piece with their signs, so grain cancels and an edge does not.
    """
    responses = _along_pieces(_responses(colours) * weights, veers)
    straight = responses[:, :, len(veers) // 2]
    noise = 1.5 * np.median(np.abs(straight), axis=(1, 2)) + FAINTEST_STEP
    step, crease, soft_crease, hue = responses / noise[:, None, None, None].astype(np.float32)

    sharp = step**2 + np.maximum(crease, 0) ** 2
    soft = np.maximum(soft_crease, 0) ** 2 + HUE_WEIGHT * hue**2
    power = _levelled(sharp, (BOLDEST_STEP / noise[0]) ** 2) + _levelled(soft, MOST_SOFT_POWER)
    evidence = np.log1p(power / NOISE_POWER) / 2
    return evidence * (1 - SHADOW_DISCOUNT * _ends_a_shadow(step, np.sqrt(sharp)))


def _levelled(power: np.ndarray, most: float) -> np.ndarray:
    return power / (1 + power / np.float32(most))


def _ends_a_shadow(step: np.ndarray, height: np.ndarray) -> np.ndarray:
    """From 0 to 1, as the light falls a little further in by as much as it changes here."""
    nearest, furthest = SHADOW_LANES
    size = furthest - nearest
    falls = ndimage.maximum_filter1d(-step, size, origin=(size - 1) // 2)
    falls = np.pad(falls, ((0, 0), (0, 0), (nearest, 0)))[..., :-nearest]
    # Some fall is grain, and some is the underside of the breast turning from the light.
    return np.clip(2.5 * (falls - 1.5) / (height + 1) - 0.8, 0, 1)


def _responses(colours: np.ndarray) -> np.ndarray:
    """Each is scaled to be about the height of the step that would cause it."""
    # Each blur builds on the last. The differences between them are blind to gradual shading.
    sharp = ndimage.gaussian_filter1d(colours[SHADE], SHARP, mode="nearest")
    broad = ndimage.gaussian_filter1d(sharp, BROAD, mode="nearest", truncate=3)
    broadest = ndimage.gaussian_filter1d(broad, 2 * BROAD, mode="nearest", truncate=3)
    hue = ndimage.gaussian_filter1d(colours[RED] + colours[YELLOW] / 2, HUE, mode="nearest")
    step = 4 * np.gradient(sharp - broad, axis=1)
    crease = 8 * np.gradient(np.gradient(sharp - broad, axis=1), axis=1)
    soft_crease = 40 * np.gradient(np.gradient(broad - broadest, axis=1), axis=1)
    return np.array([step, crease, soft_crease, 5 * np.gradient(hue, axis=1)])


def _along_pieces(responses: np.ndarray, veers: np.ndarray) -> np.ndarray:
    """Means over every piece: (responses, PIECES, veers, lanes)."""
    count, _, lanes = responses.shape
    margin = veers.max()
    padded = np.pad(responses, ((0, 0), (0, 0), (margin, margin)))
    padded = padded.reshape(count, PIECES, SAMPLES, -1)
    sums = np.zeros((count, PIECES, len(veers), lanes), np.float32)
    for index, veer in enumerate(veers):
        for sample in range(SAMPLES):
            start = margin + round(veer * (sample + 0.5) / SAMPLES)
            sums[:, :, index] += padded[:, :, sample, start : start + lanes]
    return sums / SAMPLES
