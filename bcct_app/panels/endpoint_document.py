"""The part of a change panel's report that compares a trial's arms."""

from collections import Counter
from collections.abc import Iterator

from django.conf import settings

from bcct_app.clinical.change import CHANGES
from bcct_app.panels import endpoint, wording
from bcct_app.panels.endpoint import Arm, Occasion
from bcct_app.panels.models import State
from bcct_app.panels.pairs import Flaw
from bcct_app.panels.report import Report
from bcct_app.reports.blocks import SYNTHETIC, Block, Table, Text

METHOD = Text(
    "A share has Wilson's interval, and a difference between arms Newcombe's. Neither is adjusted "
    "for centre, for anything else, or for the number of comparisons. A patient counts once for "
    "each later label, by her earliest such visit that has a consensus. Her study and arm are "
    "those on her record now."
)
_REPEAT = "She has another case with the same label, which counts in its place."


def blocks(report: Report) -> Iterator[Block]:
    if report.panel.state != State.FINISHED:
        yield Text("The arms are compared only once the panel has finished.")
        return
    if settings.DEMO:
        yield Text(SYNTHETIC, "warning")
    cases = endpoint.standings(report)
    occasions = endpoint.occasions(cases)
    if not occasions:
        yield Text("No case is left to count.")
    for occasion in occasions:
        yield from _occasion(occasion)
    if any(arm.counts[None] for occasion in occasions for arm in occasion.arms):
        yield Text(
            "Patients without a consensus are in no share. If they are many, or mostly in one arm, "
            "the comparison may be biased.",
            "hint",
        )
    for code, count in sorted(Counter(each.left_out for each in cases if each.left_out).items()):
        cause = _REPEAT if code == endpoint.REPEAT else Flaw(code).explanation
        yield Text(f"Cases left out: {count}. {cause} The file of cases says which.", "warning")


def _occasion(occasion: Occasion) -> Iterator[Block]:
    title = ", ".join(filter(None, (occasion.study, occasion.label or "visits without a label")))
    yield Table(
        f"Patients by arm: {title}",
        ["Arm", *(each.label for each in CHANGES), "No consensus", "Any change (95% interval)"],
        [_row(arm) for arm in occasion.arms],
    )
    rows = [
        [f"{first.name} less {second.name}", wording.per_hundred(difference, "")]
        for first, second, difference in occasion.differences()
    ]
    if rows:
        header = ["Arms", "Percentage points (95% interval)"]
        yield Table(f"Difference in the share with any change: {title}", header, rows)


def _row(arm: Arm) -> list[str]:
    counts = [str(arm.counts[each]) for each in (*CHANGES, None)]
    return [arm.name or "No arm", *counts, wording.per_hundred(arm.any_change, "%")]
