"""Which model to use, from all that has been tried since the active list last changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bcct_app.audit.trail import Actor
from bcct_app.cohorts.selection import Selection
from bcct_app.patients.models import Patient
from bcct_app.training import activation
from bcct_app.training.models import Kind, Run
from bcct_app.training.report.advice import Advice
from bcct_app.training.report.comparison import Comparison
from bcct_app.training.report.document import Report

MOST_RUNS_READ = 20


@dataclass(frozen=True)
class Finding:
    advice: Advice
    run: Run


def latest_finding() -> Finding | None:
    """The latest advice, unless an earlier one on as many patients was to switch."""
    findings = list(_findings())
    if not findings:
        return None
    patients = findings[0].advice.challenge["patients"]
    as_strong = [each for each in findings if each.advice.challenge["patients"] >= patients]
    return next((each for each in as_strong if each.advice.is_to_switch), findings[0])


def graded_patients(actor: Actor) -> int:
    """Quick, and so a little generous: it does not ask whether their visits would qualify."""
    graded = Patient.objects.visible_to(actor).filter(visits__grade_source__in=Selection().sources)
    return graded.distinct().count()


def _findings() -> Iterator[Finding]:
    runs = activation.runs_since_the_last_change().select_related("model").order_by("-pk")
    for run in runs[:MOST_RUNS_READ]:
        if run.kind == Kind.COMPARISON:
            advice = Comparison(run).advice
            if advice and not advice.is_outdated:
                yield Finding(advice, run)
        elif run.model and run.figures and (advice := Report(run).advice):
            yield Finding(replace(advice, subject=run.model.name), run)
