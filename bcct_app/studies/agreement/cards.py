"""Disagreements with their pictures, for a list."""

from collections.abc import Iterable
from typing import NamedTuple

from bcct_app.audit.trail import Actor
from bcct_app.photographs.overlay import Layer
from bcct_app.studies.agreement.disagreements import Disagreement
from bcct_app.studies.agreement.overlay import Overlay
from bcct_app.studies.agreement.readings import Result
from bcct_app.studies.models import Reading


class Card(NamedTuple):
    disagreement: Disagreement
    overlay: Overlay
    legend: list[tuple[Result, Layer | None]]


def of(actor: Actor, disagreements: Iterable[Disagreement]) -> list[Card]:
    cards = []
    for each in disagreements:
        first = Reading.objects.visible_to(actor).filter(
            case__public_id=each.case.public_id, is_repeat=False
        )
        stored = list(first.select_related("case__photograph"))
        if not stored:
            continue  # She has just been erased.
        markings = {reading.observer_id: reading.landmarks for reading in stored}
        drawn = [markings.get(result.observer.pk) for result in each.results]
        overlay = Overlay.of(stored[0].case.photograph, drawn)
        cards.append(Card(each, overlay, list(zip(each.results, overlay.layers, strict=True))))
    return cards
