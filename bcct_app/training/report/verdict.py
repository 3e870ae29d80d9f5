"""Whether a model deserves to grade patients, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading.evidence import either, wrong_signs
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models import Source
from bcct_app.training.report import wording
from bcct_app.training.shapes import ActiveFigures, Agreement, RunFigures

FEW_PATIENTS = 50
RARELY = 0.05  # A recall below this is as good as never.
# Where C × h² × patients is beyond this, rounding can move a threshold by a thousandth or more.
MOST_FOR_PRECISION = 1e12


@dataclass(frozen=True)
class Verdict:
    model: ModelVersion
    figures: RunFigures
    is_training: bool
    gives_remedies: bool = True  # Only a data manager can act on them.

    @property
    def headline(self) -> str:
        if self.is_training and self.model.flaw:
            return f"This model cannot grade patients. {self.model.flaw}"
        always = f"always saying {self._commonest.label}"
        if self._beats_commonest:
            headline, joint = f"This model is more accurate than {always}", "but"
        elif (self.figures["commonest"]["gain"]["high"] or 0) < 0:
            headline, joint = f"This model is less accurate than {always}", "and"
        else:
            headline, joint = f"This model is not clearly more accurate than {always}", "and"
        if never := self._never_predicted:
            headline += f", {joint} it never says {either(never)}"
        elif blind := missed(self.figures["model"]):
            headline += f", {joint} it almost never recognises {either(blind)}"
        active = self.figures["active"]
        if active and (active["gain"]["high"] or 0) < 0:
            return f"{headline}. It is less accurate than the model in use."
        return f"{headline}."

    @property
    def explanation(self) -> str:
        ours, commonest = self.figures["model"], self.figures["commonest"]
        accuracy, unseen = ours["accuracy"], ", each unseen," if self.is_training else ""
        return (
            f"Tested on {wording.patients(self.figures['patients'])}{unseen or ','} it gave the "
            f"reference grade to {accuracy['value']:.0%}. The true figure is probably between "
            f"{accuracy['low']:.0%} and {accuracy['high']:.0%}. Always saying "
            f"{self._commonest.label} would be right for {commonest['accuracy']['value']:.0%}. "
            "It told Excellent or Good from Fair or Poor in "
            f"{ours['two_way_accuracy']['value']:.0%}."
        )

    @property
    def against_active(self) -> str:
        active = self.figures["active"]
        if active is None:
            return "No model in use at the time could grade these patients."
        if active["models"] == [self.model.name]:
            return "It is the model that was grading these patients."
        gain, ours = active["gain"], active["this_model"] or self.figures["model"]
        if gain["low"] is not None and gain["low"] > 0:
            finding = "This model is clearly more accurate."
        elif gain["high"] is not None and gain["high"] < 0:
            finding = "This model is clearly less accurate."
        else:
            finding = "These patients cannot show that either is more accurate."
        if lost := [grade for grade in missed(ours) if grade not in missed(active)]:
            finding += f" Unlike the model in use, this one misses {either(lost)}."
        return (
            f"On the {wording.patients(active['patients'])} that both can grade, the model in use "
            f"at the time ({', '.join(active['models'])}) was right for "
            f"{active['accuracy']['value']:.0%} and this model for "
            f"{ours['accuracy']['value']:.0%}. {finding}"
        )

    @property
    def against_base(self) -> str:
        """Empty unless the model was adapted."""
        if not (base := self.figures.get("base")):
            return ""
        ours = self.figures["model"]
        kappas = [each["weighted_kappa"]["value"] for each in (base, ours)]
        before, after = (wording.formatted(kappa, "z.2f") for kappa in kappas)
        return (
            f"Adapting took the weighted kappa of {base['models'][0]} from {before} to {after}, "
            f"and the share exactly right from {base['accuracy']['value']:.0%} to "
            f"{ours['accuracy']['value']:.0%}."
        )

    @property
    def warnings(self) -> list[str]:
        return [*self._about_grades(), *self._about_rule(), *self._about_optimism()]

    @property
    def _commonest(self) -> Grade:
        return Grade(self.figures["commonest"]["grade"])

    @property
    def _beats_commonest(self) -> bool:
        return (self.figures["commonest"]["gain"]["low"] or 0) > 0

    @property
    def _never_predicted(self) -> list[Grade]:
        confusion = self.figures["model"]["confusion"]
        unsaid = [grade for grade in GRADES if not any(row[grade.rank] for row in confusion)]
        # It is no fault to withhold a grade that no one deserved, if the model is able to give it.
        if not self.is_training or self.model.adapted_from:
            return [grade for grade in unsaid if any(confusion[grade.rank])]
        by_model = self.model.summary.get("never_given", ())  # As well as by its folds.
        return [grade for grade in GRADES if grade in unsaid or grade in by_model]

    @property
    def _loses_precision(self) -> bool:
        parameters = self.model.definition["parameters"]
        if "h" not in parameters:
            return False
        costs = parameters["costs"]
        dearest = max(costs.values()) if isinstance(costs, dict) else 1
        size = dearest * parameters["C"] * parameters["h"] ** 2 * self.figures["patients"]
        return size > MOST_FOR_PRECISION

    @property
    def _remedy(self) -> str:
        parameters = self.model.definition["parameters"]
        is_four_grade = self.model.adapted_from or "thresholds" in parameters
        if not self.is_training or not self.gives_remedies or is_four_grade:
            return ""
        return " To change that, train a four-grade oSVM. Expect it to be exactly right less often."

    def _about_grades(self) -> Iterator[str]:
        ours = self.figures["model"]
        for grade, row in zip(GRADES, ours["confusion"], strict=True):
            had = f"{wording.whole_patients(sum(row))} of these patients had"
            if not any(row):
                yield f"No patient here is {grade.label}, so nothing is known about that grade."
            elif grade in self._never_predicted:
                yield f"It never says {grade.label}, though {had} that result.{self._remedy}"
            elif grade in missed(ours):
                found = f"{ours['recall'][grade]['value']:.0%}"
                yield f"{had} the grade {grade.label}, and it recognised {found}.{self._remedy}"
        if not self._beats_commonest:
            yield (
                "These patients do not show that it is exactly right more often than always giving "
                "the commonest grade. Its weighted kappa, which gives credit for a near miss and "
                "scores that guess as 0, is "
                f"{wording.decimal(ours['weighted_kappa'])}."
            )
        if self.figures["patients"] < FEW_PATIENTS:
            yield f"With fewer than {FEW_PATIENTS} patients, every figure here is rough."

    def _about_rule(self) -> Iterator[str]:
        if not self.figures.get("converged", True):
            yield "The solver did not reach the best fit, so the rule may be wrong. Try a lower C."
        if self.is_training and self._loses_precision:
            yield "C and h are so large that rounding may have moved the thresholds. Try a lower h."
        if not self.model.has_rule:
            return
        if not self.model.rule.is_ordered:
            yield "Its thresholds cross, so they make no scale. Try oSVM with s and h as they were."
        for warning in wrong_signs(self.model):
            if self.is_training and len(self.model.features) > 1:
                yield f"{warning} This is common when measures overlap. Try fewer of them."
            else:
                yield warning

    def _about_optimism(self) -> Iterator[str]:
        same = self.figures["same_raters"]
        if certain := same.get(Source.PANEL, 0) + same.get(Source.CLINICIAN, 0):
            yield (
                f"For {wording.patients(certain)}, the same raters gave the scar or colour "
                "score and the reference grade. The figures are optimistic for other raters."
            )
        if possible := same.get(Source.IMPORT):
            yield (
                f"For {wording.patients(possible)}, scores for scar or colour were imported with "
                "the reference grade. If the same raters gave both, the figures are optimistic."
            )
        if not self.is_training:
            yield from _flattery("This model", self.figures)
        active = self.figures["active"]
        base = self.figures.get("base")
        if active and active["models"] not in ([self.model.name], base and base["models"]):
            yield from _flattery("The model in use", active)
        if base:
            yield from _flattery("The model that this one adapts", base)


def _flattery(who: str, figures: RunFigures | ActiveFigures) -> Iterator[str]:
    if seen := figures["trained_on"]:
        yield f"{who} was trained on {seen:,} of these patients, which flatters its figures."
    if figures["seems_trained_on"]:
        yield (
            f"{who} seems to have been trained on these very patients, since it had the same "
            "number in each grade. That flatters its figures."
        )


def missed(agreement: Agreement) -> list[Grade]:
    """The grades that some patients had, and that were as good as never recognised."""
    recalls = {grade: agreement["recall"][grade]["value"] for grade in GRADES}
    return [grade for grade, recall in recalls.items() if recall is not None and recall < RARELY]
