"""Whether to keep the models in use or to switch, in one sentence."""

from dataclasses import dataclass

from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import listed
from bcct_app.grading.evidence import either
from bcct_app.grading.grader import Grader
from bcct_app.training.report import wording
from bcct_app.training.shapes import AdviceJson, Challenge

# Each follows the model's name.
OBJECTIONS = {
    "cannot_grade": "cannot grade patients",
    "wrong_sign": "has a weight with the wrong sign",
    "misses_a_grade": "would seldom or never find {grades}",
    "adapting_fails": "is no better than the model that it adapts",
    "flattered": "was fitted to these very patients, which flatters it",
    "less_accurate": "is exactly right clearly less often",
}


@dataclass(frozen=True)
class Advice:
    challenge: Challenge
    subject: str = "this model"  # What the sentence calls the challenger.

    @property
    def is_outdated(self) -> bool:
        return self.challenge["in_use"] != [model.name for model in Grader.active().models]

    @property
    def is_to_switch(self) -> bool:
        return is_clear(self.challenge)

    @property
    def sentence(self) -> str:
        if not self.challenge["rivals"]:
            return self._without_a_rival
        if self.is_to_switch:
            return (
                f"Switch to {self.subject}: on {self._patients} it agrees with your reference "
                f"grades clearly better than {self._in_use} ({self._kappas}){self._allowing}."
            )
        return f"Keep {self._in_use}: {self.subject} {self._shortcoming}."

    def as_json(self) -> AdviceJson:
        return {"switch": self.is_to_switch, "reason": self.sentence}

    @property
    def _without_a_rival(self) -> str:
        gap = "No model in use can grade most of these patients"
        if self.is_to_switch:
            return (
                f"Activate {self.subject}. {gap}, and it agrees with their reference grades "
                f"clearly better than guessing ({self._kappas}){self._allowing}."
            )
        return (
            f"Activate nothing yet. {gap}, but {self.subject} "
            f"{objection(self.challenge) or 'is not clearly better than guessing'}."
        )

    @property
    def _shortcoming(self) -> str:
        lead, tried = self.challenge["lead"], self.challenge["tried"]
        if fault := objection(self.challenge):
            return fault
        if round(lead["value"] or 0, 2) <= 0:
            return f"is no better on {self._patients} ({self._kappas})"
        among = f" among {tried} tried" if tried > 1 else ""
        return f"is ahead on {self._patients} ({self._kappas}), but that could be luck{among}"

    @property
    def _in_use(self) -> str:
        rivals = self.challenge["rivals"]
        return rivals[0] if len(rivals) == 1 else f"the models in use, {listed(rivals)}"

    @property
    def _patients(self) -> str:
        return wording.patients(self.challenge["patients"])

    @property
    def _kappas(self) -> str:
        ours, theirs = (
            wording.formatted(self.challenge[whose], "z.2f") for whose in ("ours", "theirs")
        )
        if self.challenge["rivals_are_flattered"]:
            theirs += ", which is flattered by training on these patients"
        return f"weighted kappa {ours} against {theirs}"

    @property
    def _allowing(self) -> str:
        tried = self.challenge["tried"]
        return f", even allowing for the {tried} tried" if tried > 1 else ""


def is_clear(challenge: Challenge) -> bool:
    return not challenge["objection"] and (challenge["lead"]["low"] or 0) > 0


def objection(challenge: Challenge) -> str:
    lost = either(map(Grade, challenge["lost_grades"])) if challenge["lost_grades"] else ""
    return OBJECTIONS.get(challenge["objection"], "").format(grades=lost)
