"""Bars: one group's grades, or a bar of grades for each of several."""

from collections.abc import Sequence

from bcct_app.clinical.harris import GRADES
from bcct_app.outcomes.charts.shapes import Bar, Bars, Chart, Stretch
from bcct_app.outcomes.report.groups import SMALL_NOTE, Group, Rows, percent
from bcct_app.reports.blocks import Spread, Text


def of_grades(group: Group) -> Chart:
    named = zip(GRADES, group.by_grade, strict=True)
    parts = [(grade.label, grade.value, part) for grade, part in named]
    return of_parts("Patients with each grade", parts, group.graded)


def of_parts(
    title: str, parts: Sequence[tuple[str, str, Group]], whole: Group, notes: Sequence[Text] = ()
) -> Chart:
    """Each part has a name and a style."""
    bars = []
    for name, style, part in parts:
        share = len(part) / len(whole)
        stretches = [Stretch(style, 0, 100 * share)]
        detail = f"{len(part):,} of {len(whole):,}"
        bars.append(Bar(name, stretches, percent(share), part.url, detail))
    return Chart(title, Bars(bars), notes)


def of_groups(heading: str, rows: Rows, notes: Sequence[Text] = ()) -> Chart:
    """In the order given, which is never that of their results."""
    bars = [_bar(name, group) for name, group in rows if group.graded]
    if any(group.is_small for _, group in rows):
        notes = [*notes, Text(SMALL_NOTE, "hint")]
    return Chart(f"Excellent or Good, by {heading}", Bars(bars), notes)


def _bar(name: str, group: Group) -> Bar:
    share = group.acceptable.share_of(group.graded)
    spread = Spread([len(part) for part in group.by_grade], 100 * share.low, 100 * share.high)
    stretches = [Stretch(grade.value, start, length) for grade, start, length in spread.stretches]
    figure = percent(share.value) + (" †" if group.is_small else "")
    detail = f"{len(group.acceptable):,} of {len(group.graded):,}"
    return Bar(name, stretches, figure, group.graded.url, detail, (spread.low, spread.high))
