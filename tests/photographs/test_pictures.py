import io
import struct
import zlib

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from bcct_app.photographs import pictures
from bcct_app.photographs.pictures import Crop
from tests.photographs.factories import image_file

SECRET = "Ward 9 camera"


def stored(file, *crop):
    return Image.open(io.BytesIO(pictures.prepare(file, Crop(*crop)).content))


def quarters():
    image = Image.new("RGB", (600, 400), "red")
    for colour, box in (("lime", (300, 0, 600, 200)), ("blue", (0, 200, 300, 400))):
        image.paste(colour, box)
    return image


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.Model] = orientation, SECRET
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    return tags


def png_that_claims(width, height):
    content = image_file(kind="PNG").read()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return io.BytesIO(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied(kind, orientation):
    file = image_file(quarters(), kind, exif=exif(orientation))
    expected = ImageOps.exif_transpose(Image.open(file))
    assert np.abs(np.asarray(stored(file), int) - np.asarray(expected)).mean() < 2


def test_an_orientation_that_browsers_ignore_is_ignored():
    assert stored(image_file(quarters(), xmp=b'<x tiff:Orientation="6"/>')).size == (600, 400)


def test_a_jpeg_keeps_no_metadata_and_nothing_from_after_its_end():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    options = {"exif": exif(6), "comment": SECRET, "xmp": SECRET.encode(), "icc_profile": profile}
    file = io.BytesIO(image_file(**options).read() + SECRET.encode())
    content = pictures.prepare(file).content
    assert SECRET.encode() not in content
    assert [marker for marker, _ in Image.open(io.BytesIO(content)).applist] == ["APP0"]


def test_a_png_keeps_no_metadata():
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", SECRET, zip=True)
    image = stored(image_file(kind="PNG", pnginfo=text, exif=exif(1), dpi=(72, 72)))
    image.load()
    assert image.info == {}


def test_the_crop_is_of_the_upright_picture():
    # Turned clockwise, the blue quarter comes to the top left.
    image = stored(image_file(quarters(), "PNG", exif=exif(6)), 0, 50, 50, 0)
    assert image.getcolors() == [(200 * 300, (0, 0, 255))]


def test_a_colour_profile_is_applied_before_it_is_removed():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    file = image_file(Image.new("RGB", (300, 300), "red"), "PNG", icc_profile=swapped)
    assert stored(file).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=2)


@pytest.mark.parametrize(
    ("mode", "value", "kind", "expected"),
    [
        ("RGBA", (9, 9, 9, 0), "PNG", (255, 255, 255)),
        ("I;16", 128 * 257, "PNG", (128, 128, 128)),
        ("P", (10, 20, 30), "PNG", (10, 20, 30)),
        ("1", 1, "PNG", (255, 255, 255)),
        ("L", 90, "JPEG", (90, 90, 90)),
        ("CMYK", (0, 255, 255, 0), "JPEG", (255, 0, 0)),
    ],
)
def test_unusual_kinds_of_pixel_keep_their_look(mode, value, kind, expected):
    image = stored(image_file(Image.new(mode, (300, 300), value), kind))
    assert image.getpixel((0, 0)) == pytest.approx(expected, abs=2)


def test_a_cameras_multi_picture_jpeg_keeps_only_its_first():
    image = stored(image_file(quarters(), "MPO", save_all=True, append_images=[quarters()]))
    assert (image.format, image.size) == ("JPEG", (600, 400))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: io.BytesIO(b"<svg/>"), "not a JPEG or PNG"),
        (lambda: image_file(kind="GIF"), "not a JPEG or PNG"),
        (lambda: io.BytesIO(b"\xff\xd8\xff"), "damaged"),
        (lambda: io.BytesIO(image_file(quarters()).read()[:2000]), "damaged"),
        (lambda: io.BytesIO(image_file(quarters(), "PNG").read()[:300]), "damaged"),
        (lambda: io.BytesIO(bytes(25 * 2**20 + 1)), "over 25 MB"),
        # Its pixels are not there, so this answer can only have come from the header.
        (lambda: png_that_claims(60_000, 60_000), "over 52 megapixels"),
        (lambda: image_file(Image.new("RGB", (199, 500))), "at least 200 pixels"),
    ],
)
def test_an_unfit_file_is_refused_with_the_reason(make, message):
    with pytest.raises(ValidationError, match=message):
        pictures.prepare(make())


@pytest.mark.parametrize("crop", [Crop(top=60, bottom=60), Crop(left=-5), Crop(top=float("nan"))])
def test_an_impossible_crop_is_refused(crop):
    with pytest.raises(ValidationError, match=r"[Cc]rop"):
        pictures.prepare(image_file(), crop)
