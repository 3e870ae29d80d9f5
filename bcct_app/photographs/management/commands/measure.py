import io
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import SIDES, Marking
from bcct_app.core.commands import BaseCommand
from bcct_app.grading.grader import Grader
from bcct_app.imaging.colour import measure_colours
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.proposing import propose
from bcct_app.patients.marking_queries import marking_queries
from bcct_app.photographs import pictures, proposals


class Command(BaseCommand):
    help = (
        "Propose the points on each picture, and print them as a line of JSON with the measures "
        "and the grade that they give. Nothing is stored, and no person has confirmed them."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PICTURE")
        parser.add_argument(
            "--landmarks",
            dest="known_file",
            type=Path,
            metavar="FILE",
            help="a JSON object from a picture's name to its known landmarks, which are kept",
        )

    def handle(self, *, paths: list[Path], known_file: Path | None, **options: Any) -> None:
        known = _read_known(known_file, paths) if known_file else {}
        grader, unread = Grader.active(), []
        self.note(proposals.CAVEAT if settings.PROPOSALS else proposals.TURNED_OFF)
        for path in paths:
            line: dict[str, Any] = {"file": path.name, "landmarks": {}, "doubts": []}
            line |= {"measures": {}, "predicted_grade": None, "model": None}
            try:
                line |= _measure(_read_picture(path), known.get(path.name, {}), grader)
            except ValidationError as fault:
                line["doubts"] = fault.messages
                unread.append(f"{path.name}: {fault.messages[0]}")
            self.stdout.write(json.dumps(line))
            self.stdout.flush()
        if unread:
            raise CommandError("\n".join(unread))


def _read_known(file: Path, paths: list[Path]) -> dict[str, Marking]:
    try:
        given = json.loads(file.read_bytes())
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{file} is not JSON: {error}.") from error
    names = [path.name for path in dict.fromkeys(paths)]
    if not isinstance(given, dict) or given.keys().isdisjoint(names):
        raise CommandError(
            f"{file} names none of these pictures. It must be a JSON object from each picture's "
            "name, without its folder, to its landmarks."
        )
    known: dict[str, Marking] = {}
    for name in given.keys() & names:
        if names.count(name) > 1:
            raise CommandError(f"Two pictures are named {name}. Measure each folder by itself.")
        try:
            known[name] = landmarks.clean_part(given[name])
        except landmarks.BadMarking as fault:
            raise CommandError(f"{file}, {name}: {fault}") from fault
    return known


def _read_picture(path: Path) -> Pixels:
    """Just as it would be stored, so that the marking page would propose the same."""
    try:
        with path.open("rb") as file:
            return Pixels.read(io.BytesIO(pictures.prepare(file).content))
    except OSError as error:
        raise ValidationError(f"This file cannot be read: {error.strerror}.") from error


def _measure(pixels: Pixels, known: Marking, grader: Grader) -> dict[str, Any]:
    if not landmarks.is_of_size(known, pixels.size):
        width, height = pixels.size
        raise ValidationError(
            f"The landmarks' image_size is not this picture's, {width} by {height}."
        )
    points, doubts = dict(known), []
    if settings.PROPOSALS:
        proposal = propose(pixels, known)
        points, doubts = proposal.landmarks, [doubt.sentence for doubt in proposal.doubts]
    try:
        marking = landmarks.clean_marking(points)
        measures = landmarks.measures(marking)
    except landmarks.BadMarking as fault:
        is_explained = doubts and not _is_complete(points)
        return {"landmarks": points, "doubts": doubts if is_explained else [*doubts, str(fault)]}

    colours = measure_colours(pixels, marking)
    measures |= colours.measures
    doubts += [*marking_queries(marking, measures, grader), *colours.withheld]
    line = {"landmarks": points | marking, "doubts": doubts, "measures": measures}
    if result := grader.grade(measures):
        line |= {"predicted_grade": result.grade, "model": result.model.name}
    return line


def _is_complete(points: Marking) -> bool:
    has_edges = all(f"{side}_contour" in points or f"{side}_lowest" in points for side in SIDES)
    return has_edges and all(name in points for name in landmarks.ANCHORS)
