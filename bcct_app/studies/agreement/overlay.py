"""Observers' markings over their photograph, in its own pixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bcct_app.clinical.landmarks import Marking
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose
from bcct_app.photographs.overlay import Layer

_POINT_SIZE = 0.009  # As a share of the picture's longer side.


@dataclass(frozen=True)
class Overlay:
    photograph: Photograph
    is_shown: bool
    layers: Sequence[Layer | None]  # None where there is no marking.

    @classmethod
    def of(cls, photograph: Photograph, markings: Iterable[Marking | None]) -> "Overlay":
        # Adjudication is part of the review, so it ends with her consent to that.
        is_shown = consent.viewable(Purpose.REVIEW).filter(pk=photograph.pk).exists()
        size = _POINT_SIZE * max(photograph.width, photograph.height)
        layers = [
            Layer(place, marking, size) if marking else None
            for place, marking in enumerate(markings)
        ]
        return cls(photograph, is_shown, layers)
