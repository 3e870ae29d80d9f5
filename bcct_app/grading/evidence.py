"""What a model's own summary says about how far to trust it."""

from collections.abc import Iterable, Iterator, Mapping

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, Family, labels, listed
from bcct_app.grading.models import ModelVersion, Origin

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
    whose = "invented grades" if model.is_synthetic else _WHOSE_GRADES[model.origin]
    accuracy = summary["accuracy"]
    return (
        f"Trained on {summary['patients']:,} patients, this model agreed with {whose} for "
        f"{accuracy['value']:.0%} of those it had not seen (95% interval {accuracy['low']:.0%} to "
        f"{accuracy['high']:.0%}). Always giving the commonest grade would have agreed for "
        f"{summary['commonest_share']:.0%}. It told Excellent or Good from Fair or Poor in "
        f"{summary['two_way_accuracy']['value']:.0%}. {_weak_grades(model)}"
    ).strip()


def standing_warnings(model: ModelVersion) -> Iterator[str]:
    """What must be said with every grade that this model gives."""
    if model.is_synthetic:
        yield "This model was trained on synthetic data. Never use its grade for a real patient."
    elif model.origin in (Origin.BUILT_IN, Origin.IMPORTED):
        yield _from_elsewhere(model)
    yield from _missing_grades(model)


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


def out_of_range(model: ModelVersion, inputs: Mapping[str, float]) -> Iterator[str]:
    for name, (low, high) in zip(model.features, model.summary.get("ranges", ()), strict=False):
        if not low <= inputs[name] <= high:
            measure = MEASURES[name]
            yield (
                f"{measure.label} of {measure.format(inputs[name])} is outside what this model "
                f"was trained on ({low:g} to {measure.format(high)}), so its grade is a guess."
            )


def _missing_grades(model: ModelVersion) -> Iterator[str]:
    rule, unused = model.rule, model.summary.get("never_given", ())
    possible = rule.possible_grades
    if absent := [grade for grade in GRADES if grade not in rule.grades]:
        yield f"This model never gives {either(absent)}: it was trained on no such result."
    if impossible := [grade for grade in rule.grades if grade not in possible]:
        yield f"This model never gives {either(impossible)}, whatever the measures."
    if unlikely := [grade for grade in GRADES if grade in possible and grade in unused]:
        yield (
            f"This model gave none of its training patients {either(unlikely)}, "
            "not even those who had that result."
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
    sentences = ["This model was fitted to another unit's patients."]
    if "accuracy" in (summary := model.summary):
        sentences.append(
            f"There it gave the reference grade to {summary['accuracy']['value']:.0%}, against "
            f"{summary['commonest_share']:.0%} for always giving the commonest. Expect less here."
        )
    if all(MEASURES[name].family in (Family.ASYMMETRY, Family.RATIO) for name in model.features):
        sentences.append("It sees asymmetry alone, not the scar or the skin's colour.")
    return " ".join(sentences)
