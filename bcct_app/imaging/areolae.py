"""Discs on the skin that could be areolae, and the nipple within one."""

from typing import NamedTuple

import numpy as np

from bcct_app.imaging import spots
from bcct_app.imaging.patch import RED, SHADE, YELLOW, Patch, could_be_skin
from bcct_app.imaging.pixels import Pixels

# An areola is darker or redder than the skin. Redness alone finds one that is in shadow.
MIXES = np.array([[-1, 1.5, 0], [0, 2.5, 0]])
COLOUR_WEIGHTS = np.array([1, 2.5, 1])  # Shading changes the shade far more than the hue.
RAYS = 24
SHARES = np.linspace(0.3, 2, 18)  # Of the radius: where each ray is sampled.
INSIDE = (SHARES > 0.55) & (SHARES < 0.85)
OUTSIDE = (SHARES > 1.15) & (SHARES < 1.45)
BEYOND = (SHARES > 1.65) & (SHARES < 1.95)
HIDDEN_SHARE = 0.3  # So much of the rim may be lost to the breast's edge, a scar or glare.
SKIN_GRAIN = 0.015
MOST_EVIDENCE = 4.0
MOST_CANDIDATES = 14


class Areola(NamedTuple):
    centre: np.ndarray
    radius: float
    contrast: np.ndarray  # Its colour less that of the skin around it.
    evidence: float  # Roughly, the log odds that it is a disc of pigment and no accident of light.


def find_areolae(patch: Patch) -> list[Areola]:
    """The likeliest first."""
    centres, radii, _ = spots.find_spots(patch, MIXES, octaves=6, most_per_size=20)
    if not len(centres):
        return []
    for _ in range(2):
        centres, radii = _fit_rims(patch, centres, radii)
    contrasts, evidence = _judge(patch, centres, radii)
    # A nipple must not displace the areola around it, so a disc gives way only to one as large.
    order = spots.best_apart(centres, radii, evidence + 0.8 * np.log(radii))
    found = [Areola(centres[i], radii[i], contrasts[i], evidence[i]) for i in order]
    return [areola for areola in found if areola.evidence > 0][:MOST_CANDIDATES]


def areola_at(patch: Patch, nipple: np.ndarray, pixels_per_cm: float) -> Areola:
    """The best disc about a point that is known to be a nipple. Its evidence may be poor."""
    radii = pixels_per_cm * np.array([1, 1.4, 2, 2.8])
    centres = np.tile(nipple, (len(radii), 1))
    for _ in range(2):
        centres, radii = _fit_rims(patch, centres, radii)
    contrasts, evidence = _judge(patch, centres, radii)
    best = np.argmax(evidence + 0.8 * np.log(radii))
    return Areola(centres[best], radii[best], contrasts[best], evidence[best])


def nipple_in(pixels: Pixels, areola: Areola) -> np.ndarray:
    """A clear spot near the middle of the areola, or else the middle itself."""
    reach = 2.2 * areola.radius
    patch = Patch.around(pixels, areola.centre + [[-reach], [reach]], areola.radius / 16)
    centres, radii = _fit_rims(patch, areola.centre[None], np.array([areola.radius]))
    found = spots.find_spots(patch, MIXES[:1], octaves=2, most_per_size=10)
    aside = np.linalg.norm(found.centres - centres, axis=1) / radii
    is_nipple = (aside < 0.5) & (found.radii < 0.4 * radii) & (found.radii > 0.15 * radii)
    is_nipple &= found.strengths > 0.03
    if not is_nipple.any():
        return centres[0]
    return found.centres[np.argmax(is_nipple * found.strengths * (1 - aside))]


def _profiles(patch: Patch, centres: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, ...]:
    """Along each ray: the colours, and how like the disc they are. Also each disc's contrast."""
    colours = patch.at(spots.rings(centres, radii, SHARES, RAYS))
    steps = colours[..., INSIDE].mean(axis=-1) - colours[..., OUTSIDE].mean(axis=-1)
    contrasts = np.median(steps, axis=-1).T
    direction = contrasts * COLOUR_WEIGHTS
    direction /= np.linalg.norm(direction, axis=1, keepdims=True) + 1e-9
    likeness = np.einsum("csrd,sc->srd", colours, direction * COLOUR_WEIGHTS)
    return colours, likeness, contrasts


def _fit_rims(
    patch: Patch, centres: np.ndarray, radii: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move each circle to where its rays leave the disc, ignoring the rays that disagree."""
    _, likeness, _ = _profiles(patch, centres, radii)
    falls = likeness[..., :-2] - likeness[..., 2:]
    usual = np.median(falls.max(axis=-1), axis=-1)[:, None, None]
    shares = SHARES[1:-1]
    falls = np.minimum(falls, 1.5 * usual) * np.exp(-((shares - 1) ** 2) / (2 * 0.45**2))
    rims = shares[falls.argmax(axis=-1)]

    design = np.column_stack([spots.circle(RAYS), np.ones(RAYS)])
    misses = rims - np.median(rims, axis=1, keepdims=True)
    for tolerance in (0.3, 0.15, 0.1):
        weighted = design.T / (1 + (misses[:, None] / tolerance) ** 2) ** 2
        circles = np.linalg.solve(weighted @ design, weighted @ rims[..., None])[..., 0]
        misses = rims - circles @ design.T
    return centres + radii[:, None] * circles[:, :2], radii * circles[:, 2].clip(0.5, 2)


def _judge(patch: Patch, centres: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    colours, likeness, contrasts = _profiles(patch, centres, radii)
    inside, outside, beyond = (likeness[..., z].mean(axis=-1) for z in (INSIDE, OUTSIDE, BEYOND))
    step = np.quantile(inside - outside, HIDDEN_SHARE, axis=1)
    # A patch of shade goes on fading beyond its rim, where an areola has stopped.
    clutter = np.quantile(np.abs(outside - beyond), 0.4, axis=1) + SKIN_GRAIN
    evidence = np.minimum(2 * np.log(np.maximum(step / clutter, 0.01)), MOST_EVIDENCE)

    on_skin = could_be_skin(colours[..., OUTSIDE]).mean(axis=(1, 2))
    evidence -= 10 * np.maximum(0.6 - on_skin, 0)
    # Ink is bluer or greener than skin, and glare is lighter and greyer.
    pigment = contrasts[:, RED] - 0.2 * contrasts[:, SHADE]
    is_foreign = (pigment < 0) | (contrasts[:, RED] < -0.1) | (contrasts[:, YELLOW] < -0.3)
    return contrasts, evidence - 3 * is_foreign
