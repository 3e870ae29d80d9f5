from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from django.utils import formats, timezone

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import labels
from bcct_app.cohorts.inclusion import describe_obstacles
from bcct_app.reports.blocks import SYNTHETIC, Block, Picture, Section, Table, Text, as_text
from bcct_app.training.models import Kind, Run
from bcct_app.training.plan import Method
from bcct_app.training.report import accuracy, geometry, patients, wording
from bcct_app.training.report.advice import Advice
from bcct_app.training.report.verdict import Verdict
from bcct_app.training.shapes import Agreement, ReportJson, ResultsJson, Tested


class Report:
    """Of a run whose `figures` are there. It names the patients whom its reader may see, if any."""

    def __init__(self, run: Run, reader: Actor | None = None) -> None:
        assert run.model
        assert run.figures
        self.run, self.model, self.figures = run, run.model, run.figures
        self.reader = reader
        self.is_training = run.kind == Kind.TRAINING
        self.verdict = Verdict(self.model, self.figures, self.is_training)

    @property
    def title(self) -> str:
        cohort = wording.patients(self.figures["patients"])
        if not self.is_training:
            return f"{self.model.title}: evaluation on {cohort}"
        nested = "nested " if self.run.plan.method == Method.AUTOMATIC else ""
        if self.figures["leaves_one_out"]:
            return f"{self.model.title}: {nested}leave-one-out report on {cohort}"
        return f"{self.model.title}: {nested}{self.figures['folds']}-fold report on {cohort}"

    @property
    def byline(self) -> str:
        when = formats.date_format(timezone.localtime(self.run.created_at), "DATETIME_FORMAT")
        if self.run.is_synthetic:
            return f"{self.model.name}, {when}, synthetic data"
        return f"{self.model.name}, {when}"

    @property
    def warnings(self) -> list[str]:
        return self.warnings_from(self.verdict)

    def warnings_from(self, verdict: Verdict) -> list[str]:
        if self.run.is_synthetic or self.model.is_synthetic:
            return [SYNTHETIC, *verdict.warnings]
        return verdict.warnings

    @cached_property
    def advice(self) -> Advice | None:
        """None for a model in use, once it has a later report, or once the list has changed."""
        challenge = self.figures.get("challenge")
        if not challenge or self.model.name in challenge["in_use"]:
            return None
        if self.model.runs.filter(pk__gt=self.run.pk, figures__isnull=False).exists():
            return None
        advice = Advice(challenge)
        return None if advice.is_outdated else advice

    def opening(self) -> Iterator[Block]:
        if self.advice:
            yield Text(self.advice.sentence, "lead")
        yield Text(self.verdict.headline, "plain" if self.advice else "lead")
        if self.verdict.against_base:
            yield Text(self.verdict.against_base)

    def sections(self) -> list[Section]:
        sections = [*self._about_the_cohort()]
        if self.reader:
            mistakes = [*patients.mistakes(self.reader, self.run)]
            contradictions = [*patients.contradictions(self.reader, self.run)]
            sections += [
                Section("misgraded", "Misgraded patients", mistakes),
                Section(
                    "contradictions",
                    "Reference grades that contradict the measures",
                    contradictions,
                ),
            ]
        return [*sections, Section("method", "Who counted, and how", [*self._method()])]

    def picture(self, name: str) -> Picture | None:
        blocks = (block for section in self._about_the_cohort() for block in section.blocks)
        return next((b for b in blocks if isinstance(b, Picture) and b.name == name), None)

    def as_json(self) -> ReportJson:
        """It names no patient. `leave_one_out` has `folds` equal to `patients` if it was one."""
        results = _as_results(self.figures["model"])
        tested: Tested = {}
        if self.is_training:
            results["folds"] = self.figures["folds"]
            tested["leave_one_out"] = results
        else:
            tested["evaluation"] = results
        weights, thresholds = None, None
        if self.model.has_rule:
            weights, thresholds = dict(self.model.rule.weights), list(self.model.rule.thresholds)
        return {
            "model": self.model.name,
            "features": self.model.features,
            "weights": weights,
            "thresholds": thresholds,
            "patients": self.figures["patients"],
            "assessments": self.figures["assessments"],
            **tested,
            "verdict": self.verdict.headline,
            "advice": self.advice.as_json() if self.advice else None,
            "warnings": self.warnings,
        }

    def as_text(self) -> str:
        return as_text(f"{self.title} ({self.model.name})", self.sections())

    def as_pdf(self) -> bytes:
        from bcct_app.reports import pdf

        return pdf.render(title=self.title, sections=self.sections(), footer=self.byline)

    def _about_the_cohort(self) -> Iterator[Section]:
        for name, title, blocks in self._parts():
            yield Section(name, title, [self._stamped(block) for block in blocks])

    def _parts(self) -> Iterator[tuple[str, str, Iterator[Block]]]:
        model, figures = self.model, self.figures
        yield "verdict", "Verdict", self._verdict()
        yield "rule", "The rule", geometry.rule(model)
        if model.has_rule and len(self._points.ranks):
            yield "scores", "Scores and thresholds", geometry.scores(model.rule, self._points)
            if len(model.features) > 1:  # With one measure, the chart above is this one.
                space = geometry.feature_space(model.rule, self._points)
                yield "space", "Patients and boundaries", space
        if errors := figures.get("errors_by_size"):
            yield "ensemble", "The ensemble", geometry.ensemble(model, errors)
        yield "agreement", "How often it is right", accuracy.agreement(figures, model.name)
        if self.is_training and model.has_rule:
            yield "chances", "Its chances", accuracy.calibration(figures, model.summary)

    @cached_property
    def _points(self) -> geometry.Points:
        return geometry.Points.of(self.run, self.model.features)

    def _stamped(self, block: Block) -> Block:
        if isinstance(block, Picture) and self.run.is_synthetic:
            return replace(block, draw=partial(block.draw, stamp="Synthetic data"))
        return block

    def _verdict(self) -> Iterator[Block]:
        yield from self.opening()
        yield Text(self.verdict.explanation)
        yield Text(self.verdict.against_active)
        yield from (Text(warning, "warning") for warning in self.warnings)

    def _method(self) -> Iterator[Block]:
        figures, plan = self.figures, self.run.plan
        yield Text(
            f"{wording.patients(figures['patients'])} with {figures['assessments']:,} assessments "
            f"had {labels(plan.features)}. {wording.selection(plan.selection, self.reader)}"
        )
        if left_out := describe_obstacles(figures["obstacles"]):
            yield Text(f"Patients who did not qualify: {'; '.join(left_out)}.")
        if gone := figures["assessments"] - self.run.cases.count():
            yield Text(
                f"Assessments erased since: {gone:,}. The figures still count them, but the "
                "charts and lists do not."
            )
        if not self.is_training:
            return
        if figures["leaves_one_out"]:
            held_out = "Each patient was left out in turn"
        else:
            held_out = (
                "Leaving out one patient at a time would take too long with this method and this "
                f"many, so they were split into {figures['folds']} groups, each left out in turn"
            )
        rebuilt = "The model was built again from the first step"
        if plan.method == Method.ADAPT:
            rebuilt = "The thresholds were fitted again"
        yield Text(
            f"{held_out}. {rebuilt} on the others, using each "
            "visit's mean over its operators, and then graded each left-out assessment."
        )
        if plan.method == Method.AUTOMATIC:
            yield Table(
                "The measures, C and costs were chosen afresh in each fold. The measures chosen",
                ["Measures", "Folds"],
                [[labels(names.split(",")), str(n)] for names, n in figures["measures_chosen"][:8]],
            )


def _as_results(agreement: Agreement) -> ResultsJson:
    intervals = {}
    for name in ("accuracy", "mae", "weighted_kappa", "two_way_accuracy"):
        intervals[name] = [agreement[name]["low"], agreement[name]["high"]]
    return {
        "accuracy": agreement["accuracy"]["value"],
        "mae": agreement["mae"]["value"],
        "weighted_kappa": agreement["weighted_kappa"]["value"],
        "two_way_accuracy": agreement["two_way_accuracy"]["value"],
        "intervals": intervals,
        "recall": {grade.value: agreement["recall"][grade]["value"] for grade in GRADES},
        "confusion": agreement["confusion"],
    }
