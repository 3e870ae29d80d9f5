"""Dots, crosses and stickers that could have been put on the skin as marks."""

import math
from typing import NamedTuple

import numpy as np

from bcct_app.imaging import spots
from bcct_app.imaging.patch import RED, SHADE, YELLOW, Patch, could_be_skin

MIXES = np.diag([1, 1, 0.8])
PEN_WEIGHTS = np.array([1, 1.6, 1.3])  # Hue tells two pens apart better than darkness does.
RAYS = 16
CORE = np.array([0, 0.35, 0.7])  # Shares of a spot's radius.
SURROUND = np.array([2.2, 2.8])
SKIN_GRAIN = 0.02
MOST_CANDIDATES = 16


class Mark(NamedTuple):
    centre: np.ndarray
    radius: float
    contrast: np.ndarray  # Its colour less that of the skin around it.
    evidence: float  # Roughly, the log odds that somebody put it there.
    lookalikes: float = 0  # How many other spots are like it. Ink has one.

    @property
    def foreignness(self) -> float:
        return float(_foreignness(self.contrast))


def find_marks(patch: Patch, octaves: int = 3) -> list[Mark]:
    """The likeliest first. Moles are among them: only the layout can tell some from ink."""
    centres, radii, strengths = spots.find_spots(patch, MIXES, octaves, most_per_size=16)
    if not len(centres):
        return []
    surround = patch.at(spots.rings(centres, radii, SURROUND, RAYS))
    skin = np.median(surround, axis=(2, 3))
    core = patch.at(spots.rings(centres, radii, CORE, RAYS)).reshape(3, len(centres), -1)
    contrasts = _boldest(core - skin[..., None])

    # Opposite sides are averaged, so that an even slope of the light is not clutter.
    across = (surround + np.roll(surround, RAYS // 2, axis=2)) / 2
    unevenness = np.linalg.norm(across - skin[..., None, None], axis=0)
    clutter = np.median(unevenness, axis=(1, 2)) + SKIN_GRAIN
    evidence = np.minimum(1.5 * np.log(strengths / clutter) + 1, 3)
    evidence += 3 * _foreignness(contrasts) - 5 * ~could_be_skin(skin)

    order = spots.best_apart(centres, radii, evidence + np.log(strengths), reach=2.5)
    found = [Mark(centres[i], radii[i], contrasts[:, i], evidence[i]) for i in order]
    found = [mark for mark in found if mark.evidence > 0][:MOST_CANDIDATES]
    return [_among(mark, found) for mark in found]


def _among(mark: Mark, marks: list[Mark]) -> Mark:
    """Less likely if the skin has many like it."""
    others = [other for other in marks if math.dist(mark.centre, other.centre) > 4 * mark.radius]
    lookalikes = sum(likeness(mark, other) ** 2 for other in others)
    cost = 1.2 * (1 - mark.foreignness) * math.log(max(lookalikes, 1))
    return mark._replace(evidence=mark.evidence - cost, lookalikes=lookalikes)


def likeness(a: Mark, b: Mark) -> float:
    """From 1 for two marks of one pen, down to 0."""
    first, second = a.contrast * PEN_WEIGHTS, b.contrast * PEN_WEIGHTS
    colour_gap = math.dist(first, second) / (math.hypot(*first, *second) + 1e-9)
    size_gap = math.log(a.radius / b.radius)
    return math.exp(-((colour_gap / 0.42) ** 2) - (size_gap / 0.9) ** 2)


def _boldest(differences: np.ndarray) -> np.ndarray:
    """The mean colour (3, spots), led by the boldest samples: a thin cross is mostly skin."""
    weights = (differences**2).sum(axis=0) + 1e-9
    return (differences * weights).sum(axis=-1) / weights.sum(axis=-1)


def _foreignness(contrast: np.ndarray) -> np.ndarray:
    """From 0 for a colour that a mole, a shadow or glare could have, up to 1."""
    shade, red, yellow = contrast[SHADE], contrast[RED], contrast[YELLOW]
    signs = [
        (-red - 0.3 * np.maximum(shade, 0)) / 0.15,  # Black, blue or green.
        (-yellow - 0.3 * np.maximum(shade, 0)) / 0.25,  # Blue or purple.
        (red - 0.3 * np.abs(shade) - 0.1) / 0.3,  # Red.
        (yellow - 0.5 * np.abs(shade) - 0.1) / 0.3,  # Yellow.
        (-shade - 0.9) / 0.6,  # Darker than a mole.
        np.minimum((-0.3 * shade - red - yellow - 0.04) / 0.15, -shade - 0.1),  # Thin black ink.
        (shade - 0.15) / 0.4,  # A light sticker.
    ]
    return np.clip(np.max(signs, axis=0), 0, 1)
