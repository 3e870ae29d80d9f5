"""The unit's results, as a whole and by group."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from bcct_app.outcomes import counting
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.question import PERIODS, Window
from bcct_app.outcomes.report import change, groups
from bcct_app.outcomes.report.base import Parts, Report, pooled_arms
from bcct_app.patients.fields import ENROLMENT, LABELS, LISTED
from bcct_app.reports.blocks import Block, Text

HEADINGS = {kind: LABELS[kind] for kind in LISTED} | {"year": "Year of surgery"}
NOT_RECORDED = "(not recorded)"
NOT_IN_A_STUDY = "(not in any study)"


@dataclass(frozen=True)
class Overview(Report):
    name = "outcomes"
    title = "The unit's results"

    first: Window  # The two visits between which change is measured.
    second: Window

    def findings(self) -> Parts:
        headings = dict(HEADINGS)
        for kind in ENROLMENT:
            if not any(her.listed[kind] for her in self.people):
                del headings[kind]
        return {
            "all": ("All patients", self._all),
            **{by: (f"By {text.lower()}", partial(self._by, by)) for by, text in headings.items()},
            "time": ("By time since surgery", self._by_time),
            "change": ("Change between two visits", self._change),
        }

    def visits_in(self, key: str) -> str:
        match key.partition(".")[0]:
            case "time":
                days = self.question.window.days
                made = f" made {days}" if days else ""
                return f"Visits in this period{made}, whichever window was chosen."
            case "change":
                return change.pairing(self.first, self.second)
        return super().visits_in(key)

    def _all(self) -> Iterator[Block]:
        everyone = self.group("all", "All patients", self.results)
        if graded := everyone.graded:
            share = groups.share_text(everyone.acceptable.share_of(graded))
            counts = f"{len(everyone.acceptable):,} of {len(graded):,} graded"
            yield Text(f"Excellent or Good: {share}, or {counts}.", "lead")
        else:
            other = "reference grades" if self.question.predicted_by else "predicted grades"
            yield Text(f"Nobody has a grade that counts. See why below, or choose {other}.", "lead")
        yield from self.gaps(everyone)
        yield from groups.tables("", [("All", everyone)])
        yield from groups.reasons([("Patients", everyone)])

    def _by(self, by: str) -> Iterator[Block]:
        heading = HEADINGS[by]
        members: dict[object, list[Result]] = defaultdict(list)
        for result in self.results:
            her = result.patient
            year = her.surgery_date and her.surgery_date.year
            members[year if by == "year" else her.listed[by]].append(result)
        unknown = members.pop(None, [])
        if not members:
            yield Text(f"No {heading.lower()} is recorded. Import it, or add it on each patient.")
            return
        named = [
            (str(getattr(entry, "public_id", entry)), str(entry), members[entry])
            for entry in sorted(members, key=lambda entry: str(entry).casefold())
        ]
        if unknown:
            named.append(("none", NOT_IN_A_STUDY if by == "study" else NOT_RECORDED, unknown))
        rows = [
            (name, self.group(f"{by}.{key}", f"{heading} {name}", own)) for key, name, own in named
        ]
        if by == "arm":
            yield from pooled_arms(self.people)
        yield from groups.tables(heading, rows)

    def _by_time(self) -> Iterator[Block]:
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
        unplaced = (
            her
            for her in self.people
            if not her.surgery_date or any(visit.months is None for visit in her.visits)
        )
        undated = counting.results(unplaced, Window(undated=True, days=days))
        rows.append(("(dates not recorded)", self.group("time.none", "Undated", undated)))
        if not (graded := [(name, group) for name, group in rows if group.graded]):
            yield Text("Nobody has a grade that counts, in any period.")
            return
        yield Text(
            "Each row is a window of its own, whichever is chosen above, and holds the patients "
            "whose surgery was long enough ago. A period with no grade is not shown. One patient "
            "can be in several rows, and each row grades different women, so read a trend from "
            "the change between two visits.",
            "hint",
        )
        yield from groups.tables("Time since surgery", graded)

    def _change(self) -> Iterator[Block]:
        followed = counting.changes(self.people, self.first, self.second)
        group = self.group("change", "Change between two visits", followed)
        return change.blocks(group, self.first, self.second, self.question)
