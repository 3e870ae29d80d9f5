import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from bcct_app.photographs import pictures
from bcct_app.photographs.pictures import Crop
from tests.photographs.camera_files import difference, heic_file, long_orientation, quarters, stored
from tests.photographs.factories import image_file

SECRET = "Ward 9 camera"


def exif(orientation):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation], tags[ExifTags.Base.Model] = orientation, SECRET
    tags.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    return tags


def png_that_claims(width, height):
    content = image_file(kind="PNG").read()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return io.BytesIO(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def jpeg_that_claims(width, height, **options):
    content = image_file(quarters(), **options).read()
    size = struct.pack(">HH", height, width)
    return io.BytesIO(content.replace(struct.pack(">HH", *reversed(quarters().size)), size, 1))


def heic_that_claims(width, height, **options):
    content = heic_file(quarters(), **options).read()
    size = struct.pack(">II", width, height)
    return io.BytesIO(content.replace(struct.pack(">II", *quarters().size), size))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_applied(kind, orientation):
    file = image_file(quarters(), kind, exif=exif(orientation))
    expected = ImageOps.exif_transpose(Image.open(file))
    assert np.abs(np.asarray(stored(file), int) - np.asarray(expected)).mean() < 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_uneven_crop_of_a_picture_of_many_strips_is_exact_in_every_orientation(orientation):
    noise = np.random.default_rng(0).integers(0, 256, (800, 1000, 3), np.uint8)
    file = image_file(Image.fromarray(noise), "PNG", exif=exif(orientation), compress_level=0)
    upright = ImageOps.exif_transpose(Image.open(file))
    width, height = upright.size
    expected = upright.crop((width * 0.2, height * 0.1, width * 0.95, height * 0.85))
    assert difference(stored(file, 10, 5, 15, 20), expected) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_is_turned_once_though_its_exif_repeats_the_turn(orientation):
    file = heic_file(quarters(), exif=exif(orientation).tobytes())
    written = Image.Exif()
    written.load(pillow_heif.open_heif(file).info["exif"])
    assert written[ExifTags.Base.Orientation] == orientation
    upright = ImageOps.exif_transpose(Image.open(image_file(quarters(), exif=exif(orientation))))
    width, height = upright.size
    expected = upright.crop((width * 0.2, height * 0.1, width * 0.95, height * 0.85))
    assert difference(stored(file, 10, 5, 15, 20), expected) < 3


def test_an_orientation_of_type_long_is_applied():
    assert stored(image_file(quarters(), exif=long_orientation(6))).size == (400, 600)


@pytest.mark.parametrize("tags", [b"Exif\0\0", b"Exif\0\0nonsense", long_orientation(99)])
def test_unreadable_exif_does_not_cost_the_picture(tags):
    assert stored(image_file(quarters(), exif=tags)).size == (600, 400)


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


def test_a_heic_becomes_a_jpeg_with_no_metadata():
    picture = pictures.prepare(heic_file(quarters(), exif=exif(6).tobytes(), xmp=SECRET.encode()))
    assert picture.extension == "jpg"
    assert SECRET.encode() not in picture.content
    assert [marker for marker, _ in Image.open(io.BytesIO(picture.content)).applist] == ["APP0"]


def test_the_preview_is_a_small_copy_of_what_is_stored():
    file = image_file(quarters().resize((3000, 2000)), exif=exif(5))
    preview = Image.open(io.BytesIO(pictures.preview(file).content))
    assert preview.size == (800, 1200)
    assert difference(preview, stored(file).resize(preview.size)) < 1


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


@pytest.mark.parametrize(
    ("mode", "value", "transparency", "expected"),
    [
        ("LA", (0, 128), None, 127),
        ("P", 0, b"\x80", 127),
        ("RGB", (1, 2, 3), (1, 2, 3), 255),
        ("I;16", 1000, 1000, 255),
        ("I;16", 1000, 3, 3),
    ],
)
def test_every_kind_of_transparency_shows_white(mode, value, transparency, expected):
    file = image_file(Image.new(mode, (300, 300), value), "PNG", transparency=transparency)
    assert stored(file).getpixel((0, 0)) == pytest.approx([expected] * 3, abs=1)


@pytest.mark.parametrize(
    ("mode", "pixel", "expected"),
    [
        ("RGB;16", np.uint16([200, 150, 120]) * 257, (200, 150, 120)),
        ("L;16", np.uint16([90]) * 257, (90, 90, 90)),
        ("L", np.uint8([90]), (90, 90, 90)),
        ("RGBA", np.uint8([200, 0, 0, 128]), (227, 127, 127)),
        ("RGBa", np.uint8([100, 0, 0, 128]), (227, 127, 127)),
    ],
)
def test_deep_grey_and_transparent_heics_keep_their_look(mode, pixel, expected):
    file = io.BytesIO()
    pillow_heif.encode(mode, (301, 203), pixel.tobytes() * 301 * 203, file, quality=90)
    image = stored(file)
    assert image.size == (301, 203)
    assert image.getpixel((150, 100)) == pytest.approx(expected, abs=3)


def test_a_heic_of_several_pictures_keeps_only_its_main_one():
    heic = pillow_heif.from_pillow(Image.new("L", (300, 300)))
    heic.add_from_pillow(quarters())
    heic.save(file := io.BytesIO(), primary_index=1, thumbnails=[256], tile_size=256)
    assert difference(stored(file), quarters()) < 3


def test_a_cameras_multi_picture_jpeg_keeps_only_its_first():
    image = stored(image_file(quarters(), "MPO", save_all=True, append_images=[quarters()]))
    assert (image.format, image.size) == ("JPEG", (600, 400))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: io.BytesIO(b"<svg/>"), "not a JPEG, PNG or HEIC"),
        (lambda: image_file(kind="GIF"), "not a JPEG, PNG or HEIC"),
        (lambda: io.BytesIO(b"\xff\xd8\xff"), "damaged"),
        (lambda: io.BytesIO(image_file(quarters()).read()[:2000]), "damaged"),
        (lambda: io.BytesIO(image_file(quarters(), "PNG").read()[:300]), "damaged"),
        (lambda: io.BytesIO(image_file(kind="PNG").read()[:20]), "damaged"),
        (lambda: io.BytesIO(heic_file(quarters()).read()[:100]), "damaged"),
        (lambda: io.BytesIO(heic_file(quarters()).read()[:-200]), "damaged"),
        (lambda: image_file(kind="AVIF"), "not a JPEG, PNG or HEIC"),
        (lambda: image_file(None, "PNG", save_all=True, append_images=[quarters()]), "animation"),
        (lambda: io.BytesIO(bytes(25 * 2**20 + 1)), "over 25 MB"),
        # Its pixels are not there, so this answer can only have come from the header.
        (lambda: png_that_claims(60_000, 60_000), "over 52 megapixels"),
        (lambda: heic_that_claims(8000, 7000), "over 52 megapixels"),
        (lambda: heic_that_claims(8000, 6000, chroma=444), "too much memory above 42 megapixels"),
        (lambda: jpeg_that_claims(8000, 6000, progressive=True, subsampling=0), "too much memory"),
        (lambda: png_that_claims(200, 200_000), "over 65,500 pixels long"),
        (lambda: image_file(Image.new("RGB", (199, 500))), "at least 200 pixels"),
    ],
)
@pytest.mark.parametrize("read", [pictures.prepare, pictures.preview])
def test_an_unfit_file_is_refused_with_the_reason(read, make, message):
    with pytest.raises(ValidationError, match=message):
        read(make())


@pytest.mark.parametrize("crop", [Crop(top=60, bottom=60), Crop(left=-5), Crop(top=float("nan"))])
def test_an_impossible_crop_is_refused(crop):
    with pytest.raises(ValidationError, match=r"[Cc]rop"):
        pictures.prepare(image_file(), crop)
