"""The chosen model against the reference grades, on the very visits that are counted."""

from collections import Counter
from collections.abc import Iterator

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading import evidence
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, shares
from bcct_app.reports.blocks import Block, Text
from bcct_app.training.familiarity import familiarity


def blocks(model: ModelVersion, everyone: Group) -> Iterator[Block]:
    both = everyone.part("both", "with both grades", _reference)
    if both:
        yield from _measured(model, both, graded=len(everyone.graded))
    else:
        yield Text(
            "Its sensitivity and specificity here are not known: none of the visits counted also "
            "has a reference grade. A panel could grade a sample of them.",
            "warning",
        )
    record = [evidence.track_record(model), *evidence.standing_warnings(model)]
    yield from (Text(text, "hint") for text in record if text)


def _measured(model: ModelVersion, both: Group, graded: int) -> Iterator[Block]:
    good = both.part("good", "reference Excellent or Good", _is_good)
    bad = both.part("bad", "reference Fair or Poor", lambda each: not _is_good(each))
    found = bad.part("found", "predicted Fair or Poor", lambda each: not each.is_acceptable)
    yield shares(
        "Against the reference grades",
        {
            "Sensitivity: Fair or Poor results that it calls Fair or Poor": (found, bad),
            "Specificity: Excellent or Good results that it calls so": (good.acceptable, good),
            "Excellent or Good, by the model": (both.acceptable, both),
            "Excellent or Good, by the reference grade": (good, both),
        },
    )
    yield Text(
        f"Measured in this unit, on the {len(both):,} of the {graded:,} graded patients whose "
        "counted visit also has a reference grade. It may err differently on the others."
    )
    yield _independence(model, both)
    if min(len(good), len(bad)) < SMALL_GROUP:
        text = f"Its sensitivity or specificity rests on fewer than {SMALL_GROUP} patients."
        yield Text(text, "warning")


def _independence(model: ModelVersion, both: Group) -> Text:
    counts = Counter(map(_reference, both.results))
    known = familiarity(
        [model],
        (each.patient.pk for each in both.results),
        {grade.value: counts[grade] for grade in GRADES},
    )
    flatter = "so these figures flatter it."
    if seen := known["trained_on"]:
        return Text(f"It was trained on {seen:,} of these patients, {flatter}", "warning")
    if known["seems_trained_on"]:
        return Text(
            "It was trained on as many patients of each grade as there are here. They seem to be "
            f"the same women, {flatter}",
            "warning",
        )
    if model.origin == Origin.TRAINED:
        return Text("It was trained on none of these patients.")
    return Text("It was fitted elsewhere. If that was to any of these women, this flatters it.")


def _reference(result: Result) -> Grade | None:
    return result.visit.reference if result.visit else None


def _is_good(result: Result) -> bool:
    return (grade := _reference(result)) is not None and grade.is_acceptable
