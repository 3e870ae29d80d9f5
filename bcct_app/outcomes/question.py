"""Which patients, visits and grades a set of figures is about."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

from bcct_app.audit.trail import Actor
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.models import ModelVersion
from bcct_app.outcomes.dates import ANY_DATE, DateRange
from bcct_app.outcomes.subset import EVERYONE, Subset


@dataclass(frozen=True)
class Window:
    """Visits from `start` to `end` whole months after surgery, both included, with this label."""

    start: int | None = None
    end: int | None = None
    label: str = ""
    undated: bool = False  # Instead, the visits whose time since surgery is not known.
    days: DateRange = ANY_DATE  # With these, a figure is only about the patients seen then.

    @property
    def is_timed(self) -> bool:
        return self.start is not None or self.end is not None

    @property
    def is_open(self) -> bool:
        """Whether it leaves open which stage of her follow-up is meant."""
        return not self.is_timed and not self.label

    @cached_property
    def untimed(self) -> "Window":
        """The visits with its label that no dates place after surgery, and so may be in it."""
        return Window(label=self.label, undated=True)

    def holds(self, months: int | None, label: str, day: date | None) -> bool:
        if self.label and label != self.label:
            return False
        if months is None:
            return not self.is_timed and self.days.holds(day)
        if self.undated or (self.start is not None and months < self.start):
            return False
        return not self.ends_before(months) and self.days.holds(day)

    def ends_before(self, months: int | None) -> bool:
        return months is not None and self.end is not None and months > self.end

    @property
    def months(self) -> str:
        if self.end is None:
            return f"{self.start} months or more"
        return f"{self.start} to {self.end} months" if self.start else f"up to {self.end} months"

    def __str__(self) -> str:
        """As it follows "visits"."""
        parts = []
        if self.label:
            parts.append(f"labelled “{self.label}”")
        if self.is_timed:
            parts.append(f"{self.months} after surgery")
        if self.days:
            parts.append(f"made {self.days}")
        return " and ".join(parts) or "at any time"


PERIODS = {
    f"{window.start}m": window
    for window in (Window(0, 11), Window(12, 23), Window(24, 35), Window(36, 59), Window(60))
}


@dataclass(frozen=True)
class OutcomesQuestion:
    asked_by: Actor
    grades: Literal["reference", "predicted"]
    model: ModelVersion | None  # Needed for predicted grades, and for scores.
    selection: Selection  # Whose reference grades count, and whether early visits do.
    window: Window
    only: Subset = EVERYONE

    @property
    def predicted_by(self) -> ModelVersion | None:
        return self.model if self.grades == "predicted" else None
