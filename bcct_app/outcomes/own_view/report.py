"""Her opinion, and each score that she reports, beside the grade of the same visit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.outcomes.charts.shapes import Bar, Bars, Chart, Stretch
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.own_view.scores import Score, value_of
from bcct_app.outcomes.report import groups
from bcct_app.outcomes.report.base import ALWAYS, Parts, Report
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group
from bcct_app.outcomes.report.headline import Headline
from bcct_app.patients import variables
from bcct_app.patients.models import Variable
from bcct_app.reports.blocks import Block, Cell, Spread, Table, Text


@dataclass(frozen=True)
class OwnView(Report):
    name = "own_view"
    title = "Her own view"

    def findings(self) -> Parts:
        parts: Parts = {"opinion": ("Her opinion beside the grade", self._opinions)}
        for score in self.scores:
            parts[score.variable.name] = (score.variable.label, score.blocks)
        return parts

    @cached_property
    def everyone(self) -> Group:
        return self.group("opinion", "All patients", self.results)

    @cached_property
    def graded(self) -> Group:
        return self.group("opinion.graded", "Graded", self.everyone.graded.results)

    @cached_property
    def answered(self) -> Group:
        return self.graded.opined

    @cached_property
    def silent(self) -> Group:
        return self.graded.part("silent", "gave no opinion", lambda each: not each.opinion)

    @cached_property
    def reported(self) -> list[Variable]:
        return list(variables.reported().values())

    @cached_property
    def scores(self) -> list[Score]:
        graded = self.graded.results
        return [Score(each, self.group(each.name, each.label, graded)) for each in self.reported]

    @property
    def shown(self) -> list[str]:
        return sorted(self.parts, key=lambda name: name in ALWAYS)

    def answer(self) -> Headline:
        flags = self.flags(self.everyone)
        if not self.graded:
            return Headline("", "Nobody has a grade that counts. See why below.", flags=flags)
        if not (total := len(self.answered)):
            how = "Record it with her assessment, or import it as the column patient_opinion."
            return Headline("", "No graded patient gave her opinion at that visit.", [how], flags)
        if total < SMALL_GROUP:
            flags.insert(0, f"Fewer than {SMALL_GROUP} opinions: may be largely chance")
        graded_so = groups.percent(len(self.answered.acceptable) / total)
        lines = [
            self.answered.shown_as(f"Of the same {total:,} women, {graded_so} are graded so."),
            self.silent.shown_as(f"{len(self.silent):,} more gave no opinion at that visit."),
        ]
        hers = groups.percent(len(self.answered.content) / total)
        return Headline(hers, "call their result Excellent or Good", lines, flags)

    def chart(self, part: str) -> Chart | None:
        if part != "opinion" or not self.answered:
            return None
        graded = zip(GRADES, self.answered.by_grade, strict=True)
        bars = [_bar(grade, women) for grade, women in graded if women]
        meaning = "Colours are her opinion. The figure is the share who say Excellent or Good."
        notes = [Text(meaning, "hint")]
        if any(women.is_small for women in self.answered.by_grade):
            notes.append(Text(groups.SMALL_NOTE, "hint"))
        return Chart("What she says of her result, by its grade", Bars(bars), notes)

    def listing(self, results: Sequence[Result]) -> Table:
        table = super().listing(results)
        by_identifier = {each.patient.identifier: each for each in results}
        rows = [[*row, *self._scores_of(by_identifier[str(row[0])])] for row in table.rows]
        header = [*table.header, *(each.label for each in self.reported)]
        return replace(table, header=header, rows=rows)

    def rows(self, results: Sequence[Result]) -> Iterator[list[Any]]:
        header, *rows = super().rows(results)
        by_identifier = {each.patient.identifier: each for each in results}
        yield [*header, "patient_opinion", *(each.name for each in self.reported)]
        for row in rows:
            result = by_identifier[row[0]]
            yield [*row, result.opinion, *(value_of(each, result) for each in self.reported)]

    def method(self) -> Iterator[Block]:
        yield Text(
            "Her opinion and her scores are those of the visit whose grade counts. One that she "
            "gave at another visit is not used. Those who gave none may feel differently, and so "
            "may a woman who answers in front of her surgeon. A mean has Student's interval."
        )
        yield from super().method()

    def _scores_of(self, result: Result) -> Iterator[str]:
        for variable in self.reported:
            value = value_of(variable, result)
            yield "" if value is None else variable.in_words(value)

    def _opinions(self) -> Iterator[Block]:
        if self.graded:
            yield self._crossed()
        if self.answered:
            yield self._agreement()
        yield from self.gaps(self.everyone)
        yield from groups.reasons([("Patients", self.everyone)])

    def _crossed(self) -> Table:
        names = [f"Graded {grade.label}" for grade in GRADES]
        rows = list(map(_row, names, self.silent.by_grade, self.answered.by_grade))
        rows.append(_row("All", self.silent, self.answered))
        header = ["Result", "Gave none", "Gave one", *GRADES, "Excellent or Good (95% interval)"]
        return Table("Her opinion, by grade", header, rows, widths=(8, 5, 5, 5, 4, 4, 4, 10))

    def _agreement(self) -> Table:
        answered = self.answered
        good = answered.acceptable
        bad = answered.part("unacceptable", "Fair or Poor", lambda each: not each.is_acceptable)
        unhappy = good.part("unhappy", "she is unhappy", _is_unhappy)
        better = answered.part("better", "better than the grade", lambda each: _gap(each) < 0)
        same = answered.part("same", "the same as the grade", lambda each: _gap(each) == 0)
        worse = answered.part("worse", "worse than the grade", lambda each: _gap(each) > 0)
        rows = {
            "She says Excellent or Good": (answered.content, answered),
            "She says better than the grade": (better, answered),
            "She says the same": (same, answered),
            "She says worse": (worse, answered),
            "Graded Excellent or Good, but she says Fair or Poor": (unhappy, good),
            "Graded Fair or Poor, but she says Excellent or Good": (bad.content, bad),
        }
        return groups.shares("Her opinion against the grade", rows)


def _is_unhappy(result: Result) -> bool:
    return result.opinion is not None and not result.opinion.is_acceptable


def _gap(result: Result) -> int:
    """By how many grades her opinion is the worse."""
    assert result.opinion
    assert result.grade
    return result.opinion.rank - result.grade.rank


def _by_opinion(group: Group) -> list[Group]:
    def saying(opinion: Grade) -> Group:
        name = f"she says {opinion.label}"
        return group.part(f"says_{opinion}", name, lambda each: each.opinion is opinion)

    return [saying(opinion) for opinion in GRADES]


def _row(name: str, silent: Group, answered: Group) -> list[Cell]:
    counts = [each.figure for each in (silent, answered, *_by_opinion(answered))]
    return [name, *counts, groups.share_text(answered.content.share_of(answered))]


def _bar(grade: Grade, women: Group) -> Bar:
    share = women.content.share_of(women)
    spread = Spread([*map(len, _by_opinion(women))], 100 * share.low, 100 * share.high)
    return Bar(
        name=f"Graded {grade.label}",
        stretches=[Stretch(*each) for each in spread.stretches],
        figure=groups.percent(share.value) + (" †" if women.is_small else ""),
        url=women.url,
        detail=f"{len(women.content):,} of {len(women):,}",
        interval=(spread.low, spread.high),
    )
