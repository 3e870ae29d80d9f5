"""The rules by which a visit gains and loses its reference grade and her own opinion.

Both belong to the visit, but each came with an assessment, which keeps a note of it. They leave
when the last assessment that gave them is withdrawn, moved or removed, and arrive where it does.
A panel's verdict overrules the grades that came with the visit's assessments, and stays.
"""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.utils import timezone

from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Source, Visit


def give(write: Write, assessment: Assessment, values: Values, source: Source) -> None:
    """Those that come with a new assessment."""
    visit = assessment.visit
    if grade := values.get("grade"):
        has_verdict = visit.pk and visit.grade_source == Source.PANEL
        if not has_verdict:
            _note_grade(assessment, grade, source)
        elif source != Source.PANEL:  # Otherwise it only repeats the verdict, as an export does.
            _note_grade(assessment, grade, source)
            assessment.grade_overruled_at = timezone.now()
        _set_grade(write, visit, grade, source)
    if opinion := values.get("patient_opinion"):
        assessment.given_opinion = opinion
        _set_opinion(write, visit, opinion)


def mend(
    write: Write,
    assessment: Assessment,
    changes: Values,
    *,
    before: Values,
    source: Source,
    others: Sequence[Assessment],
) -> None:
    """A mended value stays with whichever assessments gave it. A first one comes with this one."""
    visit, on_visit = assessment.visit, [assessment, *others]
    if "grade" in changes or "grade_source" in changes:
        old, new = before.get("grade", visit.grade), changes.get("grade", visit.grade)
        givers = _givers(on_visit, "offered_grade", old, is_cleared=not new)
        for each in givers or [assessment]:
            _note_grade(each, new, source)
            write.change(each)
        _set_grade(write, visit, new, source, may_demote="grade_source" in changes)
    if "patient_opinion" in changes:
        old, new = before["patient_opinion"], changes["patient_opinion"]
        givers = _givers(on_visit, "given_opinion", old, is_cleared=not new)
        for each in givers or [assessment]:
            each.given_opinion = new
            write.change(each)
        _set_opinion(write, visit, new)


def take_away(write: Write, assessment: Assessment, others: Sequence[Assessment]) -> None:
    """It is leaving its visit, which is left with what its `others`, the live ones, gave."""
    visit = assessment.visit
    before = _held(visit)
    if visit.grade and assessment.offered_grade == visit.grade:
        take_grade_from(others, visit, preferred=visit.grade)
    if visit.patient_opinion and assessment.given_opinion == visit.patient_opinion:
        opinions = [each.given_opinion for each in _oldest_first(others) if each.given_opinion]
        if visit.patient_opinion not in opinions:
            visit.patient_opinion = opinions[-1] if opinions else ""
    _audit_change(write, "visit.judgements_taken", visit, before)


def bring(write: Write, assessment: Assessment) -> None:
    """It is arriving at its visit. What came with it fills blanks, and replaces nothing."""
    visit = assessment.visit
    before = _held(visit)
    if grade := assessment.offered_grade:
        if visit.grade_source == Source.PANEL:
            assessment.grade_overruled_at = timezone.now()
        elif visit.grade in ("", grade):
            _set_grade(write, visit, grade, Source(assessment.given_grade_source))
    visit.patient_opinion = visit.patient_opinion or assessment.given_opinion
    _audit_change(write, "visit.judgements_brought", visit, before)


def pool(visit: Visit, into: Visit) -> None:
    """Two visits that do not clash are becoming one, and `into` has all their assessments."""
    for name in (*fields.JUDGEMENTS, "panel_scar", "panel_colour"):
        if fields.is_empty(getattr(into, name)):
            setattr(into, name, getattr(visit, name))
    sources = {visit.grade_source, into.grade_source} - {""}
    into.grade_source = min(sources, key=Source.values.index, default="")
    if into.grade_source == Source.PANEL:
        overrule([into])


def take_grade_from(assessments: Sequence[Assessment], visit: Visit, *, preferred: str) -> None:
    """The preferred grade if one of them gave it, or else the weightiest, or else the latest."""

    def weight(each: Assessment) -> tuple[bool, int, int]:
        rank = Source.values.index(each.given_grade_source)
        return each.given_grade == preferred, -rank, each.pk

    giver = max((each for each in assessments if each.offered_grade), key=weight, default=None)
    visit.grade = giver.given_grade if giver else ""
    visit.grade_source = giver.given_grade_source if giver else ""


def overrule(visits: Collection[Visit]) -> None:
    """A panel has reached a verdict on each of these."""
    graded = Assessment.objects.unscoped().filter(visit__in=visits).exclude(given_grade="")
    graded.filter(grade_overruled_at=None).update(grade_overruled_at=timezone.now())


def restore_overruled(visit: Visit, *, since: datetime | None) -> None:
    """A verdict was taken back. The latest that still stands, if any, was reached at `since`."""
    if visit.grade_source == Source.PANEL:
        return
    overruled = visit.assessments.exclude(grade_overruled_at=None)
    if since:
        overruled = overruled.filter(grade_overruled_at__gt=since)
    overruled.update(grade_overruled_at=None)


def _set_grade(
    write: Write, visit: Visit, grade: str, source: Source, *, may_demote: bool = False
) -> None:
    if grade != visit.grade:
        if visit.grade_source == Source.PANEL and source != Source.PANEL and not may_demote:
            fault = "A panel gave this visit's grade. Only a panel can change it."
            raise Conflict({"grade": fault})
    elif not (may_demote or visit.is_confirmed_by(grade, source)):
        return
    visit.grade = grade
    visit.grade_source = source if grade else ""
    write.change(visit)


def _set_opinion(write: Write, visit: Visit, opinion: str) -> None:
    if opinion != visit.patient_opinion:
        visit.patient_opinion = opinion
        write.change(visit)


def _note_grade(assessment: Assessment, grade: str, source: Source) -> None:
    assessment.given_grade = grade
    assessment.given_grade_source = source if grade else ""
    assessment.grade_overruled_at = None


def _givers(
    assessments: Sequence[Assessment], note: str, value: str, *, is_cleared: bool
) -> list[Assessment]:
    """Those that gave this value. Clearing it reaches any earlier one too, which could return."""
    noted = [each for each in assessments if getattr(each, note)]
    if is_cleared:
        return noted
    return [each for each in noted if getattr(each, note) == value]


def _oldest_first(assessments: Sequence[Assessment]) -> list[Assessment]:
    return sorted(assessments, key=lambda each: each.pk)


def _held(visit: Visit) -> Values:
    return {name: getattr(visit, name) for name in fields.OF_VISIT}


def _audit_change(write: Write, action: str, visit: Visit, before: Values) -> None:
    if after := fields.differing(_held(visit), before):
        write.change(visit)
        named = fields.visit_values(visit)  # For her history, once the visit has left her page.
        before = named | fields.pick(before, after)
        write.audit(action, visit, visit.patient, before=before, after=named | after)
