"""Photographic change in the breast's appearance, the endpoint of the UK radiotherapy trials.

It compares a woman with her own baseline. It is no Harris grade, and cannot be turned into one.
"""

from enum import StrEnum


class Change(StrEnum):
    """Least first."""

    NONE = "none"
    MILD = "mild"
    MARKED = "marked"

    @property
    def rank(self) -> int:
        return CHANGES.index(self)

    @property
    def label(self) -> str:
        return "No change" if self is Change.NONE else f"{self.value.capitalize()} change"

    @property
    def definition(self) -> str:
        return _DEFINITIONS[self]


CHANGES = tuple(Change)

_DEFINITIONS = {
    Change.NONE: "The treated breast has the size and shape that it had at baseline.",
    Change.MILD: "It has shrunk, swollen or changed shape slightly.",
    Change.MARKED: "It has shrunk, swollen or changed shape a great deal.",
}
