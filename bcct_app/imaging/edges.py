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
SHARP, BROAD, CREASE, HUE = 1.0, 3.0, 1.4, 2.0
FAINTEST_STEP = 0.004  # About one level in 255: the noise of a picture that has none.
BOLDEST_STEP = 0.35  # The body's outline against a backdrop counts for no more than a deep fold.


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


def edge_evidence(colours: np.ndarray, usable: np.ndarray, veers: np.ndarray) -> np.ndarray:
    """For each piece (PIECES, veers, lanes), from the colours at `Band.points`.

    Responses are averaged along a piece with their signs, so grain cancels and an edge does not.
    """
    responses = _along_pieces(_responses(colours) * usable, veers)
    straight = responses[:, :, len(veers) // 2]
    noise = 1.5 * np.median(np.abs(straight), axis=(1, 2)) + FAINTEST_STEP
    step, crease, red, yellow = responses / noise[:, None, None, None].astype(np.float32)
    power = step**2 + np.maximum(crease, 0) ** 2 + (red**2 + yellow**2) / 4
    most = (BOLDEST_STEP / noise[0]) ** 2
    return np.log1p(1 / (1 / (power + 1e-6) + 1 / most) / 4) / 2


def _responses(colours: np.ndarray) -> np.ndarray:
    """Each is scaled to be about the height of the step that would cause it."""

    def derivative(channel: int, sigma: float, order: int = 1) -> np.ndarray:
        return ndimage.gaussian_filter1d(colours[channel], sigma, order=order, mode="nearest")

    step = 4 * (derivative(SHADE, SHARP) - derivative(SHADE, BROAD))
    crease = 8 * (derivative(SHADE, CREASE, 2) - derivative(SHADE, BROAD, 2))
    return np.array([step, crease, 5 * derivative(RED, HUE), 5 * derivative(YELLOW, HUE)])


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
