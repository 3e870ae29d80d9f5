"""Which skin of a breast can be compared: not its edge, areola, scar, moles or glare."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy import ndimage

from bcct_app.clinical import asymmetry
from bcct_app.clinical.landmarks import SIDES, Marking
from bcct_app.imaging.colour.patches import Array, Mask, Patch, Withheld, delta_e, tint
from bcct_app.imaging.pixels import Pixels

GRID = 48  # Cells along each side of a breast, so that each is about 3 mm.
# The edge is in shade, and operators differ by some millimetres in where they put it.
MARGIN_CM = 1.2
LARGEST_MARGIN = 0.075  # As a share of the width, so that a small breast keeps some skin.
SCAR_MARGIN_CM = 0.8
AREOLA_RADII_CM = np.arange(0.6, 5.1, 0.2)
USUAL_AREOLA_RADIUS_CM = 2.0
AREOLA_MARGIN_CM = 0.4
# In ΔE: how far an areola's edge, a mole and a dressing stand out from the skin, at the least.
AREOLA_EDGE = 2.0
SPOT = 4.0
NOT_SKIN = 22.0
GLARE = 0.12  # The share of its saturation that skin loses under a highlight.

TOO_LITTLE_SKIN = (
    "Skin colour was not measured, because too little plain skin shows inside the outlines. "
    "Check that each goes round the whole breast, and that nothing covers it."
)


@dataclass(frozen=True)
class Body:
    """Centimetres across and down from the notch, where down is along the body's midline."""

    notch: Array
    axes: Array  # A centimetre across and a centimetre down, in pixels.
    contours: dict[str, Array]  # In centimetres.

    @classmethod
    def marked(cls, marking: Marking, per_cm: float) -> Self:
        notch = np.array(marking["notch"], float)
        curves = {side: asymmetry.curve(marking[f"{side}_contour"]) - notch for side in SIDES}
        # The scale mark is often off the midline, so aim between the breasts.
        middles = [(curve.min(axis=0) + curve.max(axis=0)) / 2 for curve in curves.values()]
        lean = np.arctan2(*np.mean(middles, axis=0))
        turn = np.array([[np.cos(lean), -np.sin(lean)], [np.sin(lean), np.cos(lean)]])
        contours = {side: curve @ turn.T / per_cm for side, curve in curves.items()}
        return cls(notch, turn * per_cm, contours)

    @property
    def per_cm(self) -> float:
        return float(np.hypot(*self.axes[0]))

    def pixels(self, points: Array) -> Array:
        return self.notch + points @ self.axes

    def centimetres(self, points: Array) -> Array:
        return (points - self.notch) @ np.linalg.inv(self.axes)


@dataclass(frozen=True)
class Breast:
    """A breast stretched to a square, whose columns run outwards from the midline.

    The same cell of the two breasts then faces the same way, mirrored, whatever their sizes.
    """

    patch: Patch
    cells: Array  # Where each is, in the body's centimetres.
    plain: Mask

    @classmethod
    def sample(cls, pixels: Pixels, marking: Marking, body: Body, side: str) -> Self:
        contour = body.contours[side]
        cells = _cells(contour)
        if side == "image_left":
            cells = cells[:, ::-1]
        patch = Patch.sample(pixels, body.pixels(cells), 0.25 * body.per_cm)
        region = shapely.make_valid(shapely.Polygon(contour))
        margin = min(MARGIN_CM, LARGEST_MARGIN * float(np.ptp(contour[:, 0])))
        inside = patch.seen & _within(region.buffer(-margin), cells)
        if not inside.any():
            raise Withheld(TOO_LITTLE_SKIN)

        nipple = body.centimetres(np.array(marking[f"{side}_nipple"]))
        from_nipple = np.linalg.norm(cells - nipple, axis=-1)
        around_nipple = patch.seen & _within(region.buffer(-margin / 2), cells)
        skin = inside & (from_nipple > _areola_radius(patch.lab, from_nipple, around_nipple))
        if "scar_line" in marking:
            scar = shapely.LineString(body.centimetres(np.array(marking["scar_line"])))
            skin &= ~_within(scar.buffer(SCAR_MARGIN_CM), cells)
        if not skin.any():
            raise Withheld(TOO_LITTLE_SKIN)
        patch.check_exposure(skin)
        return cls(patch, cells, skin & ~_blemishes(patch.lab, skin) & ~_glare(patch, skin))

    def area(self, part: Mask) -> float:
        """In cm². The rows differ in width."""
        height = self.cells[1, 0, 1] - self.cells[0, 0, 1]
        widths = np.abs(self.cells[:, 1, 0] - self.cells[:, 0, 0])
        return float(height * widths @ part.sum(axis=1))


def _cells(contour: Array) -> Array:
    """(GRID, GRID, 2): rows from the outline's top to its bottom, each from edge to edge."""
    shares = (np.arange(GRID) + 0.5) / GRID
    top, bottom = contour[:, 1].min(), contour[:, 1].max()
    y = top + shares * (bottom - top)
    lowest = contour[:, 1].argmax()
    edges = []
    for half in (contour[: lowest + 1], contour[lowest:][::-1]):
        edges.append(np.interp(y, np.maximum.accumulate(half[:, 1]), half[:, 0]))
    # A dent in the outline does not bend the whole breast.
    left, right = ndimage.gaussian_filter1d(np.sort(edges, axis=0), 2, mode="nearest")
    x = left[:, None] + np.outer(right - left, shares)
    return np.stack(np.broadcast_arrays(x, y[:, None]), axis=-1)


def _within(region: shapely.Geometry, cells: Array) -> Mask:
    return shapely.contains_xy(region, cells[..., 0], cells[..., 1])


def _areola_radius(lab: Array, from_nipple: Array, on_breast: Mask) -> float:
    """The radius that clears the areola, whose edge is the sharpest change from ring to ring."""
    radii, colours = [], []
    for radius in AREOLA_RADII_CM:
        ring = on_breast & (np.abs(from_nipple - radius) < 0.15)
        if ring.sum() >= 4:
            radii.append(radius)
            colours.append(np.median(lab[ring], axis=0))
    reach = 3  # Rings, since the edge may be soft, or not quite round.
    if len(radii) <= reach:
        return USUAL_AREOLA_RADIUS_CM + AREOLA_MARGIN_CM
    changes = delta_e(np.subtract(colours[reach:], colours[:-reach]))
    if changes.max() < AREOLA_EDGE:
        return USUAL_AREOLA_RADIUS_CM + AREOLA_MARGIN_CM
    # The nipple's own edge may be sharper still, so take the outermost that comes near.
    strong = changes >= max(AREOLA_EDGE, 0.7 * changes.max())
    return float(radii[np.flatnonzero(strong)[-1] + reach - 1] + AREOLA_MARGIN_CM)


def _blemishes(lab: Array, skin: Mask) -> Mask:
    """Moles and ink, which are small, and whatever is far from the colour of the rest."""
    from_around = delta_e(lab - ndimage.median_filter(lab, (5, 5, 1)))
    spots = from_around > max(SPOT, 4 * float(np.median(from_around[skin])))
    foreign = delta_e(lab - np.median(lab[skin], axis=0)) > NOT_SKIN
    return ndimage.binary_dilation(spots & skin) | foreign


def _glare(patch: Patch, skin: Mask) -> Mask:
    """Shine adds white, so it is lighter and less saturated. Shading leaves saturation alone."""
    lab = ndimage.gaussian_filter(patch.lab, (1, 1, 0))
    lightness = lab[..., 0]
    saturation = np.linalg.norm(tint(lab), axis=-1)
    washed_out = saturation < (1 - GLARE) * np.quantile(saturation[skin], 0.7)
    matt = skin & ~washed_out
    # Only the lightest skin can be glare, or a faint sheen would take half of the breast.
    lighter = lightness > max(np.median(lightness[matt]) + 2, np.quantile(lightness[skin], 0.7))
    return ndimage.binary_opening(washed_out & lighter, np.ones((2, 2))) | patch.clipped
