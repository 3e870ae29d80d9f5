"""Proposed points and outlines against those that synthetic torsos were drawn over.

The outlines are real, and of patients that the prior was not fitted to.
"""

import io
import math
import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import ANCHORS, CONTOURS, SIDES, Marking
from bcct_app.imaging.colour import measure_colours
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.proposing import Proposal, propose
from bcct_app.photographs import pictures
from benchmarks._memory import in_a_new_process
from benchmarks._report import median_times, print_table, verdict
from benchmarks._tones import count, print_by_tone, row
from benchmarks._torsos import Conditions, View, draw, hard_conditions, held_out_markings

# The method's constants were chosen on lower seeds.
FIRST_SEED = 200_000
PICTURES = 400
TO_REFUSE = 50  # Of each kind.
CLOSE_CM = 0.5
GROSS_CM = 1
PHONE_12 = (4032, 3024)
TIMED = 5


class Outcome(NamedTuple):
    """Errors are in cm, and infinite for what was not found."""

    lbc_error: float
    nipple_error: float
    doubted: bool

    @property
    def close(self) -> bool:
        return max(self.lbc_error, self.nipple_error) <= CLOSE_CM

    @property
    def silently_wrong(self) -> bool:
        return GROSS_CM < self.lbc_error < math.inf and not self.doubted


@dataclass(frozen=True)
class Trial:
    conditions: Conditions
    clicked: Outcome  # From the notch, the nipples and the scale.
    unaided: Outcome


@dataclass(frozen=True)
class Refusal:
    conditions: Conditions
    guessed: bool


class Target(NamedTuple):
    name: str
    measured: str
    wanted: str
    met: bool


def run() -> bool:
    markings = held_out_markings()
    trials = [
        _trial(markings[n % len(markings)], hard_conditions(FIRST_SEED + n))
        for n in range(PICTURES)
    ]
    _print_trials(trials)
    _print_refusals(markings)
    targets = _accuracy(trials) + _cost(markings)
    rows = [(*target[:3], verdict(target.met)) for target in targets]
    print_table("Targets, on synthetic torsos", ["", "Measured", "Wanted", ""], rows)
    return all(target.met for target in targets)


def _trial(drawn_over: Marking, conditions: Conditions) -> Trial:
    picture = draw(drawn_over, conditions)
    pixels, truth = Pixels.read(io.BytesIO(picture.jpeg)), picture.marking
    clicks = {name: truth[name] for name in (*ANCHORS, "scale_mark", "scale_cm")}
    clicked, unaided = propose(pixels, clicks), propose(pixels, {"scale_cm": truth["scale_cm"]})
    return Trial(conditions, _outcome(clicked, truth), _outcome(unaided, truth))


def _outcome(proposal: Proposal, truth: Marking) -> Outcome:
    found, cm = proposal.landmarks, landmarks.cm_per_pixel(truth)
    assert cm
    nipples = [f"{side}_nipple" for side in SIDES]
    gaps = [math.dist(found[name], truth[name]) if name in found else math.inf for name in nipples]
    return Outcome(abs(_lbc(found) - _lbc(truth)), cm * max(gaps), bool(proposal.doubts))


def _lbc(points: Marking) -> float:
    with suppress(landmarks.BadMarking, KeyError):
        return landmarks.measures(landmarks.clean_marking(points))["lbc"]
    return math.inf


def _print_trials(trials: list[Trial]) -> None:
    inked = [trial for trial in trials if trial.conditions.ink]
    bare = [trial for trial in trials if not trial.conditions.ink]
    rows = [
        count("From notch and nipples: LBC within 0.5 cm", trials, lambda t: t.clicked.close),
        row("... median error, cm", trials, lambda group: f"{_median_error(group):.2f}"),
        count("... doubted", trials, lambda t: t.clicked.doubted),
        count("... over 1 cm off with no doubt", trials, lambda t: t.clicked.silently_wrong),
        count("No click, ink: nipples and LBC within 0.5 cm", inked, lambda t: t.unaided.close),
        count("... doubted", inked, lambda t: t.unaided.doubted),
        count("... over 1 cm off with no doubt", inked, lambda t: t.unaided.silently_wrong),
        count("No click, no ink: nipples within 0.5 cm", bare, _has_close_nipples),
        count("... over 1 cm off with no doubt", bare, lambda t: t.unaided.silently_wrong),
    ]
    print_by_tone("Proposals", rows)


def _median_error(trials: Sequence[Trial]) -> float:
    return statistics.median(trial.clicked.lbc_error for trial in trials)


def _has_close_nipples(trial: Trial) -> bool:
    return trial.unaided.nipple_error <= CLOSE_CM


def _print_refusals(markings: list[Marking]) -> None:
    rows = []
    for view, name in ((View.SIDE, "Side view"), (View.WALL, "Wall"), (View.HALF, "Half a torso")):
        refusals = [
            _refusal(marking, replace(hard_conditions(FIRST_SEED + n), view=view))
            for n, marking in enumerate(markings[:TO_REFUSE])
        ]
        rows.append(count(name, refusals, lambda refusal: not refusal.guessed))
    print_by_tone("Could not find", rows)


def _refusal(drawn_over: Marking, conditions: Conditions) -> Refusal:
    proposal = propose(Pixels.read(io.BytesIO(draw(drawn_over, conditions).jpeg)))
    return Refusal(conditions, guessed=bool(proposal.landmarks.keys() & {*ANCHORS, *CONTOURS}))


def _accuracy(trials: list[Trial]) -> list[Target]:
    clicked = statistics.mean(trial.clicked.close for trial in trials)
    median = _median_error(trials)
    unaided = statistics.mean(trial.unaided.close for trial in trials if trial.conditions.ink)
    silent = statistics.mean(t.clicked.silently_wrong or t.unaided.silently_wrong for t in trials)
    return [
        Target(
            "LBC from notch and nipples within 0.5 cm", f"{clicked:.1%}", "95%", clicked >= 0.95
        ),
        Target("... median error", f"{median:.2f} cm", "under 0.15", median < 0.15),
        Target("No click, with ink, within 0.5 cm", f"{unaided:.1%}", "90%", unaided >= 0.9),
        Target(
            "Over 1 cm off with no doubt, either way", f"{silent:.1%}", "under 2%", silent < 0.02
        ),
    ]


def _cost(markings: list[Marking]) -> list[Target]:
    """The slowest of a few 12-megapixel pictures, from the stored file to points and colours."""
    ratios, peaks = [], []
    for n, marking in enumerate(markings[:TIMED]):
        picture = draw(marking, replace(hard_conditions(FIRST_SEED + n), size=PHONE_12))
        store = partial(_store, picture.jpeg)
        analyse = partial(_analyse, store(), picture.marking)
        storing, analysing = median_times([store, analyse], repeats=5)
        ratios.append(analysing / storing)
        peaks.append(in_a_new_process(analyse).peak_megabytes)
    ratio, peak = max(ratios), max(peaks)
    return [
        Target("12 MP: time against storing it", f"{ratio:.1f} times", "5", ratio <= 5),
        Target("12 MP: peak of the process", f"{peak} MB", "under 500", peak < 500),
    ]


def _store(jpeg: bytes) -> bytes:
    return pictures.prepare(io.BytesIO(jpeg)).content


def _analyse(stored: bytes, confirmed: Marking) -> None:
    pixels = Pixels.read(io.BytesIO(stored))
    propose(pixels)
    measure_colours(pixels, confirmed)
