"""Her opinion, and each score that she reports, beside the grade of the same visit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.own_view.scores import Score, value_of
from bcct_app.outcomes.report import groups
from bcct_app.outcomes.report.base import Parts, Report
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group
from bcct_app.patients import variables
from bcct_app.patients.models import Variable
from bcct_app.reports.blocks import Block, Cell, Spread, Table, Text


class Bar(NamedTuple):
    """The opinions of the women who have one grade."""

    grade: Grade
    women: Group
    by_opinion: list[Group]
    content: Group

    @property
    def spread(self) -> Spread:
        share = self.content.share_of(self.women)
        return Spread([*map(len, self.by_opinion)], 100 * share.low, 100 * share.high)

    @property
    def parts(self) -> list[tuple[Grade, int, float, float]]:
        """Each opinion that was given, by how many, and its start and length in percent."""
        return [
            (opinion, len(self.by_opinion[opinion.rank]), start, length)
            for opinion, start, length in self.spread.stretches
        ]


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
        return self.graded.part("answered", "gave an opinion", _opinion)

    @cached_property
    def silent(self) -> Group:
        return self.graded.part("silent", "gave no opinion", lambda each: not _opinion(each))

    @cached_property
    def reported(self) -> list[Variable]:
        return list(variables.reported().values())

    @cached_property
    def scores(self) -> list[Score]:
        graded = self.graded.results
        return [Score(each, self.group(each.name, each.label, graded)) for each in self.reported]

    @cached_property
    def bars(self) -> list[Bar]:
        return [
            Bar(grade, women, [_calling_it(women, each) for each in GRADES], _content(women))
            for grade, women in zip(GRADES, self.answered.by_grade, strict=True)
        ]

    @property
    def headline(self) -> str:
        if not self.graded:
            return "Nobody has a grade that counts. Choose other patients, visits or grades."
        if not (total := len(self.answered)):
            return (
                "No graded patient gave her opinion at that visit. Record it with her assessment, "
                "or import it as the column patient_opinion."
            )
        hers = groups.percent(len(_content(self.answered)) / total)
        graded = groups.percent(len(self.answered.acceptable) / total)
        return f"{hers} call their result Excellent or Good, and {graded} are graded so."

    @property
    def response(self) -> str:
        return (
            f"Of {len(self.graded):,} graded, {len(self.answered):,} gave an opinion at that "
            f"visit and {len(self.silent):,} gave none."
        )

    @property
    def warning(self) -> str:
        if 0 < len(self.answered) < SMALL_GROUP:
            return f"Fewer than {SMALL_GROUP} gave an opinion: these shares may be largely chance."
        return ""

    def listing(self, results: Sequence[Result]) -> Table:
        table = super().listing(results)
        by_identifier = {each.patient.identifier: each for each in results}
        rows = [[*row, *self._scores_of(by_identifier[str(row[0])])] for row in table.rows]
        header = [*table.header, *(each.label for each in self.reported)]
        return replace(table, header=header, rows=rows)

    def rows(self, results: Sequence[Result]) -> Iterator[list[Any]]:
        header, *rows = super().rows(results)
        by_identifier = {each.patient.identifier: each for each in results}
        yield [*header, *(each.name for each in self.reported)]
        for row in rows:
            yield [*row, *(value_of(each, by_identifier[row[0]]) for each in self.reported)]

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
        yield Text(self.headline, "lead")
        yield Text(self.response)
        if self.warning:
            yield Text(self.warning, "warning")
        if self.answered:
            yield self._crossed()
            yield self._agreement()
        yield from groups.reasons([("Patients", self.everyone)])

    def _crossed(self) -> Table:
        rows: list[list[Cell]] = [
            [
                f"Graded {bar.grade.label}",
                self.silent.with_grade(bar.grade).figure,
                bar.women.figure,
                *(each.figure for each in bar.by_opinion),
                bar.spread,
                groups.share_text(bar.content.share_of(bar.women)),
            ]
            for bar in self.bars
        ]
        header = ["", "Gave none", "Gave one", *GRADES, "", "Excellent or Good (95% interval)"]
        widths = (80, 34, 34, 49, 35, 31, 31, 110, 92)
        return Table("Her opinion, by grade", header, rows, widths=widths)

    def _agreement(self) -> Table:
        answered = self.answered
        good = answered.acceptable
        bad = answered.part("unacceptable", "Fair or Poor", lambda each: not each.is_acceptable)
        unhappy = good.part("unhappy", "she is unhappy", lambda each: not _is_content(each))
        better = answered.part("better", "better than the grade", lambda each: _gap(each) < 0)
        same = answered.part("same", "the same as the grade", lambda each: _gap(each) == 0)
        worse = answered.part("worse", "worse than the grade", lambda each: _gap(each) > 0)
        rows = {
            "She says Excellent or Good": (_content(answered), answered),
            "She says better than the grade": (better, answered),
            "She says the same": (same, answered),
            "She says worse": (worse, answered),
            "Graded Excellent or Good, but she says Fair or Poor": (unhappy, good),
            "Graded Fair or Poor, but she says Excellent or Good": (_content(bad), bad),
        }
        return groups.shares("Where the two differ", rows)


def _opinion(result: Result) -> Grade | None:
    return result.visit.opinion if result.visit else None


def _is_content(result: Result) -> bool:
    opinion = _opinion(result)
    return opinion is not None and opinion.is_acceptable


def _gap(result: Result) -> int:
    """By how many grades her opinion is the worse."""
    opinion = _opinion(result)
    assert opinion
    assert result.grade
    return opinion.rank - result.grade.rank


def _content(group: Group) -> Group:
    return group.part("content", "she says Excellent or Good", _is_content)


def _calling_it(group: Group, opinion: Grade) -> Group:
    name = f"she says {opinion.label}"
    return group.part(f"says_{opinion}", name, lambda each: _opinion(each) is opinion)
