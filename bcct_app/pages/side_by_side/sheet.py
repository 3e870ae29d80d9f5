"""Her chart, and two of her visits side by side, on one page of a PDF."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from django.conf import settings
from django.http import Http404
from PIL import Image

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.clinical.cautions import LIMIT
from bcct_app.grading.grader import Grader
from bcct_app.outcomes import files
from bcct_app.pages.side_by_side import choosing, printing
from bcct_app.pages.side_by_side.changes import Changes
from bcct_app.pages.side_by_side.choosing import Candidate
from bcct_app.pages.side_by_side.pictures import Pane, Pictures
from bcct_app.patients.course import Course, Reading
from bcct_app.patients.course_chart import CourseChart
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs.models import Purpose
from bcct_app.photographs.overlay import Scene
from bcct_app.photographs.viewing import open_photograph
from bcct_app.reports import pdf
from bcct_app.reports.blocks import Block, Picture, Section, Table, Text
from bcct_app.reports.pdf_fonts import abridged

TITLE = "Her result over time"
CHART_SIZE = (760, 190)
ROOM_FOR_A_NAME = 100


def produce(
    *, user: User, candidates: Sequence[Candidate], pictures: Pictures, with_photographs: bool
) -> bytes:
    patient = candidates[0].visit.patient
    rows = [*_opening(patient, candidates), *_pair(user, pictures, with_photographs)]
    content = pdf.render_sheet(title=TITLE, rows=rows, footer=files.footer(user))
    after = {"format": "pdf", "photographs": with_photographs}
    trail.record_read(
        actor=user, action="side_by_side.downloaded", subject=patient, patient=patient, after=after
    )
    return content


def rows_for(*, user: User, assessment: Assessment, with_photographs: bool) -> pdf.Rows:
    """With its visit beside the one before. The caller audits the download."""
    patient = assessment.visit.patient
    candidates = choosing.candidates_of(user, patient)
    rows = _opening(patient, candidates)
    pair = choosing.with_visit_before(candidates, assessment)
    if assessment.withdrawn_at:
        return [*rows, _row(Text("A withdrawn assessment is not set beside another."))]
    if pair is None:
        return [*rows, _row(Text("There is no earlier visit to set beside this one."))]
    if choosing.is_blinded(user, pair):
        return [*rows, _row(Text(choosing.BLINDED))]
    return [*rows, *_pair(user, Pictures(pair, assessment), with_photographs)]


def heading(patient: Patient) -> Iterator[Block]:
    if settings.DEMO:
        yield Text("Synthetic data: this patient is invented.", "warning")
    yield Text(f"Patient {patient.identifier}", "lead")


def _opening(patient: Patient, candidates: Sequence[Candidate]) -> list[list[Section]]:
    return [_row(*heading(patient), *_chart(candidates))]


def _chart(candidates: Sequence[Candidate]) -> Iterator[Block]:
    assessments = [one for each in candidates for one in each.assessments]
    course = Course.of(assessments, Grader.active(), fewest=1)
    if course and course.dated:
        chart = CourseChart(course, *CHART_SIZE)
        yield Picture("course", "Her score over time", cache(partial(printing.draw_course, chart)))
        if chart.has_numbered_flags:
            yield Text(" ".join(f"{flag.text}: {flag.name}." for flag in chart.flags), "hint")
    else:
        yield Text("There is no chart, since no visit has both a date and a score to plot.")
    if course:
        caveat = f"{course.model.caveat}." if course.model and course.model.caveat else ""
        yield Text(f"{course.explanation} {caveat} {course.warning}", "hint")


def _pair(user: User, pictures: Pictures, with_photographs: bool) -> Iterator[list[Section]]:
    changes = Changes(pictures.pair, Grader.active())
    if warnings := " ".join([*changes.warnings, pictures.scale_warning]).strip():
        yield _row(Text(warnings, "warning"))
    columns = zip(("Earlier", "Later"), pictures.panes, changes.readings, changes.tags, strict=True)
    yield [Section("visit", "", list(_verdict(*column))) for column in columns]
    yield [
        Section("picture", "", list(_picture(user, pane, with_photographs)))
        for pane in pictures.panes
    ]
    findings = [Section("changes", "", list(_changes(changes)))]
    if scene := pictures.overlaid:
        key = f"Earlier outlines dashed, later ones solid. {pictures.how_aligned}"
        findings.insert(0, Section("outlines", "", [_drawn(scene, None), Text(key, "hint")]))
    yield findings


def _verdict(when: str, pane: Pane, reading: Reading | None, tag: str) -> Iterator[Block]:
    yield Text(f"{when}: {abridged(pane.candidate.visit.title, ROOM_FOR_A_NAME)}", "lead")
    parts = ["No grade"]
    if reading and reading.scoring:
        parts = [reading.scoring.grade.label, f"score {reading.score}"]
        if reading.is_borderline:
            parts.append("borderline")
    if tag:
        parts.append(tag.lower())
    yield Text(", ".join(parts))


def _picture(user: User, pane: Pane, with_photographs: bool) -> Iterator[Block]:
    scene, image = pane.scene, None
    if scene and scene.photograph and with_photographs:
        try:
            file = open_photograph(actor=user, photograph=scene.photograph, purpose=Purpose.CARE)
        except Http404:
            yield Text("This photograph's file is missing.", "warning")
        else:
            with file, Image.open(file) as opened:
                image = opened.convert("RGB")
    if scene and (image or scene.layers):
        yield _drawn(scene, image)
    if pane.notes:
        yield Text(abridged(" ".join(pane.notes), 4 * ROOM_FOR_A_NAME), "hint")


def _drawn(scene: Scene, image: Image.Image | None) -> Picture:
    stamp = "Synthetic" if settings.DEMO else ""
    draw = partial(printing.draw_scene, scene, image, stamp=stamp)
    return Picture("scene", "Her breasts as they were marked", cache(draw))


def _changes(changes: Changes) -> Iterator[Block]:
    if changes.verdict:
        yield Text(changes.verdict, "lead")
    if rows := [[row.measure.label, *row.cells] for row in changes.main_rows]:
        yield Table("", ("Measure", "Earlier", "Later", "Change"), rows)
        yield Text(changes.table_note, "hint")
    else:
        yield Text("No asymmetry, scar or colour was measured at both visits.")
    if changes.model_note:
        yield Text(f"{changes.model_note} {LIMIT}", "hint")


def _row(*blocks: Block) -> list[Section]:
    return [Section("row", "", blocks)]
