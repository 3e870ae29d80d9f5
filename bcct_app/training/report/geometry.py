"""The sections that show the rule itself, and the patients beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, labels
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Scale
from bcct_app.grading.rule import Rule
from bcct_app.reports.blocks import Block, Table, Text
from bcct_app.training.models import Run
from bcct_app.training.plan import Costs
from bcct_app.training.report import wording
from bcct_app.training.report.pictures import picture

MOST_POINTS = 1500
FUSIONS = {"svm": "Fused by an SVM", "vote": "Majority vote"}


@dataclass(frozen=True)
class Points:
    """Each visit's mean of the model's measures, from the rows that erasure has left."""

    X: np.ndarray
    ranks: np.ndarray

    @classmethod
    def of(cls, run: Run, features: list[str]) -> Self:
        visits = defaultdict(list)
        cases = run.cases.order_by("pk").values_list("assessment__visit", "reference", "inputs")
        for visit, reference, inputs in cases:
            visits[visit, reference].append([inputs[name] for name in features])
        means = [
            [sum(each) / len(rows) for each in zip(*rows, strict=True)] for rows in visits.values()
        ]
        ranks = [Grade(reference).rank for _, reference in visits]
        return cls(np.reshape(means, (-1, len(features))), np.array(ranks))

    @property
    def drawn(self) -> slice:
        return slice(None, None, -(-len(self.ranks) // MOST_POINTS))

    def table(self, caption: str, columns: Mapping[str, np.ndarray]) -> Table:
        def spread(column: np.ndarray, own: np.ndarray) -> str:
            if not own.any():
                return wording.UNDEFINED
            form = "z.2f" if np.ptp(column) >= 1 else "z.3f"
            quartiles = np.percentile(column[own], [50, 25, 75])
            return wording.with_range(*(f"{each:{form}}".replace("-", "−") for each in quartiles))

        rows = [
            [grade, f"{own.sum():,}", *(spread(column, own) for column in columns.values())]
            for grade in GRADES
            for own in [self.ranks == grade.rank]
        ]
        return Table(f"{caption}: median (middle half)", ["Grade", "Visits", *columns], rows)


def rule(model: ModelVersion) -> Iterator[Block]:
    if not model.has_rule:
        yield Text(model.cannot_grade_because)
    elif not model.rule.is_ordered:
        yield Text(f"Score = {model.rule.formula}", "lead")
        cuts = ", ".join(f"{threshold:.3g}" for threshold in model.rule.thresholds)
        yield Text(f"The thresholds, which should rise from the best grade to the worst: {cuts}.")
    else:
        yield Text(f"Score = {model.rule.formula}", "lead")
        bands = [[band.grade, band.scores] for band in Scale(model.rule).bands]
        yield Table("Thresholds", ["Grade", "Score"], bands, is_numeric=False)
    if settings := wording.settings(model.definition["parameters"]):
        yield Text(f"Settings: {settings}.", "hint")


def scores(rule: Rule, points: Points) -> Iterator[Block]:
    values = points.X @ list(rule.weights.values())
    yield Text(
        "Each point is a visit, at the mean of its assessments. The dashed lines are the "
        f"thresholds. The more the rows overlap, the less any threshold can do.{_sampled(points)}"
    )
    yield picture(
        "scores_by_grade",
        "The scores of each reference grade's visits, with the thresholds. See the table below.",
        lambda: (values[points.drawn], points.ranks[points.drawn], rule.thresholds, rule.grades),
    )
    yield points.table("Scores by reference grade", {"Score": values})


def feature_space(rule: Rule, points: Points) -> Iterator[Block]:
    """The paper's Figure 6, on the measures that move the score most."""
    weights, names = np.array(list(rule.weights.values())), list(rule.weights)
    shown = sorted(np.argsort(-abs(weights) * points.X.std(axis=0), kind="stable")[:3])
    held = np.delete(weights * points.X.mean(axis=0), shown).sum()
    measures = [MEASURES[names[column]] for column in shown]
    axes = [f"{each.label} ({each.unit})" if each.unit else each.label for each in measures]
    text = f"The {'lines' if len(shown) == 2 else 'planes'} are the boundaries between the grades."
    if len(names) > len(shown):
        text += (
            f" {labels(each.name for each in measures)} move the score most. The other measures "
            "are held at their means, so a patient may be graded otherwise than she appears."
        )
    yield Text(text + _sampled(points))
    yield picture(
        "feature_space",
        "The visits and the boundaries between grades, by measure. See the table below.",
        lambda: (
            points.X[points.drawn, shown],
            points.ranks[points.drawn],
            axes,
            weights[shown],
            np.array(rule.thresholds) - held,
        ),
    )
    columns = dict(zip(axes, points.X[:, shown].T, strict=True))
    yield points.table("Measures by reference grade", columns)


def ensemble(model: ModelVersion, by_fusion: Mapping[str, list[float]]) -> Iterator[Block]:
    errors = {label: by_fusion[fusion] for fusion, label in FUSIONS.items()}
    parameters = model.definition["parameters"]
    chosen, most = parameters["members"], len(by_fusion["svm"])
    weighted = "" if parameters["costs"] == Costs.EQUAL else ", weighted by the class costs"
    yield Text(
        f"CSVME trained {most} small models and kept {chosen}: the fewest with the least "
        f"cross-validated error{weighted}. Together they amount to the one rule above. The lowest "
        "point of a curve is partly luck, so judge the model by the next section."
    )
    yield picture(
        "ensemble_size",
        "The error against the number of members, for both fusions. See the table below.",
        lambda: (errors, chosen),
    )
    sizes = sorted({size for size in (1, 2, 3, 5, 10, 20, 50, chosen, most) if size <= most})
    yield Table(
        f"Cross-validated error by ensemble size{weighted}",
        ["Members", *errors],
        [
            [f"{size} (chosen)" if size == chosen else str(size)]
            + [f"{curve[size - 1]:.1%}" for curve in errors.values()]
            for size in sizes
        ],
    )


def _sampled(points: Points) -> str:
    step = points.drawn.step
    return f" One visit in {step} is drawn." if step > 1 else ""
