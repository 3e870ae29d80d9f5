"""A panel's files, to download."""

from dataclasses import dataclass
from typing import IO

from bcct_app.downloads.recipes import Progress, Recipe, more_than
from bcct_app.panels import blindness, exporting
from bcct_app.panels.models import Panel, Rating

MOST_AT_ONCE = 3000  # Ratings.


@dataclass(frozen=True)
class PanelFile(Recipe):
    title = "A panel's results"

    panel: int
    which: str  # One of `exporting.FILES`.

    @property
    def name(self) -> str:
        return f"panel-{self.which}"

    def is_long(self) -> bool:
        return more_than(MOST_AT_ONCE, Rating.objects.revealed().filter(case__panel=self.panel))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        panel = Panel.objects.get(pk=self.panel)
        file.write(exporting.export(actor=self.user, panel=panel, name=self.which))

    def is_withheld(self) -> bool:
        """A round may have opened since it was asked for."""
        panel = Panel.objects.filter(pk=self.panel).first()
        return panel is None or blindness.is_blinded(self.user, panel)

    def release(self) -> bool:
        if self.which not in exporting.NAMING_PATIENTS:
            return True
        return blindness.unblind(self.user, Panel.objects.get(pk=self.panel))
