"""An assessment on one page, for the patient's file. On request, her course is on a second."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, partial

from django.db.models import F, Prefetch
from django.http import Http404
from django.utils import formats
from PIL import Image

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.clinical.cautions import LIMIT
from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.harris import Grade
from bcct_app.cohorts.visits import live_visits
from bcct_app.grading.evidence import local_record
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from bcct_app.outcomes import files
from bcct_app.pages.side_by_side import sheet
from bcct_app.patients.course import Course
from bcct_app.patients.last_visit import SinceLastVisit
from bcct_app.patients.models import Assessment, Visit
from bcct_app.patients.presenters import Outcome
from bcct_app.patients.wording import how_marked
from bcct_app.photographs import measured
from bcct_app.photographs.models import Photograph, Purpose
from bcct_app.photographs.viewing import open_photograph
from bcct_app.reports import charts, pdf
from bcct_app.reports.blocks import Block, Picture, Section, Table, Text
from bcct_app.reports.pdf_fonts import abridged

# What keeps the page legible. Wherever something is left out, the page says so.
MOST_VISITS, ROOM_FOR_NOTES, ROOM_FOR_A_NAME = 5, 600, 100
MEASURES_ACROSS, PHOTOGRAPH_PIXELS = 4, 900


def produce(
    *, actor: User, assessment: Assessment, with_photographs: bool, with_course: bool = False
) -> bytes:
    outcome = Outcome(assessment)
    rows = [
        [Section("about", "", list(_about(assessment)))],
        [Section("grade", "", list(_grade(outcome)))],
        [Section("change", "", list(_change(actor, outcome)))],
        [Section("measures", "", list(_measures(outcome)))],
        [Section("visits", "", list(_other_visits(actor, assessment.visit)))],
    ]
    if outcome.explanation:
        rows.append([Section("model", "", list(_model(outcome.explanation)))])
    if with_photographs:
        rows.append(_photographs(actor, assessment))
    source = f"From assessment {assessment.public_id}, revision {assessment.revision}."
    rows.append([Section("source", "", [Text(source, "hint")])])
    patient = assessment.visit.patient
    sheets: dict[str, pdf.Rows] = {"Aesthetic result of breast-conserving treatment": rows}
    after = {"format": "pdf", "photographs": with_photographs}
    if with_course:
        sheets[sheet.TITLE] = sheet.rows_for(
            user=actor, assessment=assessment, with_photographs=with_photographs
        )
        after["other_visits"] = True
    content = pdf.render_sheets(sheets=sheets, footer=files.footer(actor))
    trail.record_read(
        actor=actor,
        action="assessment.downloaded",
        subject=assessment,
        patient=patient,
        after=after,
    )
    return content


def _about(assessment: Assessment) -> Iterator[Block]:
    visit, her = assessment.visit, assessment.visit.patient
    yield from sheet.heading(her)
    months = visit.months_since_surgery
    operations = "; ".join(f"{each}, {_day(each.date)}" for each in her.operations.all())
    facts = {
        "Visit": _name(visit.title),
        "Months since surgery": "" if months is None else str(months),
        "Surgery": _day(her.surgery_date),
        "End of radiotherapy": _day(her.radiotherapy_end),
        "Treated side": her.get_treated_side_display(),
        "Technique": _name(her.technique),
        "Surgeon": _name(her.surgeon),
        "Measured by": _name(assessment.operator),
        "Reference grade": _reference(visit),
        "Her own opinion": visit.get_patient_opinion_display(),
        "Later operations": abridged(operations, 2 * ROOM_FOR_A_NAME),
    }
    if assessment.withdrawn_at:  # The visit's are another assessment's.
        del facts["Reference grade"], facts["Her own opinion"]
    known = [(label, value) for label, value in facts.items() if value]
    yield Table("", (), _across(known, 2), is_numeric=False, widths=(2, 3) * 2)


def _grade(outcome: Outcome) -> Iterator[Block]:
    if not (explanation := outcome.explanation):
        yield Text("No grade", "lead")
        yield Text(outcome.why_ungraded, "warning")
        return
    grade, scale = explanation.result.grade, explanation.scale
    tags = []
    if explanation.is_borderline:
        tags.append("borderline")
    if outcome.is_early:
        tags.append("early")
    yield Text(", ".join([f"Predicted grade: {explanation.headline}", *tags]), "lead")
    definition = grade.definition
    if explanation.span_note:
        definition = f"{explanation.span_note} {grade.label}: {definition}"
    yield Text(" ".join([definition, *explanation.distances]))
    bands = [(band.grade, band.start, band.end, band.threshold) for band in scale.bands]
    assert scale.marker
    label = f"Score {explanation.score}"
    draw = partial(charts.threshold_scale, bands, scale.marker["position"], label)
    yield Picture("scale", label, cache(draw))
    if warnings := [*outcome.rounded_warnings, *outcome.marking_queries]:
        yield Text(" ".join(warnings), "warning")


def _change(actor: trail.Actor, outcome: Outcome) -> Iterator[Block]:
    since = SinceLastVisit.of(actor, outcome.assessment, outcome.active)
    if since and since.change:
        yield Text(f"Since {_day(since.change.earlier.date)}: {since.headline}. {since.grades}")


def _measures(outcome: Outcome) -> Iterator[Block]:
    if measures := [(measure.label, value) for measure, value in outcome.measures]:
        rows = _across(measures, MEASURES_ACROSS)
        yield Table("Measures", (), rows, is_numeric=False, widths=(2, 3) * MEASURES_ACROSS)
    if marking := outcome.assessment.landmarks:
        yield Text(how_marked(marking), "hint")
    if notes := outcome.assessment.notes:
        yield Text(f"Notes: {abridged(notes, ROOM_FOR_NOTES)}")


def _other_visits(actor: trail.Actor, visit: Visit) -> Iterator[Block]:
    live = Assessment.objects.visible_to(actor).live().select_related("prediction__model")
    others = live_visits(visit.patient.visits.all()).exclude(pk=visit.pk)
    if visit.date:
        others = others.exclude(date__gte=visit.date)
    ordered = others.order_by(F("date").desc(nulls_last=True), "-pk")
    shown = list(ordered.prefetch_related(Prefetch("assessments", live))[:MOST_VISITS])
    if not shown:
        return
    are_dated = all(each.date for each in (visit, *shown))
    rows = [[_name(each.title), _predicted(each), _reference(each)] for each in shown]
    caption = (
        "Earlier visits" if are_dated else "Other visits (without dates, the order is unknown)"
    )
    if (count := others.count()) > len(shown):
        caption += f": {len(shown)} of {count}"
    header = ["Visit", "Predicted grade, and its model", "Reference grade"]
    yield Table(caption, header, rows, is_numeric=False, widths=(3, 4, 2))
    assessments = [*visit.assessments.live().select_related("prediction")]
    assessments += (each for other in shown for each in other.assessments.all())
    if len({each.prediction.model_id for each in assessments if each.prediction}) > 1:
        yield from _through_one_model(actor, visit, shown)


def _through_one_model(actor: trail.Actor, visit: Visit, others: list[Visit]) -> Iterator[Block]:
    """Of the visits that are printed: a later one must not force a cruder model."""
    printed = Assessment.objects.visible_to(actor).filter(visit__in=[visit, *others])
    course = Course.of(printed.by_date().for_grading(), Grader.active())
    if course is None:
        return
    grades = [
        f"{_name(each.visit.title)}: {each.scoring.grade.label}."
        for each in course.readings
        if each.scoring
    ]
    yield Text(" ".join(["These grades come from different models.", course.explanation, *grades]))
    if course.model and course.model.caveat:
        yield Text(f"{course.model.name}: {course.model.caveat}.", "hint")
    if course.warning:
        yield Text(course.warning, "warning")


def _predicted(visit: Visit) -> str:
    predictions = (each.prediction for each in visit.assessments.all() if each.prediction)
    counts = Counter((Grade(each.grade).label, each.model.name) for each in predictions)
    if not counts:
        return "No grade"
    parts = []
    for (grade, model), count in counts.items():
        parts.append(f"{grade} ({model})" if count == 1 else f"{grade} × {count} ({model})")
    if visit.standing is Standing.EARLY:
        return f"{'; '.join(parts)}, early"
    return "; ".join(parts)


def _model(explanation: Explanation) -> Iterator[Block]:
    model = explanation.result.model
    cuts = ", ".join(band.threshold for band in explanation.scale.bands if band.threshold)
    caveat = f" {model.caveat}." if model.caveat else ""
    yield Text(
        f"Model: {_name(model.title)} [{model.name}].{caveat} "
        f"Score = {model.rule.formula}, cut at {cuts}."
    )
    limits = [explanation.track_record, local_record(model), explanation.single_rater_note]
    yield Text(" ".join([*limits, LIMIT]), "hint")


def _photographs(actor: trail.Actor, assessment: Assessment) -> list[Section]:
    sections = []
    for photograph in measured.photographs_of(assessment):
        caption = Text(_caption(photograph, assessment), "hint")
        sections.append(Section(photograph.view, "", [_photograph(actor, photograph), caption]))
    none = Text("This visit has no photograph that her consent allows to be shown.", "hint")
    return sections or [Section("photographs", "", [none])]


def _caption(photograph: Photograph, assessment: Assessment) -> str:
    if not photograph.is_measured_view:
        return photograph.title
    if not assessment.landmarks:
        return f"{photograph.title}. The measures may not be from this picture."
    if photograph == measured.marked_photograph(assessment):
        return f"{photograph.title}. This one was measured."
    return f"{photograph.title}. The measures were taken on another picture."


def _photograph(actor: trail.Actor, photograph: Photograph) -> Block:
    try:
        file = open_photograph(actor=actor, photograph=photograph, purpose=Purpose.CARE)
    except Http404:
        return Text("This photograph's file is missing.", "warning")
    with file, Image.open(file) as image:
        image.thumbnail((PHOTOGRAPH_PIXELS, PHOTOGRAPH_PIXELS))
        image.convert("RGB").save(small := io.BytesIO(), "JPEG", quality=88)
    return Picture(photograph.view, "", small.getvalue, millimetres_high=38)


def _across(pairs: Sequence[tuple[str, str]], count: int) -> list[list[str]]:
    cells = [cell for pair in pairs for cell in pair] + [""] * (2 * (-len(pairs) % count))
    return [cells[start : start + 2 * count] for start in range(0, len(cells), 2 * count)]


def _reference(visit: Visit) -> str:
    if not visit.grade or visit.has_unused_grade:
        return ""
    return f"{visit.get_grade_display()} ({visit.get_grade_source_display().lower()})"


def _name(text: object) -> str:
    return abridged(str(text or ""), ROOM_FOR_A_NAME)


def _day(day: date | None) -> str:
    return formats.date_format(day) if day else ""
