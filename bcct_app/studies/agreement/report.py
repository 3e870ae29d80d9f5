"""The agreement as a document, which the pages and the PDF both show."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from django.conf import settings
from django.template.defaultfilters import pluralize
from django.utils.text import slugify

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import Family, listed
from bcct_app.core.access import CLINICIANS
from bcct_app.reports.blocks import SYNTHETIC, Block, Picture, Section, Text
from bcct_app.studies.agreement import disagreements, tables
from bcct_app.studies.agreement.comparisons import (
    BETWEEN,
    ENOUGH_CASES,
    Comparison,
    MeasureFigures,
    comparisons,
)
from bcct_app.studies.agreement.readings import QueueReadings
from bcct_app.studies.models import Queue

FEW_PATIENTS = 30
_METHOD = (
    "The figures are from the readings as they were saved. Correcting, withdrawing or adjudicating "
    "an assessment changes none of them. Observers are compared on their first readings, and a "
    "repeat only with the same observer's first.",
    "The ICC is ICC(2,1): the absolute agreement of single readings, where 1 is perfect. Every "
    "case that two or more observers measured counts. Its interval is McGraw and Wong's, widened "
    "to that of a jackknife over patients, since one woman's visits are not independent.",
    "The bias is the mean difference, and the limits of agreement lie 1.96 standard deviations "
    "either side of it. About 95% of differences fall between them, unless the plot fans out.",
    "Kappa is agreement on the grade beyond chance: Cohen's for two, and Fleiss's for more. With "
    "linear weights, two grades apart counts twice as much as one. All intervals are 95% and allow "
    "for a patient's several visits. A figure is undefined where the cases are too few or alike.",
)


class Report:
    title = "Observer agreement"

    def __init__(self, actor: Actor, queue: Queue) -> None:
        self.queue = queue
        self.readings = QueueReadings(actor, queue)
        self.comparisons = {each.name: each for each in comparisons(self.readings)}
        self.between = self.comparisons.get(BETWEEN)
        self.others = [each for each in self.comparisons.values() if each.name != BETWEEN]

    def sections(self) -> list[Section]:
        sections = [Section("answer", "", list(self._answer(self.between)))]
        if self.between:
            sections += self.findings(self.between)
        if pairs := [each for each in self.others if not each.is_within]:
            table = tables.overview(self.queue, pairs, "Each has its own figures and plots")
            sections.append(Section("pairs", "Observer against observer", [table]))
        sections.append(Section("within", "Within each observer", list(self._within())))
        sections.append(Section("observers", "The observers", list(self._observers())))
        return [*sections, method()]

    def sections_of(self, comparison: Comparison) -> list[Section]:
        answer = Section("answer", "", list(self._answer(comparison)))
        return [answer, *self.findings(comparison), method()]

    def findings(self, comparison: Comparison) -> list[Section]:
        table = tables.measures(comparison, _caption(comparison))
        sections = [
            Section("measures", "The measures", [*pictures(comparison), table]),
            Section("grade", "The grade", list(self._grade(comparison))),
        ]
        if independent := comparison.independent:
            blocks: list[Block] = [
                Text(f"{_headline(independent)} {_size(independent)}"),
                Text("These pairs may be of harder pictures than the rest.", "hint"),
                tables.measures(independent, f"Without a shared proposal. {_caption(independent)}"),
            ]
            sections.append(Section("independent", "Pairs that shared no proposal", blocks))
        return sections

    def _answer(self, comparison: Comparison | None) -> Iterator[Block]:
        if settings.DEMO:
            yield Text(SYNTHETIC, "warning")
        if not comparison:
            yield Text("No photograph has been measured by two observers yet.", "lead")
            return
        yield Text(_headline(comparison), "lead")
        yield Text(_size(comparison))
        if comparison.pairs.from_one_proposal:
            yield Text(_shared_proposals(comparison), "warning")
        if names := self._perhaps_not_blind(comparison):
            yield Text(
                f"Perhaps not blind, with a role that can open patients' records: {listed(names)}.",
                "warning",
            )
        if len(set(comparison.patients)) < FEW_PATIENTS:
            yield Text(f"With under {FEW_PATIENTS} patients, these figures are rough.", "hint")

    def _perhaps_not_blind(self, comparison: Comparison) -> list[str]:
        compared = {result.observer for row in comparison.rows for result in row if result}
        seated = [each for each in self.readings.observers if each in compared]
        return [each.name for each in seated if each.user and each.user.roles & CLINICIANS]

    def _grade(self, comparison: Comparison) -> Iterator[Block]:
        grades, model = comparison.grades, self.readings.model
        if model and grades.cases:
            yield Text(
                f"Kappa is {tables.interval(grades.kappa)}, and with linear weights "
                f"{tables.interval(grades.weighted_kappa)}, on {_count(grades.cases, 'case')}. "
                f"Every reading is graded by one model: {model.title} [{model.name}]."
            )
            if comparison.has_two_sides:
                yield tables.grade_by_grade(comparison)
        no_harris = sum(not case.is_graded for case in comparison.cases)
        if no_harris:
            yield Text(
                f"Left out: {_count(no_harris, 'case')} to which the Harris scale does not apply, "
                "such as a visit before surgery. Their measures count."
            )
        if lacking := len(comparison.rows) - grades.cases - no_harris:
            needs = "the model" if model else "an active model"
            yield Text(f"Left out: {_count(lacking, 'case')} lacking a measure that {needs} needs.")

    def _within(self) -> Iterator[Block]:
        within = [each for each in self.others if each.is_within]
        if not within:
            yield Text("No observer has measured a photograph twice.")
            return
        if any(each.pairs.from_one_proposal for each in within):
            yield Text(
                "Where a reading and its repeat both started from the proposal, their agreement is "
                "inflated: accepting it twice says nothing of the observer.",
                "warning",
            )
        yield tables.overview(self.queue, within, "Each has its own figures and plots")

    def _observers(self) -> Iterator[Block]:
        seconds = tables.median_seconds(self.readings.results)
        if seconds is not None:
            yield Text(f"A marking took a median of {_count(round(seconds), 'second')}.")
        yield tables.observers(self.readings)
        by_some, by_none = disagreements.unmeasured(self.readings)
        if by_some or by_none:
            yield Text(
                f"One observer measured what another could not in {_count(len(by_some), 'case')}, "
                f"and nobody has been able to measure {_count(len(by_none), 'case')}. A reading "
                "that could not be measured is in no ICC or kappa."
            )


def method() -> Section:
    return Section("method", "How it is worked out", [Text(text) for text in _METHOD])


def pictures(comparison: Comparison) -> list[Picture]:
    """A picture for each family of measures, with a Bland–Altman plot for each measure."""
    if not comparison.has_two_sides:
        return []
    found = []
    for family in Family:
        figures = [each for each in comparison.measures if each.measure.family is family]
        if figures:
            labels = listed(each.measure.label for each in figures)
            description = f"Bland–Altman plots of {labels}. The table gives their figures."
            draw = partial(_draw, comparison, figures)
            found.append(Picture(slugify(family), description, draw, millimetres_high=110))
    return found


def _draw(comparison: Comparison, figures: Sequence[MeasureFigures]) -> bytes:
    from bcct_app.reports import charts  # Matplotlib is slow to load.

    plots = []
    for each in figures:
        assert each.limits
        plots.append(
            (tables.label(each.measure), comparison.values(each.measure.name), each.limits)
        )
    stamp = "Synthetic data" if settings.DEMO else ""
    return charts.bland_altman(plots, stamp=stamp)


def _headline(comparison: Comparison) -> str:
    sentences = []
    grades = comparison.grades
    if grades.pairs:
        sentences.append(
            f"The grade is the same in {grades.same:,} of {_count(grades.pairs, 'pair')} "
            f"({_percent(grades.same, grades.pairs)})."
        )
        if not math.isnan(grades.weighted_kappa.value):
            sentences.append(f"Weighted kappa is {tables.interval(grades.weighted_kappa)}.")
    defined = [each for each in comparison.measures if not math.isnan(each.icc.value)]
    if not defined:
        return " ".join([*sentences, "The cases are too few or too alike for an ICC."])
    weakest = min(defined, key=lambda each: each.icc.value)
    lowest = tables.interval(weakest.icc, tables.ICC_DECIMALS)
    if weakest.cases < len(comparison.rows):  # Colours and outlines are often lacking.
        lowest += f", on the {_count(weakest.cases, 'case')} with that measure"
    if weakest.icc.value == 1:
        sentences.append("Every measure's ICC is 1.")
    else:
        sentences.append(f"The lowest ICC, for {weakest.measure.label}, is {lowest}.")
    return " ".join(sentences)


def _size(comparison: Comparison) -> str:
    photographs = _count(len(comparison.rows), "photograph")
    size = f"{photographs} of {_count(len(set(comparison.patients)), 'patient')}"
    if comparison.is_within:
        return f"This is from {size}, each measured twice."
    return f"This is from {size}, measured by {listed(comparison.sides)}."


def _shared_proposals(comparison: Comparison) -> str:
    total, shared, identical = comparison.pairs
    warning = (
        f"In {shared:,} of {_count(total, 'pair')} both markings started from one proposal, which "
        f"inflates agreement. Identical in every measure: {identical:,} of those."
    )
    if independent := comparison.independent:
        return f"{warning} The other pairs are the truer guide. {_headline(independent)}"
    return (
        f"{warning} Fewer than {ENOUGH_CASES} cases were marked independently. For the observers' "
        "own agreement, run a queue without proposals."
    )


def _caption(comparison: Comparison) -> str:
    if not comparison.has_two_sides:
        return "All the observers together (95% intervals)"
    first, second = comparison.sides
    return f"Differences are {first} less {second} (95% intervals)"


def _percent(part: int, whole: int) -> str:
    """Never 100% for less than all."""
    return f"{min(part / whole, 0.99) if part < whole else 1:.0%}"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
