"""The unit's results, as a whole and by group."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from bcct_app.outcomes import counting
from bcct_app.outcomes.charts import bars, trend
from bcct_app.outcomes.charts.funnel import Funnel
from bcct_app.outcomes.charts.shapes import Chart
from bcct_app.outcomes.question import PERIODS, Window
from bcct_app.outcomes.report import change, grouping, groups
from bcct_app.outcomes.report.base import ALWAYS, Parts, Report, pooled_arms
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, Rows, percent
from bcct_app.outcomes.report.headline import Headline
from bcct_app.patients.fields import ENROLMENT, LABELS, LISTED
from bcct_app.patients.models import Variable
from bcct_app.reports.blocks import Block, Cell, Text

HEADINGS = {kind: LABELS[kind] for kind in LISTED} | {"year": "Year of surgery"}
TIME, CHANGE = "Time since surgery", "Change between two visits"
IN_A_FUNNEL = ("surgeon", "centre")


@dataclass(frozen=True)
class Overview(Report):
    name = "outcomes"
    title = "The unit's results"

    first: Window  # The two visits between which change is measured.
    second: Window
    by: str  # The part that the page shows.
    variables: Mapping[str, Variable]  # By the name of each one's part.
    _sortings: dict[str, grouping.Sorting] = field(default_factory=dict, init=False)

    def findings(self) -> Parts:
        parts: Parts = {"all": ("All patients", self._all)}
        for by, heading in HEADINGS.items():
            if by not in ENROLMENT or by == self.by or any(her.listed[by] for her in self.people):
                parts[by] = (f"By {heading.lower()}", partial(self._by, by))
        parts["time"] = (f"By {TIME.lower()}", self._by_time)
        parts["change"] = (CHANGE, self._change)
        for by, variable in self.variables.items():
            parts[by] = (f"By {variable.label}", partial(self._by, by))
        return parts

    @property
    def shown(self) -> list[str]:
        names = dict.fromkeys([self.by, "all", *ALWAYS])
        return [name for name in names if name in self.parts]

    def visits_in(self, key: str) -> str:
        match key.partition(".")[0]:
            case "time":
                days = self.question.window.days
                made = f" made {days}" if days else ""
                return f"Visits in this period{made}, whichever window was chosen."
            case "change":
                return change.pairing(self.first, self.second)
        return super().visits_in(key)

    @cached_property
    def everyone(self) -> Group:
        return self.group("all", "All patients", self.results)

    def answer(self) -> Headline:
        everyone, graded = self.everyone, self.everyone.graded
        flags = self.flags(everyone)
        if not everyone:
            return Headline("", "No patient fits these choices. Widen them.", flags=flags)
        if not graded:
            other = "reference grades" if self.question.predicted_by else "predicted grades"
            return Headline(
                "", f"Nobody has a grade that counts. See why below, or choose {other}.", (), flags
            )
        share = everyone.acceptable.share_of(graded)
        interval = f"95% interval {percent(share.low)} to {percent(share.high)}"
        counts = f"{len(everyone.acceptable):,} of {len(graded):,} graded"
        lines: list[Cell] = [graded.shown_as(f"{counts} ({interval}).")]
        if missing := everyone.missing:
            lines.append(missing.shown_as(f"No grade for {len(missing):,}."))
        if again := everyone.reoperated:
            lines.append(again.shown_as(f"Revision or mastectomy in {len(again):,}."))
        if everyone.opined:
            opinion = everyone.content.out_of(everyone.opined)
            lines.append(
                everyone.content.shown_as(f"Her own opinion: {opinion} Excellent or Good.")
            )
        if everyone.is_small:
            flags.append(f"Fewer than {SMALL_GROUP} graded")
        return Headline(percent(share.value), "Excellent or Good", lines, flags)

    def chart(self, part: str) -> Chart | None:
        if part == "all":
            return bars.of_grades(self.everyone) if self.everyone.graded else None
        if part == "change":
            return change.chart(self._followed, self.first, self.second)
        if part == "time":
            return self._chart_of_periods()
        if part in HEADINGS or part in self.variables:
            return self._chart_of_groups(part)
        return None

    def _chart_of_periods(self) -> Chart | None:
        if not self._periods:
            return None
        notes = [Text("Each period grades different women, so this is not a trend.", "hint")]
        if not self.question.window.is_open:
            notes.append(Text("The chosen months and visit label do not apply here.", "warning"))
        return bars.of_groups(TIME.lower(), self._periods, notes)

    def _chart_of_groups(self, by: str) -> Chart | None:
        if not self._sorting(by).groups or not self.everyone.graded:
            return None
        if by == "year":
            return trend.chart(self._rows(by))
        if funnel := self._funnel(by):
            return funnel.chart()
        notes = []
        if by in IN_A_FUNNEL:
            notes.append(Text(f"A funnel plot needs two {by}s with graded patients.", "hint"))
        if by == "arm":
            notes += pooled_arms([each.patient for each in self.results])
        return bars.of_groups(self._in_a_sentence(by), self._rows(by), notes)

    def _all(self) -> Iterator[Block]:
        yield from self.gaps(self.everyone)
        yield from groups.tables("", [("All", self.everyone)])
        yield from groups.reasons([("Patients", self.everyone)])

    def _heading(self, by: str) -> str:
        return HEADINGS.get(by) or self.variables[by].label

    def _in_a_sentence(self, by: str) -> str:
        """The unit's own label keeps its capitals, as in BMI."""
        return HEADINGS[by].lower() if by in HEADINGS else self.variables[by].label

    def _sorting(self, by: str) -> grouping.Sorting:
        if by not in self._sortings:
            if by in self.variables:
                self._sortings[by] = grouping.by_variable(self.results, self.variables[by])
            elif by == "year":
                self._sortings[by] = grouping.by_year(self.results)
            else:
                self._sortings[by] = grouping.by_list(self.results, by)
        return self._sortings[by]

    def _rows(self, by: str, *, with_others: bool = True) -> Rows:
        sorting, heading = self._sorting(by), self._heading(by)
        members = [*sorting.groups, *sorting.others] if with_others else sorting.groups
        return [
            (name, self.group(f"{by}.{key}", f"{heading} {name}", own))
            for key, name, own in members
            if own
        ]

    def _funnel(self, by: str) -> Funnel | None:
        """Those with no surgeon or centre count in the overall share, but are no point."""
        if by not in IN_A_FUNNEL:
            return None
        rows = [(name, group) for name, group in self._rows(by, with_others=False) if group.graded]
        return Funnel(HEADINGS[by], rows, self.everyone) if len(rows) > 1 else None

    def _by(self, by: str) -> Iterator[Block]:
        if not self._sorting(by).groups:
            yield Text(
                f"No {self._in_a_sentence(by)} is recorded. Import it, or add it on each patient."
            )
            return
        if by == "arm":
            yield from pooled_arms([each.patient for each in self.results])
        if by in self.variables and self.variables[by].level == Variable.Level.VISIT:
            yield Text(
                "This is read at her counted visit, so the missing are in a row of their own, "
                "with their later operations.",
                "hint",
            )
        yield from groups.tables(self._heading(by), self._rows(by))
        if funnel := self._funnel(by):
            yield from funnel.tables()

    @cached_property
    def _periods(self) -> Rows:
        """Those in which anyone is graded."""
        rows = []
        days = self.question.window.days
        for key, period in PERIODS.items():
            if period.start == 0 and not self.question.selection.include_early:
                continue
            dated = (her for her in self.people if her.surgery_date)
            results = counting.results(dated, replace(period, days=days))
            due = [each for each in results if each.missing != "not_due"]
            name = period.months.capitalize()
            rows.append((name, self.group(f"time.{key}", f"{name} after surgery", due)))
        unplaced = (her for her in self.people if not her.surgery_date or her.has_undated_visit)
        undated = counting.results(unplaced, Window(undated=True, days=days))
        rows.append(("(dates not recorded)", self.group("time.none", "Undated", undated)))
        return [(name, group) for name, group in rows if group.graded]

    def _by_time(self) -> Iterator[Block]:
        if not self._periods:
            yield Text("Nobody has a grade that counts, in any period.")
            return
        yield Text(
            "Each row is a window of its own, whichever is chosen above, and holds the patients "
            "whose surgery was long enough ago. A period with no grade is not shown. One patient "
            "can be in several rows, and each row grades different women, so read a trend from "
            "the change between two visits.",
            "hint",
        )
        yield from groups.tables(TIME, self._periods)

    @cached_property
    def _followed(self) -> Group:
        return self.group("change", CHANGE, counting.changes(self.people, self.first, self.second))

    def _change(self) -> Iterator[Block]:
        return change.blocks(self._followed, self.first, self.second, self.question)
