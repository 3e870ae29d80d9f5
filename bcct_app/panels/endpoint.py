"""A change panel's consensus as a trial's endpoint: by study, later label and arm."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from django.db.models import prefetch_related_objects

from bcct_app.clinical import intervals
from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.change import Change
from bcct_app.panels import pairs
from bcct_app.panels.report import Report
from bcct_app.panels.results import CaseResult

REPEAT = "repeat"  # Another case of hers, with the same label, counts in its place.


class Standing(NamedTuple):
    result: CaseResult
    left_out: str  # A `pairs.Flaw` or REPEAT. Empty if the case stands for her at its label.


@dataclass(frozen=True)
class Arm:
    name: str  # Empty for the patients who have none.
    counts: Counter[Change | None]  # Of patients. None is for those without a consensus.

    @property
    def judged(self) -> int:
        return self.counts.total() - self.counts[None]

    @property
    def changed(self) -> int:
        return self.counts[Change.MILD] + self.counts[Change.MARKED]

    @property
    def any_change(self) -> Estimate:
        return intervals.share(self.changed, self.judged)


@dataclass(frozen=True)
class Occasion:
    """Two studies may give their arms the same names, so they are never pooled."""

    study: str
    label: str
    arms: list[Arm]

    def differences(self) -> Iterator[tuple[Arm, Arm, Estimate]]:
        """In the share with any change: the first arm's less the second's."""
        comparable = [arm for arm in self.arms if arm.name and arm.judged]
        for first, second in combinations(comparable, 2):
            yield first, second, intervals.difference(first.any_change, second.any_change)


def standings(report: Report) -> list[Standing]:
    """For each case. A patient counts once for each label: by her earliest with a consensus."""
    visits = [result.case.visit for result in report.cases]
    wanted = ("operations", "study", "centre", "arm")
    prefetch_related_objects(visits, *(f"patient__{name}" for name in wanted))
    label = pairs.baseline_label(report.panel)
    left_out, counted = {}, set()
    for result in sorted(report.cases, key=_precedence):
        case = result.case
        assert case.baseline
        occasion = case.visit.patient_id, case.visit.label
        if flaw := pairs.flaw(case.baseline, case.visit, label):
            left_out[case] = flaw.value
        elif occasion in counted:
            left_out[case] = REPEAT
        else:
            counted.add(occasion)
    return [Standing(result, left_out.get(result.case, "")) for result in report.cases]


def occasions(cases: list[Standing]) -> list[Occasion]:
    counts: dict[tuple[str, str], dict[str, Counter[Change | None]]]
    counts = defaultdict(lambda: defaultdict(Counter))
    for result, left_out in cases:
        if not left_out:
            visit = result.case.visit
            study, arm = str(visit.patient.study or ""), str(visit.patient.arm or "")
            counts[study, visit.label][arm][result.change] += 1
    found = []
    for (study, label), arms in sorted(counts.items()):
        names = sorted(arms, key=lambda name: (not name, name.casefold()))
        found.append(Occasion(study, label, [Arm(name, arms[name]) for name in names]))
    return found


def _precedence(result: CaseResult) -> tuple[bool, datetime.date, int]:
    visit = result.case.visit
    return result.change is None, visit.date or datetime.date.max, visit.pk
