"""Discs on the skin that could be areolae, and the nipple within one."""

from typing import NamedTuple

import numpy as np

from bcct_app.imaging import rims, spots
from bcct_app.imaging.patch import RED, SHADE, YELLOW, Patch, could_be_skin
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.rims import Circles, Rays, at_share

USUAL_RADII_CM = np.array([1, 1.4, 1.9, 2.5, 3.3])
AREOLA_TO_NIPPLE = np.array([2.8, 3.7, 4.8, 6.2, 8])  # Ratios of their radii.
NIPPLE_COLOUR = np.array([-1, 1, 0])  # Darker and redder.
LARGEST_NIPPLE_PIXELS = 8
MOST_NIPPLES = 10
MOST_EVIDENCE = 5  # A perfect disc may still be a mole or a button.
MOST_CANDIDATES = 24
FAINTEST_NIPPLE = 0.003
PALE_NIPPLE = 0.25  # What a light spot counts for. Most are glare, or the backdrop.
HIDDEN_RAYS = rims.RAYS // 4  # So many may be lost to the breast's edge, a scar or glare.


class Areola(NamedTuple):
    centre: np.ndarray
    radius: float
    contrast: np.ndarray  # Its colour less that of the skin around it.
    evidence: float  # Roughly, the log odds that it is a disc of pigment and no accident of light.


def find_areolae(patch: Patch) -> list[Areola]:
    """The likeliest first."""
    circles = rims.find_circles(patch)
    if not len(circles.radii):
        return []
    discs = _best_apart(_judged(patch, circles))
    discs += _around_nipples(patch, discs)
    return [disc for disc in _best_apart(discs) if disc.evidence > 0][:MOST_CANDIDATES]


def areola_at(patch: Patch, nipple: np.ndarray, pixels_per_cm: float) -> Areola:
    """The best disc about a point that is known to be a nipple. Its evidence may be poor."""
    centres = np.tile(nipple, (len(USUAL_RADII_CM), 1))
    discs = _judged(patch, Circles(centres, pixels_per_cm * USUAL_RADII_CM))
    return max(discs, key=lambda disc: disc.evidence + np.log(disc.radius))


def nipple_in(pixels: Pixels, areola: Areola) -> np.ndarray:
    """A clear spot near the middle of the areola, or else the middle itself."""
    reach = 2 * areola.radius * np.array([[-1], [1]])
    patch = Patch.around(pixels, areola.centre + reach, areola.radius / 16)
    (centre,), (radius,) = rims.fitted(
        patch, Circles(areola.centre[None], np.array([areola.radius]))
    )
    found = spots.find_spots(patch, NIPPLE_COLOUR[None], octaves=2, most_per_size=10)
    aside = np.linalg.norm(found.centres - centre, axis=1) / radius
    # The less of the rim was seen, the further its centre may be from the nipple.
    spread = np.interp(areola.evidence, [2, 5], [0.35, 0.23])
    strengths = found.strengths * np.exp(-((aside / spread) ** 2) / 2)
    strengths[_is_pale(patch, found)] *= PALE_NIPPLE
    strengths[(found.radii > 0.4 * radius) | (aside > 0.85)] = 0
    if strengths.max(initial=0) < FAINTEST_NIPPLE:
        return centre
    return found.centres[strengths.argmax()]


def _is_pale(patch: Patch, found: spots.Spots) -> np.ndarray:
    colours = patch.at(spots.rings(found.centres, found.radii, np.array([0, 1.8]), rims.RAYS))
    middle, around = np.median(np.tensordot(NIPPLE_COLOUR, colours, axes=1), axis=1).T
    return middle < around


def _best_apart(discs: list[Areola]) -> list[Areola]:
    centres, radii, _, evidence = (np.array(column) for column in zip(*discs, strict=True))
    return [discs[i] for i in spots.best_apart(centres, radii, evidence, reach=0.6)]


def _around_nipples(patch: Patch, discs: list[Areola]) -> list[Areola]:
    """Take each small disc for a nipple, and look for its areola, however faint or ragged."""
    small = [disc for disc in discs if disc.radius < LARGEST_NIPPLE_PIXELS * patch.step]
    found = []
    for nipple in [disc for disc in small if disc.evidence > 0.5][:MOST_NIPPLES]:
        centres = np.tile(nipple.centre, (len(AREOLA_TO_NIPPLE), 1))
        around = _judged(patch, Circles(centres, nipple.radius * AREOLA_TO_NIPPLE))
        best = max(around, key=lambda disc: disc.evidence)
        if best.evidence > 0.5:
            evidence = min(best.evidence + min(nipple.evidence, 3) / 1.5, MOST_EVIDENCE)
            found.append(best._replace(centre=nipple.centre, evidence=evidence))
    return found


def _judged(patch: Patch, circles: Circles) -> list[Areola]:
    """Each circle before and after fitting, since a scar or a dark nipple can mislead the fit."""
    circles = Circles(*map(np.concatenate, zip(circles, rims.fitted(patch, circles), strict=True)))
    rays = Rays.of(patch, circles)
    evidence = _rim_evidence(rays) - _colour_cost(rays)
    return [Areola(*fields) for fields in zip(*circles, rays.contrasts, evidence, strict=True)]


def _rim_evidence(rays: Rays) -> np.ndarray:
    """High if most rays cross one step. A patch of shade fades on both sides of its rim."""
    core, inside, outside, beyond = (at_share(rays.likeness, s) for s in (0.5, 0.8, 1.2, 1.6))
    inner, outer = (inside - core) * 4 / 3, beyond - outside
    slope = np.where(np.abs(inner) < np.abs(outer), inner, outer)
    step = inside - outside + slope
    doubt = np.abs(step - 1) + (np.abs(inner) + np.abs(outer)) / 2
    doubt = np.sort(doubt, axis=1)[:, :-HIDDEN_RAYS].mean(axis=1) + rays.grain
    return np.minimum(1.5 - 3.5 * np.log(doubt + 1e-6), MOST_EVIDENCE)


def _colour_cost(rays: Rays) -> np.ndarray:
    on_skin = could_be_skin(at_share(rays.colours, 1.2)).mean(axis=1)
    shade, red, yellow = (rays.contrasts[:, channel] for channel in (SHADE, RED, YELLOW))
    # Ink is bluer or greener than skin, and glare is lighter and greyer.
    is_foreign = (red - 0.3 * shade < 0) | (red < -0.12) | (yellow < -0.3)
    return 10 * np.maximum(0.55 - on_skin, 0) + 4 * is_foreign
