"""The change from baseline as a document, which a page, a PDF and a spreadsheet each show."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean, stdev
from typing import Any

from django.conf import settings
from django.utils import timezone

from bcct_app.clinical import intervals
from bcct_app.clinical.eligibility import Procedure
from bcct_app.clinical.measures import labels
from bcct_app.outcomes import counting
from bcct_app.outcomes.baseline import patients
from bcct_app.outcomes.baseline.endpoint import Endpoint
from bcct_app.outcomes.baseline.pairing import REASONS, Baseline, Change, Pairing, precedes_surgery
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.findings import Findings
from bcct_app.outcomes.question import Window
from bcct_app.outcomes.report.base import Parts
from bcct_app.outcomes.report.comparison import TwoGroups, timing
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, signed, with_interval
from bcct_app.outcomes.report.headline import Headline, against_chance
from bcct_app.reports.blocks import SYNTHETIC, Block, Cell, Picture, Table, Text

_METHOD = (
    "Each patient counts once, and only if she is measured at both visits. Several observers' "
    "assessments of a visit are averaged. Of several baseline visits the first counts, or the "
    "last before surgery, and of several later ones the latest. The later visit has to be later "
    "by date. Without dates, the baseline has to be before surgery, or both have to be chosen by "
    "label. Early visits count. Visits after a mastectomy or surgery to both breasts do not, and "
    "one after a revision counts as it stands.",
    "A panel's scar or colour is used only where it gave one at both visits. Otherwise the "
    "operators' are used at both.",
    "A mean change has Student's interval, and the difference in change has Welch's. The adjusted "
    "difference is from an analysis of covariance of the later value on group and baseline, with "
    "one slope and one variance. Prefer it if the groups were randomised after the baseline. "
    "Nothing else is adjusted for, so unless they were randomised a difference does not show its "
    "cause. No interval allows for looking at several measures, visits or groups.",
)


@dataclass(frozen=True)
class ChangeFromBaseline(TwoGroups):
    name = "change_from_baseline"
    title = "Change from baseline"

    baseline: Baseline
    endpoint: Endpoint

    def findings(self) -> Parts:
        return {
            "effects": (f"{self.first} against {self.second}", self._effects),
            "flow": ("Enrolled, measured and missing", self._flow),
        }

    @cached_property
    def changes(self) -> dict[int, Change]:
        """By each patient's key."""
        question = self.question
        findings = Findings(question.asked_by, question.only, self.endpoint.needs)
        pairing = Pairing(
            self.baseline, question.window, self.endpoint, findings, timezone.localdate()
        )
        seen = counting.seen_in(self.people, question.window)
        return {her.pk: pairing.change(her) for her in seen}

    @cached_property
    def results(self) -> list[Result]:
        return [change.result for change in self.changes.values()]

    def behind(self, key: str) -> Group | None:
        """No table counts both groups together, but an analysis needs them in one file."""
        if key == "all":
            return self.group(key, f"{self.first} and {self.second}", self.results)
        return super().behind(key)

    def listing(self, results: Sequence[Result]) -> Table:
        return patients.table(self.question.asked_by, self._changes_of(results), self._show)

    def rows(self, results: Sequence[Result]) -> Iterator[list[Any]]:
        return patients.rows(self.endpoint, self._changes_of(results))

    def visits_in(self, key: str) -> str:
        window = self.question.window
        later = "Her latest visit" if window == Window() else f"Her visit {window}"
        return f"Baseline: {self.baseline.title}. Later: {later}."

    @property
    def basis(self) -> str:
        sentences = [f"Change in {self.endpoint.label}."]
        if model := self.endpoint.model:
            sentences = [f"Change in the score of {model.title} [{model.name}]."]
            sentences += [f"{model.caveat}."] if model.caveat else []
        return " ".join([*sentences, *self.question.only.sentences])

    @property
    def in_force(self) -> list[str]:
        window, model = self.question.window, self.endpoint.model
        later = "To her latest visit" if window == Window() else f"To her visit {window}"
        measure = f"Score of {model.title}" if model else self.endpoint.label
        return [*self.question.only.phrases, measure, f"Baseline: {self.baseline.title}", later]

    def answer(self) -> Headline:
        flags = self.flags_of_selection(self.group("all", "Both groups", self.results))
        if self.endpoint.model and self.endpoint.model.caveat:
            flags.append(self.endpoint.model.caveat)
        sides = [_measured(side) for side in self.sides("effects")]
        if not all(sides):
            words = "Nobody is measured at both visits. See why below, or choose others."
            if any(sides):
                empty = self.second if sides[0] else self.first
                words = f"Nobody in {empty} is measured at both visits. See why below."
            return Headline("", words, flags=flags)
        amounts = [[each.amount for each in self._changes_of(side.results)] for side in sides]
        difference = intervals.mean_difference(*amounts)
        one, other = (self._show(fmean(own)) for own in amounts)
        if min(map(len, sides)) < SMALL_GROUP:
            flags.append(f"A group has fewer than {SMALL_GROUP} measured")
        return Headline(
            f"{one} against {other}",
            f"Mean change in {self._measure}, {self.first} against {self.second}",
            [
                "A positive change is for the worse.",
                "Difference in mean change, with its 95% interval: "
                f"{with_interval(difference, self._show)}.",
                against_chance(difference),
            ],
            flags,
        )

    @property
    def _measure(self) -> str:
        return "the score" if self.endpoint.model else self.endpoint.label

    def cautions(self) -> Iterator[Block]:
        if settings.DEMO:
            yield Text(SYNTHETIC, "warning")
        yield Text(f"{self.basis} {self.visits_in('cautions')}")
        yield from self.undated()
        if self.question.window.is_open:
            text = "No later visit is chosen, so the groups may be measured at different times."
            yield Text(text, "warning")
        yield from self.pooling

    def method(self) -> Iterator[Block]:
        yield from map(Text, _METHOD)
        yield from self.dates_method()
        if model := self.endpoint.model:
            yield Text(
                f"Both scores are from one model, {model.name}: {model.rule.formula}. It scores "
                "the mean of a visit's assessments that have all those measures. A score before "
                "or soon after treatment is only a number, and stands for no Harris grade."
            )

    @property
    def picture(self) -> Picture | None:
        from bcct_app.outcomes.baseline import chart

        if not self._paired:
            return None
        sides = [_measured(side) for side in self.sides("effects")]
        draw = partial(
            chart.changes_by_group,
            [self.first.name, self.second.name],
            [[each.amount for each in self._changes_of(side.results)] for side in sides],
            self._measure,
            stamp="Synthetic data" if settings.DEMO else "",
        )
        description = "Each patient's change, and each group's mean with its 95% interval."
        return Picture("change", description, draw)

    def _changes_of(self, results: Sequence[Result]) -> list[Change]:
        return [self.changes[result.patient.pk] for result in results]

    @cached_property
    def _paired(self) -> list[Change]:
        return [change for change in self.changes.values() if change.values]

    @cached_property
    def _decimals(self) -> int:
        """Three figures of the largest value, since ratios and areas differ widely in size."""
        largest = max((abs(x) for each in self._paired for x in each.values or ()), default=0)
        return min(max(2 - math.floor(math.log10(largest or 1)), 2), 6)

    def _show(self, value: float) -> str:
        return signed(value, self._decimals)

    def _effects(self) -> Iterator[Block]:
        if not (picture := self.picture):
            yield Text("No change is known for anyone.")
            return
        sides = [_measured(side) for side in self.sides("effects")]
        changes = [self._changes_of(side.results) for side in sides]
        values = [[each.values for each in own if each.values] for own in changes]
        amounts = [[each.amount for each in own] for own in changes]
        difference = with_interval(intervals.mean_difference(*amounts), self._show)
        adjusted = with_interval(intervals.adjusted_difference(*values), self._show)
        yield picture
        yield Text(
            f"{picture.description} A positive change is for the worse, and a positive "
            f"difference is against {self.first}.",
            "hint",
        )
        means = [with_interval(intervals.mean(own), self._show) for own in amounts]
        rows: list[list[Cell]] = [
            ["Patients measured at both", *(side.figure for side in sides), ""],
            ["Mean at baseline (SD)", *(self._mean([x for x, _ in own]) for own in values), ""],
            ["Mean later (SD)", *(self._mean([x for _, x in own]) for own in values), ""],
            ["Mean change (95% interval)", *means, difference],
            ["Adjusted for baseline (ANCOVA)", "", "", adjusted],
        ]
        header = ["", self.first.name, self.second.name, "First less second (95% interval)"]
        yield Table(self.endpoint.label, header, rows, widths=(5, 4, 4, 5))
        if min(map(len, sides)) < SMALL_GROUP:
            text = (
                f"A group has fewer than {SMALL_GROUP} patients, so the intervals are approximate."
            )
            yield Text(text, "warning")
        yield from self._doubts()

    def _mean(self, values: Sequence[float]) -> str:
        if len(values) < 2:
            return self._show(values[0]) if values else "–"
        return f"{self._show(fmean(values))} ({self._show(stdev(values))})"

    def _doubts(self) -> Iterator[Text]:
        """About those who count."""
        results = [change.result for change in self._paired]
        if missing := len(self.changes) - len(results):
            yield Text(
                f"No change is known for {missing:,} of {len(self.changes):,}, who may have fared "
                "differently."
            )
        timings = Counter(precedes_surgery(each.earlier) for each in results if each.earlier)
        if len(timings) > 1:
            yield Text(
                f"The baseline is known to be before surgery for only {timings[True]:,}. Their "
                "change includes the effect of surgery, and the others' may not.",
                "warning",
            )
        if unplaced := sum(map(_may_follow_an_operation, results)):
            yield Text(
                f"For {unplaced:,}, the later visit has no date, and may have come after a "
                "mastectomy or surgery to the other breast. Add its date.",
                "warning",
            )
        if ignored := sum(change.ignores_panel for change in self._paired):
            yield Text(
                f"For {ignored:,}, a panel gave scar or colour at only one visit, so the "
                "operators' are used at both."
            )

    def _flow(self) -> Iterator[Block]:
        sides = self.sides("flow")
        rows: list[list[Cell]] = [
            ["Enrolled", *(side.figure for side in sides)],
            ["Measured at both", *(_measured(side).figure for side in sides)],
            ["Missing", *(side.missing.figure for side in sides)],
            ["Had a revision or mastectomy", *(side.reoperated.figure for side in sides)],
            ["Months from surgery to the later visit: median (range)", *map(timing, sides)],
        ]
        names = [side.name for side in sides]
        yield Table("Patients", ["", *names], rows, widths=(4, 1, 1))
        met = {result.missing for result in self.results}
        reasons: list[list[Cell]] = [
            [f"With {text}", *(_missing_for(side, reason).figure for side in sides)]
            for reason, text in REASONS.items()
            if reason in met
        ]
        if reasons:
            yield Table("Why patients are missing", ["Reason", *names], reasons, widths=(4, 1, 1))
        if self.endpoint.model and met & {"baseline_unmeasured", "later_unmeasured"}:
            needs = labels(self.endpoint.needs)
            yield Text(f"This model needs {needs} at both visits. Another may need less.", "hint")


def _measured(group: Group) -> Group:
    return group.part("both", "measured at both", lambda each: each.visit)


def _missing_for(group: Group, reason: str) -> Group:
    return group.part(reason, f"with {REASONS[reason]}", lambda each: each.missing == reason)


def _may_follow_an_operation(result: Result) -> bool:
    is_undated = result.visit is not None and result.visit.date is None
    return is_undated and any(what != Procedure.REVISION for what, _ in result.patient.operations)
