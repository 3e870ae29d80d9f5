"""The choice of visits that a training run or a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.core.exceptions import ValidationError

from bcct_app.patients.models import Source


@dataclass(frozen=True)
class Selection:
    """Which visits count. An empty filter lets every visit through."""

    sources: Sequence[str] = (Source.PANEL.value, Source.IMPORT.value)
    surgeon: str = ""
    technique: str = ""
    arm: str = ""
    visit: str = ""
    since: date | None = None
    until: date | None = None
    include_early: bool = False
    study: str = ""  # Or `fields.NO_STUDY`.
    centre: str = ""

    def __post_init__(self) -> None:
        if not self.sources or not {*self.sources} <= {*Source.values}:
            choices = ", ".join(Source.values)
            raise ValidationError({"sources": f"Say whose reference grades count: {choices}."})
        if self.since and self.until and self.since > self.until:
            raise ValidationError({"until": "The last day is before the first. Check both dates."})
