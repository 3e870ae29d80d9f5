"""The panel's report in words and tables, for the page and the PDF. It names no patient."""

import math
from collections.abc import Iterator
from statistics import fmean

from django.conf import settings

from bcct_app.grading.models import Origin
from bcct_app.panels import blindness, endpoint_document, wording
from bcct_app.panels.models import Panel
from bcct_app.panels.report import Comparison, ModelFigures, Report
from bcct_app.panels.wording import UNDEFINED
from bcct_app.reports.blocks import Block, Link, Section, Table, Text

_COEFFICIENTS = ["Cases", "Fleiss's kappa", "Weighted kappa", "Krippendorff's alpha"]


def sections(report: Report) -> list[Section]:
    parts = [
        ("consensus", "Consensus by round", _consensus),
        ("agreement", "How far the raters agree", _agreement),
        ("raters", "Each rater against the others", _raters),
        ("blindness", "Whether the raters were blind", _blindness),
        ("model", "The model against the panel", _models),
        ("dividing", "The cases that divide the panel", _dividing),
        ("method", "How these figures are worked out", _method),
    ]
    if report.panel.is_change:
        parts = [part for part in parts if part[0] != "model"]
        parts.insert(0, ("endpoint", "Change from baseline, by arm", endpoint_document.blocks))
    return [Section(name, title, list(blocks(report))) for name, title, blocks in parts]


def rule(panel: Panel) -> str:
    fewest = panel.fewest_ratings
    return (
        f"A case has a consensus when {panel.get_majority_display().lower()} of those who judge "
        f"it in a round give the same answer, provided that at least {fewest} "
        f"{'judges' if fewest == 1 else 'judge'} it."
    )


def _consensus(report: Report) -> Iterator[Block]:
    total, agreed = len(report.cases), report.rounds[-1].agreed_so_far
    if settings.DEMO:
        yield Text("Synthetic data: these figures are no evidence of anything.", "warning")
    yield Text(f"Cases with a consensus: {wording.share(agreed, total)}.", "lead")
    yield Text(rule(report.panel))
    if current := report.panel.open_round:
        yield Text(f"{current} is open, and is not in this report until it closes.", "warning")
    if withdrawn := report.panel.cases.count() - total:
        yield Text(f"Cases withdrawn, and left out of every figure: {withdrawn}.")
    yield Table(
        "Cases agreed in each round",
        ["Round", "Raters", "Cases asked", "Agreed", "Agreed so far"],
        [
            [*map(str, each[:-1]), wording.share(each.agreed_so_far, total)]
            for each in report.rounds
        ],
    )


def _agreement(report: Report) -> Iterator[Block]:
    def row(heading: str, question: str, number: int) -> list[str]:
        figures = report.agreement(question, number)
        return [heading, str(figures.cases), *map(wording.interval, figures[1:])]

    scale = report.panel.scale
    topic = scale.questions[scale.main].lower()
    headline = report.agreement().weighted_kappa
    if math.isnan(headline.value):
        yield Text(
            "Agreement cannot be measured: it needs two raters of the same cases, and more than "
            "one grade among their answers."
        )
    else:
        yield Text(f"Weighted kappa for the {topic} is {wording.interval(headline)}.", "lead")
    yield Text(
        "This is from round 1, the only one in which the raters had not seen each other's answers. "
        "1 is complete agreement and 0 is what chance would give. Brackets hold 95% intervals."
    )
    rows = [row(label, question, 1) for question, label in scale.questions.items()]
    yield Table("Agreement in round 1", ["Question", *_COEFFICIENTS], rows)
    if later := [each.number for each in report.rounds[1:]]:
        rows = [row(str(number), scale.main, number) for number in later]
        yield Table(f"Later rounds, {topic}", ["Round", *_COEFFICIENTS], rows)
        yield Text(
            "Later rounds hold only the hardest cases, and their raters had seen the earlier "
            "answers. Do not quote them as the panel's reliability.",
            "hint",
        )


def _raters(report: Report) -> Iterator[Block]:
    yield Text(
        "Each rater's answers in round 1, against the consensus of everyone else, on the "
        "cases where the others had one."
    )
    yield Table(
        "Raters in round 1",
        [
            "Rater",
            "Same answer" if report.panel.is_change else "Same grade",
            "Weighted kappa",
            "On average",
        ],
        [[rater.name, *_compared(each)] for rater, each in report.against_the_others],
    )


def _blindness(report: Report) -> Iterator[Block]:
    if unblinded := blindness.unblinded_raters(report.panel):
        names = ", ".join(f"{rater} (from round {number})" for rater, number in unblinded.items())
        yield Text(f"Not blind, having been shown who the cases are: {names}.", "warning")
    if insiders := [rater.name for rater in report.raters if rater.can_open_records]:
        names = ", ".join(insiders)
        yield Text(f"May not have been blind, having access to the records: {names}.", "warning")
    if names := ", ".join(rater.name for rater in report.imported_raters):
        yield Text(f"Rated elsewhere, so nothing here shows whether they were blind: {names}.")
    yield Text(
        "The raters' pages show photographs under a case number, and nothing else about a patient. "
        "That cannot stop a rater from knowing her, from being told who she is, or from having a "
        "second account or an API key. Whoever made a rater's link could have used it."
    )


def _models(report: Report) -> Iterator[Block]:
    if not report.models:
        yield Text("None of these visits has a predicted grade. Measure them to compare a model.")
        return
    yield Table(
        "Current predicted grades against the consensus of round 1",
        ["Model", "Same grade", "Weighted kappa", "On average"],
        [[each.model.title, *_compared(each.against_panel)] for each in report.models],
    )
    for figures in report.models:
        yield from _model(figures)


def _model(figures: ModelFigures) -> Iterator[Block]:
    title = figures.model.title
    kappas = [(a.weighted_kappa.value, b.weighted_kappa.value) for _, a, b in figures.beside_raters]
    if pairs := [pair for pair in kappas if not math.isnan(sum(pair))]:
        raters, model = (wording.number(fmean(side)) for side in zip(*pairs, strict=True))
        matched = sum(ours >= theirs for theirs, ours in pairs)
        yield Text(
            f"{title}: on the same terms as each rater, its mean weighted kappa is {model} and "
            f"theirs is {raters}. It does at least as well as {matched} of {len(pairs)} raters."
        )
    if figures.used_panel_scores:
        yield Text(
            f"In {figures.used_panel_scores} of the cases it was given a panel's own scar or "
            "colour score, which flatters its agreement with that panel.",
            "warning",
        )
    if figures.model.origin == Origin.TRAINED:
        yield Text(
            "It was trained in this unit. If these patients were among those it learnt from, this "
            "flatters it: its own report tests it on patients it had not seen.",
            "warning",
        )
    yield Table(
        f"{title} beside each rater: the same cases, against the same consensus of the others",
        ["Rater", "Cases", "The rater's weighted kappa", "The model's"],
        [
            [
                rater.name,
                str(own.cases),
                *(wording.interval(each.weighted_kappa) for each in (own, model)),
            ]
            for rater, own, model in figures.beside_raters
            if own.cases
        ],
    )


def _dividing(report: Report) -> Iterator[Block]:
    if not report.dividing:
        yield Text("None: every case with enough ratings had a consensus in round 1.")
        return
    yield Table(
        "The answers of round 1, where it gave no consensus",
        ["Case", *(level.label for level in report.panel.scale.levels), "Consensus", "In round"],
        [
            [
                Link(str(each.case), each.case.get_absolute_url()),
                *map(str, each.overall[1].votes),
                each.grade or (each.change.label if each.change else "Not reached"),
                str(each.agreed_in or UNDEFINED),
            ]
            for each in report.dividing
        ],
    )


def _method(report: Report) -> Iterator[Block]:
    yield Text(
        "Fleiss's kappa counts every disagreement alike. Weighted kappa counts one by the number "
        "of grades between the two answers: Fleiss's form for the panel, and Cohen's for one rater "
        "or model. Krippendorff's alpha is at the ordinal level. “Cannot assess” is a gap."
    )
    yield Text(
        "Intervals are t intervals over patients, so one patient's visits count together. The "
        "standard error is Gwet's for Fleiss's kappas and the jackknife's for the others. They are "
        "rough with few cases, and say nothing of how other raters would do. A dash marks a figure "
        "that is undefined, and no interval is given where the cases show no variation."
    )
    yield Text("The others' consensus follows the panel's rule, with one rating fewer needed.")
    if report.panel.is_change:
        yield endpoint_document.METHOD
    else:
        yield Text("A model's grade is the current one of the visit's first graded assessment.")


def _compared(comparison: Comparison) -> list[str]:
    cases, same, lean, kappa = comparison
    if not cases:
        return [UNDEFINED] * 3
    direction = "harsher" if lean > 0 else "kinder"
    leaning = f"{abs(lean):.2f} of a grade {direction}" if round(lean, 2) else "No lean"
    return [wording.share(same, cases), wording.interval(kappa), leaning]
