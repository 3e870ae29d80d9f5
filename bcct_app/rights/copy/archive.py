"""Writing the zip file, a row and a photograph at a time."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.downloads.recipes import Progress
from bcct_app.patients.presenters import Outcome
from bcct_app.photographs.models import Photograph
from bcct_app.rights.copy import contents, events
from bcct_app.rights.copy.columns import Cell, Column, Part, cell
from bcct_app.rights.copy.holdings import Holdings

FORMAT = 1
ROWS_AT_ONCE = 500
ABSENCES = {
    "hidden": "Not in this copy. It is hidden, because you do not consent to its use. "
    "You can ask for it.",
    "missing": "Not in this copy. Its file is missing or damaged.",
}

_as_json = partial(json.dumps, ensure_ascii=False, default=str)


def write(file: IO[bytes], hers: Holdings, progress: Progress, *, hidden_too: bool) -> None:
    steps = len(hers.photographs) + 1
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        files, absent = {}, {}
        for number, each in enumerate(hers.photographs, 1):
            progress(number - 1, steps)
            if each in hers.hidden_photographs and not hidden_too:
                absent[each] = "hidden"
            elif content := _content(each):
                files[each] = _name(each, number)
                archive.writestr(files[each], content, ZIP_STORED)
            else:
                absent[each] = "missing"

        parts = [*contents.PARTS, *events.PARTS]
        parts[parts.index(contents.PHOTOGRAPHS)] = _with_files(files, absent)
        # Both are written from one reading of the rows, and a zip takes one entry at a time.
        with tempfile.TemporaryFile() as page:
            page.write(_top_of_page(hers, parts, set(absent.values())))
            with archive.open("data.json", "w", force_zip64=True) as data:
                data.write(_as_json(_heading(hers)).removesuffix("}").encode())
                for part in parts:
                    _write_part(part, hers, page, data, partial(progress, steps - 1, steps))
                data.write(b"}\n")
            page.write(b"</main></body></html>\n")
            page.seek(0)
            with archive.open("index.html", "w", force_zip64=True) as entry:
                shutil.copyfileobj(page, entry)


def _content(photograph: Photograph) -> bytes | None:
    """A file that is not as it was stored could be of anyone."""
    try:
        with photograph.file.open("rb") as file:
            content = file.read()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == photograph.sha256 else None


def _name(photograph: Photograph, number: int) -> str:
    """It holds nothing that anyone typed."""
    day, extension = photograph.visit.date or "undated", PurePath(photograph.file.name).suffix
    return f"photographs/{number:02}-{day}-{photograph.view}{extension}"


def _with_files(files: dict[Photograph, str], absent: dict[Photograph, str]) -> Part:
    def why(row: Photograph, hers: Holdings) -> Cell:
        return Cell(absent[row], ABSENCES[absent[row]]) if row in absent else Cell(None)

    more = (
        Column("file", "Photograph", lambda row, hers: cell(files.get(row))),
        Column("left_out", "Photograph", why),
    )
    return replace(contents.PHOTOGRAPHS, columns=(*contents.PHOTOGRAPHS.columns, *more))


def _heading(hers: Holdings) -> dict[str, Any]:
    """What a program needs to make sense of the rest."""
    terms = {name: {"label": each.title, "unit": each.unit} for name, each in MEASURES.items()}
    terms |= {
        name: {"label": each.label, "unit": each.unit} for name, each in hers.variables.items()
    }
    return {
        "format": FORMAT,
        "made_at": cell(timezone.now()).data,
        "is_synthetic": settings.DEMO,
        "ratings_of_open_round_left_out": hers.has_sealed_ratings,
        "terms": terms,
    }


def _top_of_page(hers: Holdings, parts: list[Part], absences: set[str]) -> bytes:
    measured = {name for each in hers.assessments for name in each.measures}
    context = {
        "hers": hers,
        "parts": parts,
        "absences": absences,
        "outcomes": [Outcome(each) for each in hers.assessments if not each.withdrawn_at],
        "grades": GRADES,
        "measures": [each for name, each in MEASURES.items() if name in measured],
        "retention_years": settings.RETENTION_YEARS,
        "is_synthetic": settings.DEMO,
    }
    return render_to_string("rights/copy/top.html", context).encode()


def _write_part(
    part: Part, hers: Holdings, page: IO[bytes], data: IO[bytes], report: Callable[[], None]
) -> None:
    data.write(f',\n"{part.name}": ['.encode())
    names, separator = [column.name for column in part.columns], "\n"
    for number, rows in enumerate(_batches(part.cells(hers))):
        report()
        for cells in rows:
            record = {name: each.data for name, each in zip(names, cells, strict=True)}
            data.write(f"{separator}{_as_json(record)}".encode())
            separator = ",\n"
        labelled = [list(zip(part.columns, cells, strict=True)) for cells in rows]
        context = {"part": part, "rows": labelled, "is_start": number == 0}
        page.write(render_to_string("rights/copy/part.html", context).encode())
    data.write(b"]")


def _batches(rows: Iterable[list[Cell]]) -> Iterator[list[list[Cell]]]:
    """There is always a first, even if it is empty."""
    remaining = iter(rows)
    yield list(islice(remaining, ROWS_AT_ONCE))
    while batch := list(islice(remaining, ROWS_AT_ONCE)):
        yield batch
