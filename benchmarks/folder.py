"""A trial's 1,800 photographs should load in the memory that 60 take, by either door."""

import io
import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks._memory import in_a_new_process
from benchmarks._report import print_table, verdict

FEW, TRIAL = 60, 1800
VISITS = ("baseline", "year 2", "year 5")
SMALL = (800, 600)  # So that no picture's own memory hides a growth.
PHONE_12 = (4032, 3024)
PATTERN = "{patient_id}_{visit}"
TARGET = 1.15


def run() -> bool:
    rows, ratios = [], []
    with tempfile.TemporaryDirectory() as top:
        few, trial = (_write(Path(top, str(count)), count, SMALL) for count in (FEW, TRIAL))
        for door, load in (("Command", _by_command), ("The page's requests", _by_page)):
            less, more = (in_a_new_process(partial(load, each)) for each in (few, trial))
            ratios.append(more.peak_megabytes / less.peak_megabytes)
            peaks = less.peak_megabytes, more.peak_megabytes
            met = verdict(ratios[-1] <= TARGET)
            rows.append((door, *peaks, f"{ratios[-1]:.2f}", f"{more.seconds:.0f} s", met))
        one, many = (
            in_a_new_process(partial(_by_command, _write(Path(top, f"large{n}"), n, PHONE_12)))
            for n in (1, 21)
        )
    print_table(
        f"Loading synthetic pictures of {SMALL[0]} by {SMALL[1]} (target: at most {TARGET})",
        ["Door", f"Peak MB for {FEW}", f"For {TRIAL:,}", "Ratio", f"Time for {TRIAL:,}", ""],
        rows,
    )
    each = (many.seconds - one.seconds) / 20
    print(f"\nAt 12 megapixels: {each:.2f} s each, and a peak of {many.peak_megabytes} MB.")
    return max(ratios) <= TARGET


def _write(folder: Path, count: int, size: tuple[int, int]) -> Path:
    """Grainy, as a camera's files are, and each with a corner of its own."""
    folder.mkdir()
    chance = np.random.default_rng(0)
    pixels = chance.integers(120, 140, (*reversed(size), 3), dtype=np.uint8)
    for number in range(count):
        pixels[-16:, :16] = chance.integers(0, 256, (16, 16, 3))
        patient, visit = divmod(number, len(VISITS))
        name = f"SYNTHETIC-{patient:03}_{VISITS[visit]}.jpg"
        Image.fromarray(pixels).save(folder / name, quality=92)
    return folder


def _by_command(folder: Path) -> None:
    from benchmarks import _installation

    _installation.start_afresh()
    options = ("--pattern", PATTERN, "--consent", "review")
    quietly = {"stdout": io.StringIO(), "stderr": io.StringIO()}
    _installation.call_command("import_photographs", str(folder), *options, **quietly)
    _require_all_stored(folder)


def _by_page(folder: Path) -> None:
    from benchmarks import _installation

    _installation.start_afresh()
    from django.contrib.auth.models import Group
    from django.test import Client

    from bcct_app.accounts.models import User

    user = User.objects.create(username="synthetic")
    user.groups.add(Group.objects.get(name="clinician"))
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    sent = {"listing": json.dumps([[f.name, f.stat().st_size, 0, ""] for f in folder.iterdir()])}
    batch = client.post("/imports/folder/names/", sent).json()["batch"]
    sent |= {"batch": batch, "pattern": PATTERN, "consent": "review"}
    for row in client.post("/imports/folder/names/", sent).json()["rows"]:
        with (folder / row["path"]).open("rb") as file:
            values = {"batch": batch, "ticket": row["ticket"], "crop": "[10, 0, 0, 0]"}
            client.post("/imports/folder/file/", {**values, "file": file})
    _require_all_stored(folder)


def _require_all_stored(folder: Path) -> None:
    from bcct_app.photographs.models import Photograph

    if Photograph.objects.count() != len(list(folder.iterdir())):
        raise RuntimeError("Some photographs were not stored.")
