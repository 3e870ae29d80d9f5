"""Converting pixels to sRGB from each way in which a file can describe its colours.

Raters judge colour and the app measures it. Taking a wider space for sRGB would dull the skin.
"""

import io
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from django.core.exceptions import ValidationError
from PIL import Image, ImageCms

Conversion = Callable[[Image.Image], Image.Image]  # From opaque pixels to sRGB.
Gamut = Sequence[float]  # The x and y of white, red, green and blue, as in a PNG's cHRM.

_D65 = (0.3127, 0.3290)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_ADOBE_GAMMA = 563 / 256
_P3_PRIMARIES = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)

# By the codes of ITU-T H.273, which HEIC's nclx and PNG's cICP share. Others count as sRGB's.
_GAMUT_BY_CODE = {
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),  # BT.601, 625 lines.
    6: (*_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070),  # BT.601, 525 lines.
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020.
    11: (0.314, 0.351, *_P3_PRIMARIES),  # DCI-P3.
    12: (*_D65, *_P3_PRIMARIES),  # Display P3.
}
_GAMMA_BY_CODE = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
_HDR_CODES = (16, 18)  # PQ and HLG.

_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_LEVELS = np.linspace(0, 1, 256)
_SRGB_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_LIGHT_STEPS = 2**16 - 1
_SRGB_LEVEL_BY_STEP = (
    np.interp(np.linspace(0, 1, _LIGHT_STEPS + 1), _SRGB_LIGHT, range(256)).round().astype(np.uint8)
)


def from_srgb(image: Image.Image) -> Image.Image:
    return image.convert("RGB")


def from_adobe_rgb() -> Conversion:
    return _from_gamut(_ADOBE_RGB, _ADOBE_GAMMA)


def from_profile(profile: bytes | None, mode: str) -> Conversion | None:
    """None if the ICC profile is absent, damaged or not for this mode, as in a browser."""
    if not profile:
        return None
    srgb = ImageCms.createProfile("sRGB")
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    return lambda image: transform.apply(image.convert(mode))


def from_codes(primaries: int, transfer: int) -> Conversion | None:
    """None if they leave the colours unspecified."""
    if transfer in _HDR_CODES:
        # No one way of squeezing HDR into sRGB is right, and each gives the skin another colour.
        raise ValidationError(
            "This image is in HDR (PQ or HLG), so its colours cannot be kept. "
            "Save a copy as an ordinary JPEG."
        )
    if primaries == transfer == 2:
        return None
    return _from_gamut(_GAMUT_BY_CODE.get(primaries, _SRGB), _GAMMA_BY_CODE.get(transfer))


def from_png_chunks(chrm: Gamut | None, gama: float | None) -> Conversion | None:
    """None if they are absent or impossible, or only stand for sRGB, as many programs' do."""
    gamut = chrm or _SRGB
    gamma = 1 / gama if gama else None
    is_srgb_gamma = gamma is None or abs(gamma - 2.2) < 0.05
    if is_srgb_gamma and np.allclose(gamut, _SRGB, atol=0.001):
        return None
    try:
        with np.errstate(all="raise"):
            return _from_gamut(gamut, gamma)
    except (FloatingPointError, np.linalg.LinAlgError):
        return None


def _from_gamut(gamut: Gamut, gamma: float | None) -> Conversion:
    """With no gamma, the levels follow sRGB's curve."""
    if gamut == _SRGB and gamma is None:
        return from_srgb
    light_by_level = _SRGB_LIGHT if gamma is None else _LEVELS**gamma
    matrix = np.linalg.solve(_to_cones(_SRGB), _to_cones(gamut))
    return partial(_convert, light_by_level.astype(np.float32), matrix.astype(np.float32))


def _to_cones(gamut: Gamut) -> np.ndarray:
    """From linear RGB to Bradford's cone responses, as shares of white's, so white stays white."""
    x, y = np.reshape(gamut, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    white, primaries = cones[:, 0], cones[:, 1:]
    return primaries * np.linalg.solve(primaries, white) / white[:, np.newaxis]


def _convert(light_by_level: np.ndarray, matrix: np.ndarray, image: Image.Image) -> Image.Image:
    light = light_by_level[np.asarray(image.convert("RGB"))] @ matrix.T
    steps = (light.clip(0, 1) * _LIGHT_STEPS).round().astype(np.uint16)
    return Image.fromarray(_SRGB_LEVEL_BY_STEP[steps])
