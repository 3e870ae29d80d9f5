"""What to train, and on whom. A plan names no patient, and cannot be built invalid."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db.models import TextChoices

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.models import ModelVersion

# Beyond these the solvers lose the precision that ties are decided at.
SMALLEST_SETTING, LARGEST_SETTING = 0.001, 10_000
FEWEST_TO_ADAPT = 20
# With fewer patients than this, adapting a model tends to beat training a new one.
ENOUGH_TO_TRAIN_AFRESH = 100


class Method(TextChoices):
    OSVM = "osvm", "oSVM"
    AUTOMATIC = "automatic", "Automatic"
    CSVME = "csvme", "CSVME"
    FIXED_MARGIN = "fixed-margin", "Fixed margin"
    HERBRICH = "herbrich", "Herbrich"
    MULTICLASS = "multiclass", "Multiclass"
    PAIRWISE = "pairwise", "Pairwise"
    FOUR_GRADE = "four-grade", "Four-grade oSVM"
    ADAPT = "adapt", "Adapted"


class Costs(TextChoices):
    """How much a mistake on each grade counts in training."""

    EQUAL = "equal", "Every patient counts the same"
    HALFWAY = "halfway", "Rare grades count somewhat more"
    BALANCED = "balanced", "Every grade counts the same"


# They have no single rule, so they cannot grade patients.
ONLY_TO_COMPARE = (Method.MULTICLASS, Method.PAIRWISE)
USUAL_C: dict[str, float] = {Method.CSVME: 1, Method.FOUR_GRADE: 0.1}
PAPERS_C = 10


@dataclass(frozen=True)
class Plan:
    features: Sequence[str]
    method: str = Method.OSVM.value
    selection: Selection = field(default_factory=Selection)
    C: float | None = None  # The method's own paper decides, unless this does.
    h: float = 100
    s: int | None = None
    costs: str | Mapping[str, float] = Costs.EQUAL.value  # Or a factor for each grade.
    refine_thresholds: bool = False
    base: str = ""  # The name of the model to adapt.

    def __post_init__(self) -> None:
        if faults := dict(self._faults()):
            raise ValidationError(faults)

    @classmethod
    def to_adapt(cls, base: ModelVersion, selection: Selection | None = None) -> Self:
        if reason := base.cannot_grade_because:
            raise ValidationError(f"{base.name} cannot be adapted. {reason}")
        return cls(base.features, Method.ADAPT.value, selection or Selection(), base=base.name)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        selection = dict(stored["selection"])
        for name in ("since", "until"):
            selection[name] = selection[name] and date.fromisoformat(selection[name])
        return cls(**{**stored, "selection": Selection(**selection)})

    def as_json(self) -> dict[str, Any]:
        stored = asdict(self)
        for name in ("since", "until"):
            stored["selection"][name] = (day := stored["selection"][name]) and day.isoformat()
        return stored

    @cached_property
    def base_model(self) -> ModelVersion:
        return ModelVersion.objects.get(name=self.base)

    def qualifying(
        self, excluded: Collection[int] = (), also_read: Iterable[str] = ()
    ) -> Inclusion:
        """The patients to train and test on. Too few are refused."""
        inclusion = Inclusion.take(self.selection, self.features, excluded, also_read)
        if self.method == Method.ADAPT:
            inclusion.require_patients("Adapting", FEWEST_TO_ADAPT)
        inclusion.require_enough_to_train()
        return inclusion

    @property
    def parameters(self) -> dict[str, Any]:
        """The settings that this method uses."""
        if self.method == Method.ADAPT:
            return {"adapted_from": self.base}
        parameters: dict[str, Any] = {
            "C": self.C or USUAL_C.get(self.method, PAPERS_C),
            "costs": self.costs,
        }
        if self.method in (Method.OSVM, Method.AUTOMATIC, Method.FOUR_GRADE):
            parameters |= {"h": self.h, "s": self.s}
        if self.method in (Method.OSVM, Method.AUTOMATIC):
            parameters["refine_thresholds"] = self.refine_thresholds
        return parameters

    def _faults(self) -> Iterator[tuple[str, str]]:
        if self.method not in Method.values:
            yield "method", f"The method must be one of: {', '.join(Method.values)}."
        if self.method == Method.ADAPT and not self.base:
            yield "base", "Name the model to adapt."
        if unknown := [name for name in self.features if name not in MEASURES]:
            known = ", ".join(MEASURES)
            yield "features", f"There is no measure called {unknown[0]!r}. Choose from: {known}."
        elif not self.features or len({*self.features}) < len(self.features):
            yield "features", "Choose at least one measure, and each only once."
        between = f"between {SMALLEST_SETTING} and {LARGEST_SETTING:,}"
        for name, value in (("C", self.C), ("h", self.h)):
            if value is not None and not _is_setting(value):
                yield name, f"{name} must be {between}."
        if self.s not in (None, *range(1, len(GRADES))):
            yield "s", "s must be 1, 2 or 3."
        if isinstance(self.costs, Mapping):
            if {*self.costs} != {*GRADES} or not all(map(_is_setting, self.costs.values())):
                yield "costs", f"Give all four grades a cost {between}, or leave all four empty."
        elif self.costs not in Costs.values:
            yield "costs", f"The costs must be one of: {', '.join(Costs.values)}."


def _is_setting(value: object) -> bool:
    return isinstance(value, int | float) and SMALLEST_SETTING <= value <= LARGEST_SETTING
