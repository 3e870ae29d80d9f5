"""Stored colours, against the published matrices to XYZ, which the product does not use."""

import struct

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from tests.photographs.camera_files import heic_file, stored
from tests.photographs.factories import image_file

ADOBE_TO_XYZ = [
    [0.57667, 0.18556, 0.18823],
    [0.29734, 0.62736, 0.07529],
    [0.02703, 0.07069, 0.99134],
]
P3_TO_XYZ = [[0.48657, 0.26567, 0.19822], [0.22897, 0.69174, 0.07929], [0, 0.04511, 1.04394]]
XYZ_TO_SRGB = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]]
P3_COLORANTS = {  # Adapted to D50, as a profile holds them.
    b"rXYZ": (0.51512, 0.24120, -0.00105),
    b"gXYZ": (0.29198, 0.69225, 0.04189),
    b"bXYZ": (0.15710, 0.06657, 0.78407),
}
ADOBE_CHRM = struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)
SRGB_CHRM = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)
SKIN = (200, 130, 100)


def encoded(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def from_adobe(colour):
    return encoded(np.dot(XYZ_TO_SRGB, ADOBE_TO_XYZ) @ (np.divide(colour, 255) ** (563 / 256)))


def from_p3(colour):
    light = ((np.divide(colour, 255) + 0.055) / 1.055) ** 2.4
    return encoded(np.dot(XYZ_TO_SRGB, P3_TO_XYZ) @ light)


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def p3_profile():
    profile = bytearray(srgb_profile())
    for tag, xyz in P3_COLORANTS.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(each * 2**16) for each in xyz))
    return bytes(profile)


def linear_grey_profile():
    profile = bytearray(srgb_profile().replace(b"RGB ", b"GRAY", 1).replace(b"rTRC", b"kTRC"))
    (offset,) = struct.unpack_from(">I", profile, profile.index(b"kTRC") + 4)
    profile[offset : offset + 12] = b"curv" + bytes(8)
    return bytes(profile)


def camera_exif(index="R03", space=0xFFFF):
    tags = Image.Exif()
    tags[ExifTags.IFD.Exif] = {
        ExifTags.Base.ColorSpace: space,
        ExifTags.IFD.Interop: {ExifTags.Interop.InteropIndex: index},
    }
    return tags.tobytes()


def plain(colour=SKIN, mode="RGB"):
    return Image.new(mode, (256, 256), colour)


def png(icc_profile=None, **chunks):
    info = PngImagePlugin.PngInfo()
    for name, content in chunks.items():
        info.add(name.encode(), content)
    return image_file(plain(), "PNG", pnginfo=info, icc_profile=icc_profile)


def gama(gamma):
    return struct.pack(">I", round(100_000 / gamma))


def assert_stored_as(file, colour):
    """A lossy file is rounded to YCbCr and back twice. Left unconverted, SKIN is 12 levels out."""
    assert stored(file).getpixel((128, 128)) == pytest.approx(tuple(colour), abs=3)


@pytest.mark.parametrize("colour", [SKIN, (90, 55, 40), (20, 20, 20), (0, 255, 0), (255,) * 3])
def test_a_cameras_adobe_rgb_jpeg_is_converted(colour):
    assert_stored_as(image_file(plain(colour), exif=camera_exif(), quality=100), from_adobe(colour))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exif": camera_exif("R98", 1)}, SKIN),
        ({"exif": camera_exif("R98", 2)}, from_adobe(SKIN)),
        ({"exif": camera_exif("R03", 1)}, SKIN),
        ({"exif": camera_exif(), "icc_profile": p3_profile()}, from_p3(SKIN)),
        ({"exif": camera_exif(), "icc_profile": b"damaged"}, from_adobe(SKIN)),
        ({"icc_profile": linear_grey_profile()}, SKIN),
    ],
    ids=["sRGB", "space 2", "converted since", "profile", "damaged profile", "unfit profile"],
)
def test_a_jpeg_follows_its_profile_and_otherwise_its_exif(options, expected):
    assert_stored_as(image_file(plain(), **options), expected)


def test_a_multi_picture_jpeg_in_adobe_rgb_is_converted():
    file = image_file(plain(), "MPO", exif=camera_exif(), save_all=True, append_images=[plain()])
    assert_stored_as(file, from_adobe(SKIN))


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        ({"gAMA": gama(2.2), "cHRM": ADOBE_CHRM}, from_adobe(SKIN)),
        ({"gAMA": gama(1)}, encoded(np.divide(SKIN, 255))),
        ({"gAMA": gama(2.2), "cHRM": SRGB_CHRM}, SKIN),
        ({"gAMA": gama(1), "sRGB": b"\0"}, SKIN),
        ({"gAMA": bytes(4), "cHRM": bytes(32)}, SKIN),
        ({"gAMA": gama(1), "icc_profile": p3_profile()}, from_p3(SKIN)),
        ({"cICP": bytes([12, 13, 0, 1]), "icc_profile": srgb_profile()}, from_p3(SKIN)),
    ],
)
def test_a_png_follows_the_foremost_of_its_chunks(chunks, expected):
    assert_stored_as(png(**chunks), expected)


@pytest.mark.parametrize(
    "options",
    [{"icc_profile": p3_profile()}, {"color_primaries": 12, "transfer_characteristics": 13}],
    ids=["ICC", "nclx"],
)
def test_a_display_p3_heic_is_converted(options):
    assert_stored_as(heic_file(plain(), **options), from_p3(SKIN))


@pytest.mark.parametrize("transfer", [16, 18])
def test_hdr_is_refused_and_not_stored_in_false_colours(transfer):
    heic = heic_file(plain(), color_primaries=9, transfer_characteristics=transfer)
    for file in (heic, png(cICP=bytes([9, transfer, 0, 1]))):
        with pytest.raises(ValidationError, match="HDR"):
            stored(file)


@pytest.mark.parametrize(
    ("image", "profile", "expected"),
    [
        (plain((*SKIN, 128), "RGBA"), p3_profile(), (from_p3(SKIN) + 255) / 2),
        (plain(SKIN, "P"), p3_profile(), from_p3(SKIN)),
        (plain((51, 255), "LA"), linear_grey_profile(), encoded([0.2] * 3)),
        (plain(51 * 257, "I;16"), linear_grey_profile(), encoded([0.2] * 3)),
    ],
    ids=["RGBA", "palette", "grey with alpha", "16-bit grey"],
)
def test_a_profile_is_applied_to_every_kind_of_pixel(image, profile, expected):
    assert_stored_as(image_file(image, "PNG", icc_profile=profile), expected)
