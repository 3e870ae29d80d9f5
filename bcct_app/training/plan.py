"""What to train, and on whom. A plan names no patient, and cannot be built invalid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db.models import TextChoices

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.selection import Selection

# Beyond these the solvers lose the precision that ties are decided at.
SMALLEST_SETTING, LARGEST_SETTING = 0.001, 10_000


class Method(TextChoices):
    OSVM = "osvm", "oSVM"
    AUTOMATIC = "automatic", "Automatic"
    CSVME = "csvme", "CSVME"
    FIXED_MARGIN = "fixed-margin", "Fixed margin"
    HERBRICH = "herbrich", "Herbrich"
    MULTICLASS = "multiclass", "Multiclass"
    PAIRWISE = "pairwise", "Pairwise"


class Costs(TextChoices):
    """How much a mistake on each grade counts in training."""

    EQUAL = "equal", "Every patient counts the same"
    HALFWAY = "halfway", "Rare grades count somewhat more"
    BALANCED = "balanced", "Every grade counts the same"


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

    def __post_init__(self) -> None:
        if faults := dict(self._faults()):
            raise ValidationError(faults)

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

    @property
    def parameters(self) -> dict[str, Any]:
        """The settings that this method uses."""
        usual_c = 1 if self.method == Method.CSVME else 10
        parameters: dict[str, Any] = {"C": self.C or usual_c, "costs": self.costs}
        if self.method in (Method.OSVM, Method.AUTOMATIC):
            parameters |= {"h": self.h, "s": self.s, "refine_thresholds": self.refine_thresholds}
        return parameters

    def _faults(self) -> Iterator[tuple[str, str]]:
        if self.method not in Method.values:
            yield "method", f"The method must be one of: {', '.join(Method.values)}."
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
