"""Which two visits stand for a patient, or why none do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import SCORES
from bcct_app.outcomes import counting
from bcct_app.outcomes.baseline.endpoint import Endpoint
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.findings import Findings
from bcct_app.outcomes.question import Window
from bcct_app.outcomes.reading import Occasion, Person

REASONS = {
    "mastectomy": "a mastectomy, and no later visit measured before it",
    "both_breasts": "surgery to both breasts",
    "no_baseline": "no baseline visit",
    "baseline_unmeasured": "a measure missing at baseline",
    "not_due": "surgery too recent for the later visit",
    "no_later": "no such later visit",
    "undated": "no dates to place her visits (choose both by label)",
    "later_unmeasured": "a measure missing at the later visit",
    "unlike": "a panel's scar or colour at one visit, and only an operator's at the other",
}
_BEFORE_SURGERY = (Standing.BEFORE_SURGERY, Standing.LABELLED_BEFORE_SURGERY)
# The numbers of such a visit no longer compare a conserved breast with an untreated one.
_NOT_COMPARABLE = (Standing.MASTECTOMY, Standing.BOTH_BREASTS)
_FIRST_YEAR = Window(0, 11)


@dataclass(frozen=True)
class Baseline:
    """Her visit with this label. With none, the one nearest to surgery, before or after it."""

    label: str = ""
    is_before_surgery: bool = False

    @property
    def title(self) -> str:
        if self.label:
            return f"Her visit labelled “{self.label}”"
        if self.is_before_surgery:
            return "Her last visit before surgery"
        return "Her first visit in the year after surgery"

    def holds(self, visit: Occasion) -> bool:
        if self.label:
            return visit.label == self.label
        if precedes_surgery(visit):
            return self.is_before_surgery
        return not self.is_before_surgery and visit.is_in(_FIRST_YEAR)


BASELINES = {"before": Baseline(is_before_surgery=True), "after": Baseline()}


class Change(NamedTuple):
    """One patient. Her result has her two visits, or a key of REASONS, and never a grade."""

    result: Result
    values: tuple[float, float] | None = None  # At baseline, and later.
    from_panel: Sequence[str] = ()  # The scores that are a panel's at both visits.
    ignores_panel: bool = False  # Whether a panel's score at only one visit was set aside.

    @property
    def amount(self) -> float:
        assert self.values
        return self.values[1] - self.values[0]


def precedes_surgery(visit: Occasion) -> bool:
    return visit.standing in _BEFORE_SURGERY


@dataclass(frozen=True)
class Pairing:
    baseline: Baseline
    window: Window  # Of the later visit.
    endpoint: Endpoint
    findings: Findings
    today: date

    def change(self, her: Person) -> Change:
        operations = counting.operations_by(her, self.window)
        visits = list(her.visits())
        starts = self._measured([visit for visit in visits if self.baseline.holds(visit)])
        if not starts:
            return Change(Result(her, None, None, self._why_no_baseline(visits), *operations))
        # Of several, the nearest to surgery.
        first, before = starts[-1] if self.baseline.is_before_surgery else starts[0]
        result = Result(her, None, None, "", *operations, earlier=first)
        ends = self._measured([each for each in self._inside(visits) if self._follows(first, each)])
        if not ends:
            return Change(replace(result, missing=self._why_no_later(result, first, visits)))
        last, after = ends[-1]

        # A score that a panel gave at one visit and an operator at the other would fake a change.
        one, other = self.findings.panel(first.pk), self.findings.panel(last.pk)
        from_panel = tuple(sorted(one.keys() & other.keys()))
        ignores_panel = one.keys() != other.keys()
        if ignores_panel:
            then, now = (self._value(visit, from_panel) for visit in (first, last))
            if then is None or now is None:
                return Change(replace(result, missing="unlike"))
            before, after = then, now
        result.visit = last
        return Change(result, (before, after), from_panel, ignores_panel)

    def _measured(self, visits: Sequence[Occasion]) -> list[tuple[Occasion, float]]:
        """Each with its value. An undated one counts only where it is the only one."""
        measured = []
        for visit in visits:
            if (value := self._value(visit)) is not None:
                measured.append((visit, value))
        if len(measured) == 1:
            return measured
        return [(visit, value) for visit, value in measured if visit.date]

    def _value(self, visit: Occasion, from_panel: Collection[str] = SCORES) -> float | None:
        if visit.standing in _NOT_COMPARABLE:
            return None
        return self.endpoint.value(self.findings, visit.pk, from_panel)

    def _is_measured(self, visit: Occasion) -> bool:
        return self._value(visit) is not None

    def _inside(self, visits: Sequence[Occasion]) -> list[Occasion]:
        """Those after surgery that are in the window."""
        return [each for each in visits if not precedes_surgery(each) and each.is_in(self.window)]

    def _follows(self, first: Occasion, visit: Occasion) -> bool:
        if first.date and visit.date:
            return first.date < visit.date
        # Without dates, the order is known from surgery, or given by whoever chose both labels.
        are_labelled = bool(self.baseline.label and self.window.label)
        return visit != first and (precedes_surgery(first) or are_labelled)

    def _why_no_baseline(self, visits: Sequence[Occasion]) -> str:
        seen = [visit for visit in visits if self.baseline.holds(visit)]
        if any(map(self._is_measured, seen)):  # Several, and all undated.
            return "undated"
        if not seen:
            is_unplaced = any(visit.months is None for visit in visits)
            return "undated" if is_unplaced and not self.baseline.label else "no_baseline"
        return _surgical_reason(seen) or "baseline_unmeasured"

    def _why_no_later(self, result: Result, first: Occasion, visits: Sequence[Occasion]) -> str:
        her = result.patient
        inside = [visit for visit in self._inside(visits) if visit != first]
        later = [visit for visit in inside if self._follows(first, visit)]
        if not later and counting.is_not_due(her, self.window, self.today):
            return "not_due"
        if result.had_mastectomy:
            return "mastectomy"
        if any(map(self._is_measured, later)):  # Several, and all undated.
            return "undated"
        if later:
            return _surgical_reason(later) or "later_unmeasured"
        labelled = Window(label=self.window.label, days=self.window.days)
        for visit in visits:
            if visit == first or precedes_surgery(visit) or not visit.is_in(labelled):
                continue
            is_unplaced = self.window.is_timed and visit.months is None
            if is_unplaced or (visit in inside and not (first.date and visit.date)):
                return "undated"
        return "no_later"


def _surgical_reason(visits: Sequence[Occasion]) -> str:
    standings = {visit.standing for visit in visits}
    if Standing.MASTECTOMY in standings:
        return "mastectomy"
    return "both_breasts" if Standing.BOTH_BREASTS in standings else ""
