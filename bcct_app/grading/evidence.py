"""What a model's own summary says about how far to trust it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from django.utils.formats import date_format
from django.utils.timezone import localtime

from bcct_app.clinical.cautions import Caution, Doubt
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, Family, labels, listed
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.grading.two_cohort import PORTO_MODELS_RETESTED

# A model that recognises fewer of a grade's patients than this is said to miss most of them.
POOR_RECALL = 0.5

# The paper's Table 2: a leave-one-out error of 0.14 on LBC, scar and colour.
_PAPERS_RECORD = (
    "Its authors report that their method agreed with their panel for 86% of 60 patients. That "
    "panel also gave the scar and colour scores, so expect less. Their data are not public."
)
_WHOSE_GRADES: dict[str, str] = {
    Origin.BUILT_IN: "an expert panel in Porto",
    Origin.TRAINED: "this unit's reference grades",
    Origin.IMPORTED: "another unit's reference grades, by its file's own account,",
}


def track_record(model: ModelVersion) -> str:
    """How far it agreed with the reference grades of patients that it had not seen."""
    summary = model.summary
    if model.origin == Origin.PUBLISHED:
        return _PAPERS_RECORD
    if "accuracy" not in summary:
        return ""
    made = "Adapted to" if model.adapted_from else "Trained on"
    whose, accuracy = _whose_grades(model), summary["accuracy"]
    return (
        f"{made} {summary['patients']:,} patients, this model agreed with {whose} for "
        f"{accuracy['value']:.0%} of those it had not seen (95% interval {accuracy['low']:.0%} to "
        f"{accuracy['high']:.0%}). Always giving the commonest grade would have agreed for "
        f"{summary['commonest_share']:.0%}. It told Excellent or Good from Fair or Poor in "
        f"{summary['two_way_accuracy']['value']:.0%}.{_retest(model)} {_weak_grades(model)}"
    ).strip()


def local_record(model: ModelVersion) -> str:
    """What is known of its agreement with the unit's reference grades, beyond its training."""
    record = model.record_here
    if record is None:
        if model.origin == Origin.TRAINED:
            return ""
        return "Its agreement with this unit's own reference grades is not known."
    noun = "patient" if record.patients == 1 else "patients"
    if record.is_synthetic:
        noun = f"synthetic {noun}"
    return (
        f"{record.get_basis_display()} on {date_format(localtime(record.measured_at))}, it agreed "
        f"with the reference grade on {record.accuracy:.0%} of {record.patients:,} {noun}."
    )


def main_figure(model: ModelVersion) -> str:
    """For a list of models. The caveat has any figure from this unit."""
    summary = model.summary
    if model.origin == Origin.PUBLISHED:
        return "Its authors report 86% right, on 60 patients."
    if "accuracy" not in summary:
        return ""
    where = "here" if model.origin == Origin.TRAINED else "elsewhere"
    who = "synthetic patients" if model.is_synthetic else f"unseen patients {where}"
    figure = f"Right for {summary['accuracy']['value']:.0%} of {summary['patients']:,} {who}"
    if (kappa := summary["weighted_kappa"]["value"]) is None:
        return f"{figure}."
    return f"{figure}, with a weighted kappa of {kappa:z.2f}.{_retest(model)}"


def standing_cautions(model: ModelVersion) -> Iterator[Caution]:
    """What must be said with every grade that this model gives."""
    if model.is_synthetic:
        yield Caution(
            Doubt.SYNTHETIC_MODEL,
            "This model was trained on synthetic data. Never use its grade for a real patient.",
            "Trained on synthetic data: never use for a real patient.",
        )
    elif model.origin in (Origin.BUILT_IN, Origin.IMPORTED):
        yield Caution(Doubt.UNPROVEN_MODEL, _from_elsewhere(model), _how_proven(model))
    yield from _missing_grades(model)


def standing_warnings(model: ModelVersion) -> list[str]:
    return [caution.text for caution in standing_cautions(model)]


def assumed_coding(model: ModelVersion) -> Iterator[Caution]:
    """The published rule's caveat. Any other model's is among its standing cautions."""
    if model.origin == Origin.PUBLISHED:
        yield Caution(Doubt.UNPROVEN_MODEL, f"{model.title}: {model.caveat}.", _how_proven(model))


def faults(model: ModelVersion) -> Iterator[str]:
    """What a data manager must know before letting this rule grade patients."""
    yield from standing_warnings(model)
    yield from wrong_signs(model)


def wrong_signs(model: ModelVersion) -> Iterator[str]:
    if negative := [name for name, weight in model.rule.weights.items() if weight < -1e-6]:
        yield (
            f"The weight has the wrong sign for {labels(negative)}: a greater difference between "
            "the breasts gives a better grade."
        )


def either(grades: Iterable[Grade]) -> str:
    return listed((grade.label for grade in grades), "or")


def out_of_range(model: ModelVersion, inputs: Mapping[str, float]) -> Iterator[Caution]:
    for name, (low, high) in _ranges(model).items():
        if not low <= inputs[name] <= high:
            measure = MEASURES[name]
            value = measure.rounded(inputs[name], keeping=partial(is_in_range, model, name))
            outside = (
                f"is outside what this model was trained on ({low:g} to "
                f"{measure.unrounded(high)}), so its grade is a guess."
            )
            yield Caution(
                Doubt.OUT_OF_RANGE,
                f"{measure.label} of {measure.with_unit(value)} {outside}",
                f"A guess: {measure.label} is outside this model's experience.",
                f"{measure.label} of {measure.unrounded(inputs[name])} {outside}",
            )


def is_in_range(model: ModelVersion, name: str, value: float) -> bool:
    """Whether it was trained on such values, as far as it says."""
    low, high = _ranges(model).get(name, (value, value))
    return low <= value <= high


def _ranges(model: ModelVersion) -> dict[str, list[float]]:
    return dict(zip(model.features, model.summary.get("ranges", ()), strict=False))


def _how_proven(model: ModelVersion) -> str:
    record = model.record_here
    if record and record.is_evidence:
        return f"This model was {record}."
    return "This model is not validated here."


def _retest(model: ModelVersion) -> str:
    if model.name not in PORTO_MODELS_RETESTED:
        return ""
    kappa = PORTO_MODELS_RETESTED[model.name]
    return f" On a second cohort, whose source documents nothing, its kappa fell to {kappa:.2f}."


def _whose_grades(model: ModelVersion) -> str:
    if model.is_synthetic:
        return "invented grades"
    if model.origin == Origin.BUILT_IN and "cohorts" in model.summary:
        return "the reference grades of two public cohorts"
    return _WHOSE_GRADES[model.origin]


def _missing_grades(model: ModelVersion) -> Iterator[Caution]:
    rule, unused = model.rule, model.summary.get("never_given", ())
    possible = rule.possible_grades
    if absent := [grade for grade in GRADES if grade not in rule.grades]:
        never = f"This model never gives {either(absent)}"
        yield Caution(
            Doubt.MISSING_GRADES, f"{never}: it was trained on no such result.", f"{never}."
        )
    if impossible := [grade for grade in rule.grades if grade not in possible]:
        never = f"This model never gives {either(impossible)}"
        yield Caution(Doubt.MISSING_GRADES, f"{never}, whatever the measures.", f"{never}.")
    if unlikely := [grade for grade in GRADES if grade in possible and grade in unused]:
        yield Caution(
            Doubt.MISSING_GRADES,
            f"This model gave none of its training patients {either(unlikely)}, "
            "not even those who had that result.",
            f"This model hardly ever gives {either(unlikely)}.",
        )


def _weak_grades(model: ModelVersion) -> str:
    recalls = {g: model.summary.get("recall", {}).get(g, {}).get("value") for g in GRADES}
    never = [grade for grade, recall in recalls.items() if recall == 0]
    seldom = [
        f"{recall:.{1 if recall < 0.01 else 0}%} of {grade.label}"
        for grade, recall in recalls.items()
        if recall and recall < POOR_RECALL
    ]
    parts = [f"no {either(never)} results"] if never else []
    parts += [f"only {listed(seldom)} results"] if seldom else []
    return f"It recognised {', and '.join(parts)}." if parts else ""


def _from_elsewhere(model: ModelVersion) -> str:
    summary, record = model.summary, model.record_here
    whose = "other units'" if "cohorts" in summary else "another unit's"
    sentences = [f"This model was fitted to {whose} patients."]
    if "accuracy" in summary and not (record and record.is_evidence):
        sentences.append(
            f"There it gave the reference grade to {summary['accuracy']['value']:.0%}, against "
            f"{summary['commonest_share']:.0%} for always giving the commonest. Expect less here."
        )
    if all(MEASURES[name].family in (Family.ASYMMETRY, Family.RATIO) for name in model.features):
        sentences.append("It sees asymmetry alone, not the scar or the skin's colour.")
    return " ".join(sentences)
