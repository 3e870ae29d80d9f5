"""The largest picture of each kind that is accepted should be stored in under 500 MB of memory."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pillow_heif
from PIL import ExifTags, Image, ImageCms

from bcct_app.photographs import pictures
from benchmarks._memory import in_a_new_process
from benchmarks._report import print_table, verdict

TARGET_MB = 500
SQUARE = (7200, 7200)
PHONE_48 = (8064, 6048)
PHONE_12 = (4032, 3024)


def run() -> bool:
    rows, peaks = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture"
        for name, write in _kinds().items():
            write(path)
            before, peak, duration = in_a_new_process(partial(_prepare, path))
            peaks.append(peak)
            rows.append((name, peak, peak - before, f"{duration:.1f} s", verdict(peak < TARGET_MB)))
    print_table(
        f"Preparing a synthetic picture that has to be turned (target: under {TARGET_MB} MB)",
        ["File", "Peak MB of the process", "Of which the picture", "Time", ""],
        rows,
    )
    return max(peaks) < TARGET_MB


def _kinds() -> dict[str, Callable[[Path], None]]:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    png = partial(_write, "PNG", SQUARE, compress_level=1)
    jpeg = partial(_write, "JPEG", SQUARE)
    progressive = partial(_write, "JPEG", progressive=True)
    heic = partial(_write_heic, color_primaries=12, transfer_characteristics=13)
    tiled = partial(heic, tile_size=512)
    return {
        "JPEG, 12 MP": partial(_write, "JPEG", PHONE_12, "RGB"),
        "JPEG, 52 MP, profile": partial(jpeg, "RGB", icc_profile=profile),
        "JPEG, 52 MP, CMYK": partial(jpeg, "CMYK"),
        "JPEG, 52 MP, progressive": partial(progressive, SQUARE, "RGB"),
        "JPEG, 42 MP, progressive 4:4:4": partial(progressive, (7000, 6000), "RGB", subsampling=0),
        "PNG, 52 MP, RGBA, profile": partial(png, "RGBA", icc_profile=profile),
        "PNG, 52 MP, grey with alpha": partial(png, "LA"),
        "PNG, 52 MP, palette with tRNS": partial(png, "P", transparency=bytes(range(256))),
        "PNG, 52 MP, 16-bit grey": partial(png, "I;16"),
        "HEIC, 48 MP, Display P3, in tiles": partial(tiled, PHONE_48, "RGB"),
        "HEIC, 48 MP, 10-bit, in tiles": partial(tiled, PHONE_48, "RGB;16"),
        "HEIC, 48 MP, alpha": partial(heic, PHONE_48, "RGBA"),
        "HEIC, 42 MP, 4:4:4": partial(heic, (7000, 6000), "RGB", chroma=444),
        "HEIC, 26 MP, 10-bit 4:2:2, in tiles": partial(tiled, (6240, 4160), "RGB;16", chroma=422),
        "HEIC, 17 MP, 10-bit 4:4:4, alpha": partial(heic, (5000, 3400), "RGBA;16", chroma=444),
    }


def _sideways() -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return exif.tobytes()


def _write(kind: str, size: tuple[int, int], mode: str, path: Path, **options: Any) -> None:
    image = Image.linear_gradient("L").resize(size).convert(mode)
    image.save(path, kind, exif=_sideways(), **options)


def _write_heic(size: tuple[int, int], mode: str, path: Path, **options: Any) -> None:
    bands, _, deep = mode.partition(";")
    width, height = size
    bytes_in_a_row = width * len(bands) * (2 if deep else 1)
    pixels = Image.linear_gradient("L").resize((bytes_in_a_row, height)).tobytes()
    quickly = {"preset": "ultrafast"}
    pillow_heif.encode(mode, size, pixels, path, exif=_sideways(), enc_params=quickly, **options)


def _prepare(path: Path) -> None:
    with path.open("rb") as file:
        pictures.prepare(file)
