"""The shapes of the JSON that a run stores and that its report gives out.

Earlier releases have stored these keys, and queries name them, so none can be renamed.
"""

from typing import NotRequired, TypedDict


class Estimate(TypedDict):
    """A figure and the ends of its 95% interval. Each is None where the data do not define it."""

    value: float | None
    low: float | None
    high: float | None


class Accuracy(TypedDict):
    """An estimate that is always defined."""

    value: float
    low: float
    high: float


class Agreement(TypedDict):
    """How well one grader agrees with the reference grades. Each patient weighs as one."""

    patients: int
    accuracy: Accuracy
    mae: Estimate
    weighted_kappa: Estimate
    two_way_accuracy: Accuracy
    recall: dict[str, Estimate]  # By grade.
    confusion: list[list[float]]  # By reference grade, then by the grade given.


class Familiarity(TypedDict):
    """Whether models were trained on the patients that they are tested on."""

    trained_on: int  # The number of those patients.
    seems_trained_on: bool  # A model from elsewhere had as many patients in each grade.


def is_flattered(figures: "Familiarity | RunFigures") -> bool:
    return bool(figures.get("trained_on") or figures.get("seems_trained_on"))


class CommonestFigures(Agreement):
    """Always giving the commonest grade."""

    grade: str
    gain: Estimate  # The run's model's lead in accuracy.


class ActiveFigures(Agreement, Familiarity):
    """The models in use, on the patients that they can grade."""

    models: list[str]
    gain: Estimate  # The run's model's lead in accuracy.
    this_model: Agreement | None  # The run's model on those patients, unless they are everyone.


class Challenge(TypedDict):
    """A model set against those in use, by weighted kappa. Advice is read from this."""

    in_use: list[str]  # The whole active list at the time.
    # Those that it would replace. If none graded most of these patients, the rival is guessing.
    rivals: list[str]
    rivals_are_flattered: bool
    patients: int
    ours: float | None
    theirs: float | None
    tried: int  # The models set against this list so far.
    lead: Estimate  # Its interval allows for that number.
    objection: str  # A key of `report.advice.OBJECTIONS`, or empty.
    lost_grades: list[str]  # That it never gives or all but misses, unlike its rivals.


class ReliabilityBand(TypedDict):
    """The stated chances from `low` to `high`: their mean, and how often they came true."""

    low: float
    high: float
    patients: int
    stated: float
    observed: float


class ValidationFigures(TypedDict, total=False):
    """How a trained model was tested. An evaluation has none of these."""

    folds: int
    leaves_one_out: bool
    converged: bool
    errors_by_size: dict[str, list[float]]  # By fusion. Empty unless the method is CSVME.
    # Slow methods only: measures joined by commas, and how many folds chose them.
    measures_chosen: list[tuple[str, int]]


class RunFigures(ValidationFigures):
    """`Run.figures`, of a training or an evaluation."""

    patients: int
    assessments: int
    excluded: int
    obstacles: dict[str, int]  # Patients who did not qualify, by reason.
    same_raters: dict[str, int]  # Patients, by the source of their reference grade.
    model: Agreement
    without_excluded: Agreement | None
    commonest: CommonestFigures
    active: ActiveFigures | None
    challenge: NotRequired[Challenge]
    base: NotRequired[ActiveFigures | None]  # The model that was adapted, as it is.
    reliability: NotRequired[list[ReliabilityBand]]  # Only if the trained model states chances.
    # An evaluation also has the `Familiarity` of its model.
    trained_on: NotRequired[int]
    seems_trained_on: NotRequired[bool]


class CellFigures(Agreement):
    """`Cell.figures`, of one method on one set of measures in a comparison."""

    commonest_share: float
    leaves_one_out: bool
    seconds: float  # Of processor time, for one fit.
    digest: str  # Of the cohort.
    # Unless the cell drops the excluded patients:
    active: NotRequired[ActiveFigures | None]
    challenge: NotRequired[Challenge]


class ResultsJson(TypedDict):
    accuracy: float
    mae: float | None
    weighted_kappa: float | None
    two_way_accuracy: float
    intervals: dict[str, list[float | None]]  # Of those four.
    recall: dict[str, float | None]
    confusion: list[list[float]]
    folds: NotRequired[int]


class Tested(TypedDict, total=False):
    """A report has one of these."""

    leave_one_out: ResultsJson
    evaluation: ResultsJson


class AdviceJson(TypedDict):
    switch: bool
    reason: str


class ReportJson(Tested):
    """A report as the `train` command and the API give it. This shape is public."""

    model: str
    features: list[str]
    weights: dict[str, float] | None
    thresholds: list[float] | None
    patients: int
    assessments: int
    verdict: str
    advice: AdviceJson | None
    warnings: list[str]
