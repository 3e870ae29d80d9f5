"""Change between two visits of the same patients."""

from collections import Counter
from collections.abc import Iterator

from bcct_app.clinical import intervals
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.outcomes.charts import bars
from bcct_app.outcomes.charts.shapes import Chart
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, points, shares, with_interval
from bcct_app.reports.blocks import Block, Cell, Table, Text


def pairing(first: Window, second: Window) -> str:
    one = "her earliest graded visit" if first == Window() else f"her visit {first}"
    other = "her latest graded visit" if second == Window() else f"her visit {second}"
    return f"From {one} to {other}, whichever window was chosen."


def chart(followed: Group, first: Window, second: Window) -> Chart | None:
    pairs = _pairs(followed)
    if not pairs:
        return None
    parts = [(name, "plain", part) for name, part in _directions(pairs).items()]
    counts = f"Only {len(pairs):,} of {len(followed):,} are graded at both."
    note = Text(
        pairing(first, second) + (f" {counts}" if len(pairs) < len(followed) else ""), "hint"
    )
    return bars.of_parts("Her grade at the second visit", parts, pairs, [note])


def _pairs(followed: Group) -> Group:
    return followed.part("both", "graded at the second too", lambda each: each.grade)


def _directions(pairs: Group) -> dict[str, Group]:
    return {
        "Better": pairs.part("better", "better", lambda each: _steps(each) < 0),
        "The same": pairs.part("same", "the same", lambda each: _steps(each) == 0),
        "Worse": pairs.part("worse", "worse", lambda each: _steps(each) > 0),
    }


def blocks(
    followed: Group, first: Window, second: Window, question: OutcomesQuestion
) -> Iterator[Block]:
    """`followed` holds everyone who was graded at the first visit."""
    yield Text(
        f"{pairing(first, second)} The second has to be the later by date; undated visits are "
        "paired only when both are chosen by label.",
        "hint",
    )
    if not followed:
        early = "" if question.selection.include_early else " Early visits are left out."
        yield Text(f"Nobody has a grade that counts at the first visit.{early}")
        return
    pairs = _pairs(followed)
    lost = followed.part("lost", "not graded at the second", lambda each: not each.grade)
    yield shares(
        "Follow-up of those graded at the first visit",
        {
            "Graded at the second too": (pairs, followed),
            "Not graded at the second": (lost, followed),
            "Of those not graded, had a revision or mastectomy": (lost.reoperated, lost),
        },
    )
    if pairs:
        yield from _changes(pairs)
        yield from _cautions(pairs, question)


def _changes(pairs: Group) -> Iterator[Block]:
    was_good = pairs.part("was", "Excellent or Good at first", lambda x: _before(x).is_acceptable)
    yield shares(
        "Patients graded at both",
        {
            **{name: (part, pairs) for name, part in _directions(pairs).items()},
            "Excellent or Good at the first": (was_good, pairs),
            "Excellent or Good at the second": (pairs.acceptable, pairs),
        },
    )
    cells = Counter((each.is_acceptable, _before(each).is_acceptable) for each in pairs.results)
    change = intervals.paired_difference(
        both=cells[True, True],
        first_only=cells[True, False],
        second_only=cells[False, True],
        neither=cells[False, False],
    )
    yield Text(
        f"Change in the share Excellent or Good: {with_interval(change, points, ' points')}, "
        "with Newcombe's 95% interval for paired shares."
    )
    header = ["First visit", *(f"Then {grade.label}" for grade in GRADES)]
    yield Table("From grade to grade", header, [_moves(pairs, grade) for grade in GRADES])


def _moves(pairs: Group, grade: Grade) -> list[Cell]:
    start = pairs.part(f"from-{grade}", f"{grade.label} at first", lambda x: _before(x) is grade)
    return [grade, *(end.figure for end in start.by_grade)]


def _cautions(pairs: Group, question: OutcomesQuestion) -> Iterator[Text]:
    if len(pairs) < SMALL_GROUP:
        yield Text(f"Fewer than {SMALL_GROUP} patients were graded at both.", "warning")
    if again := len(pairs.reoperated):
        yield Text(f"Of those graded at both, {again:,} also had a revision or mastectomy.")
    sources = [(x.earlier.source, x.visit.source) for x in pairs.results if x.earlier and x.visit]
    if not question.predicted_by and (mixed := sum(one != other for one, other in sources)):
        yield Text(
            f"For {mixed:,}, the two reference grades have different sources, so a difference may "
            "lie in who graded.",
            "warning",
        )


def _before(pair: Result) -> Grade:
    assert pair.earlier
    assert pair.earlier.grade
    return pair.earlier.grade


def _steps(pair: Result) -> int:
    assert pair.grade
    return pair.grade.rank - _before(pair).rank
