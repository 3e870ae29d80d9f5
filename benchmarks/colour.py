"""The colour and scar measures against what was painted on synthetic torsos.

The outlines are real and are given exactly. The scar's clicks are up to 3 mm off.
"""

import io
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bcct_app.clinical.landmarks import SIDES, Marking, clean_marking
from bcct_app.imaging.colour import measure_colours
from bcct_app.imaging.pixels import Pixels
from benchmarks._report import milliseconds, print_table, seconds, verdict
from benchmarks._tones import count, print_by_tone, row
from benchmarks._torsos import (
    Conditions,
    Scar,
    Shift,
    draw,
    hard_conditions,
    held_out_markings,
)
from benchmarks._torsos.conditions import Lab

# The method's constants were chosen on lower seeds.
FIRST_SEED = 100_000
SKIN = ("skin_l", "skin_a", "skin_b", "skin_de")
# A target is met if this share of the pictures reach it, as for the outlines.
WANTED_SHARE = 0.95
NO_DIFFERENCE = 2
MILD_SIDE_LIGHT = 0.3
CLICK_ERROR_CM = 0.3
# Quick to draw. The pictures with a scar keep their own sizes, since it needs the detail.
SMALL = (640, 480)
SCAR_COLOURS = {"darker": (-1, 0.2, 0), "redder": (-0.5, 1, -0.1), "paler": (1, -0.2, -0.4)}


@dataclass(frozen=True)
class Trial:
    conditions: Conditions
    painted: dict[str, float]
    measured: dict[str, float]
    seconds: float

    @property
    def withheld(self) -> bool:
        return "skin_de" not in self.measured

    def recovers(self, *names: str) -> bool:
        """Within 20% or 1 unit. A measure that was withheld is a miss."""
        for name in names:
            error = abs(self.measured.get(name, math.inf) - self.painted[name])
            if error > max(1, 0.2 * self.painted[name]):
                return False
        return True

    def shows_no_difference(self) -> bool:
        return self.measured.get("skin_de", math.inf) < NO_DIFFERENCE


def run() -> bool:
    markings = held_out_markings()

    def trials(start: int, many: int, *, shift: bool, even: bool) -> list[Trial]:
        seeds = range(FIRST_SEED + start, FIRST_SEED + start + many)
        return [_trial(markings[n % len(markings)], _conditions(n, shift, even)) for n in seeds]

    shifted = trials(0, 200, shift=True, even=True)
    side_lit = trials(200, 200, shift=False, even=False)
    plain = trials(400, 75, shift=False, even=True)
    both = trials(475, 100, shift=True, even=False)
    mild = [trial for trial in side_lit + both if _is_mild(trial.conditions)]

    def recovered(trial: Trial) -> bool:
        return trial.recovers("skin_de")

    def not_misled(trial: Trial) -> bool:
        return trial.withheld or trial.shows_no_difference()

    rows = [
        count("Shift, even light: skin_de within 20% or 1", shifted, recovered),
        count("... and so are L*, a* and b*", shifted, lambda trial: trial.recovers(*SKIN)),
        count("... withheld", shifted, _withheld),
        count("No shift, side light: under 2, or withheld", side_lit, not_misled),
        count("... withheld", side_lit, _withheld),
        count("No shift, even light: under 2", plain, Trial.shows_no_difference),
        count("... withheld", plain, _withheld),
        count("Shift, side light: right, or withheld", both, lambda t: t.withheld or recovered(t)),
        count("... withheld", both, _withheld),
        count("Mild side light, shift or none: withheld", mild, _withheld),
    ]
    print_by_tone("Skin colour", rows)
    _print_scars(shifted)

    shares = {
        "A shift in even light is recovered": statistics.mean(map(recovered, shifted)),
        "Side light does not pass for a shift": statistics.mean(map(not_misled, side_lit)),
    }
    targets = [
        (name, f"{share:.1%}", f"{WANTED_SHARE:.0%}", verdict(share >= WANTED_SHARE))
        for name, share in shares.items()
    ]
    print_table("Targets, on synthetic torsos", ["", "Share", "Wanted", ""], targets)
    typical = statistics.median(trial.seconds for trial in shifted)
    print(f"\nSkin and scar together take a median of {milliseconds(typical)}.")
    return min(shares.values()) >= WANTED_SHARE


def _conditions(seed: int, shift: bool, even: bool) -> Conditions:
    random = np.random.default_rng([seed, 2])
    conditions = hard_conditions(seed)
    side = str(random.choice(list(SIDES)))
    if even:
        conditions = replace(conditions, side_light=0, falloff=0, shadow=0)
    if shift:
        change = _scaled(random.normal(size=3), random.uniform(2, 15))
        conditions = replace(conditions, shift=Shift(change, side, random.uniform(0, 2.5)))
    if not (shift and even):
        return replace(conditions, size=SMALL)
    # One line in four is traced on plain skin. Real scars differ by about 4 to 30.
    size = 0 if random.random() < 0.25 else random.uniform(4, 25)
    colour = SCAR_COLOURS[str(random.choice(list(SCAR_COLOURS)))]
    return replace(conditions, scar=Scar(_scaled(colour, size), side, random.uniform(0.1, 0.6)))


def _scaled(direction: Sequence[float] | np.ndarray, size: float) -> Lab:
    lightness, a, b = np.multiply(direction, size / np.linalg.norm(direction)).tolist()
    return lightness, a, b


def _is_mild(conditions: Conditions) -> bool:
    return abs(conditions.side_light) < MILD_SIDE_LIGHT and not conditions.shadow


def _trial(drawn_over: Marking, conditions: Conditions) -> Trial:
    picture = draw(drawn_over, conditions)
    marking = dict(picture.marking)
    if conditions.scar:
        random = np.random.default_rng([conditions.seed, 3])
        per_cm = (marking["scale_mark"][1] - marking["notch"][1]) / marking["scale_cm"]
        line = np.array(marking["scar_line"])
        slips = random.uniform(-1, 1, line.shape) * CLICK_ERROR_CM / math.sqrt(2)
        marking["scar_line"] = (line + per_cm * slips).tolist()
    measure = partial(
        measure_colours, Pixels.read(io.BytesIO(picture.jpeg)), clean_marking(marking)
    )
    measured: dict[str, float] = {}
    taken = seconds(lambda: measured.update(measure().measures))
    return Trial(conditions, picture.colours, measured, taken)


def _print_scars(trials: list[Trial]) -> None:
    rows = []
    for low, high in ((1, 2), (2, 4), (4, 6)):
        scarred = [trial for trial in trials if low <= _scar_width_mm(trial) < high]
        name = f"Scar {low} to {high} mm wide: within 20% or 1"
        rows.append(count(name, scarred, lambda trial: trial.recovers("scar_de")))
        rows.append(row("... median share of its ΔE found", scarred, _median_share_found))
    unscarred = [trial for trial in trials if not _scar_width_mm(trial)]
    rows.append(count("A line on plain skin: under 2", unscarred, _shows_no_scar))
    rows.append(count("Any line: withheld", trials, lambda trial: "scar_de" not in trial.measured))
    print_by_tone("scar_de", rows)


def _scar_width_mm(trial: Trial) -> float:
    scar = trial.conditions.scar
    return 10 * scar.width_cm if scar and any(scar.lab) else 0


def _shows_no_scar(trial: Trial) -> bool:
    return trial.measured.get("scar_de", math.inf) < NO_DIFFERENCE


def _withheld(trial: Trial) -> bool:
    return trial.withheld


def _median_share_found(trials: Sequence[Trial]) -> str:
    shares = [trial.measured.get("scar_de", 0) / trial.painted["scar_de"] for trial in trials]
    return f"{np.median(shares):.0%}"
