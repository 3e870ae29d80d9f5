"""Reasons to look again at a marking: its points, and a tilt that decides its grade."""

from collections.abc import Iterator, Mapping

from bcct_app.clinical import landmarks, plausibility
from bcct_app.clinical.cautions import Caution, Doubt
from bcct_app.clinical.harris import Grade
from bcct_app.clinical.landmarks import Marking
from bcct_app.grading.grader import Grader

LEAN_DEGREES = 3  # A mark on the skin is often placed this far off the midline.
WHEN_TO_LEVEL = (
    "Level it if she or the camera leant, but not if the scale mark is only off her midline."
)


def marking_queries(
    marking: Marking, inputs: Mapping[str, float], grader: Grader | None
) -> list[str]:
    return [caution.text for caution in marking_cautions(marking, inputs, grader)]


def marking_cautions(
    marking: Marking, inputs: Mapping[str, float], grader: Grader | None
) -> Iterator[Caution]:
    """`inputs` are all that a model is given. There is no `grader` where there is no grade."""
    for query in plausibility.queries(marking):
        yield Caution(Doubt.ODD_MARKING, query, "The marking looks wrong. Check its points.")
    if grader and (grades := grades_that_tilt_parts(marking, inputs, grader)):
        as_marked, once_levelled = grades
        yield Caution(
            Doubt.TILT,
            f"Her midline leans {abs(landmarks.lean_degrees(marking)):.1f}°, and levelling the "
            f"picture would change the grade from {as_marked.label} to {once_levelled.label}. "
            f"{WHEN_TO_LEVEL}",
            f"Levelling the picture would make this {once_levelled.label}.",
        )


def grades_that_tilt_parts(
    marking: Marking, inputs: Mapping[str, float], grader: Grader
) -> tuple[Grade, Grade] | None:
    """The grade as it is marked and once it is levelled, if the two differ."""
    lean = landmarks.lean_degrees(marking)
    if abs(lean) <= LEAN_DEGREES:
        return None
    upright = {**marking, "tilt_degrees": marking.get("tilt_degrees", 0) + lean}
    try:
        once_levelled = grader.grade({**inputs, **landmarks.measures(upright)})
    except landmarks.BadMarking:
        return None  # No tilt could explain a lean so steep, which is queried as it is.
    as_marked = grader.grade(inputs)
    if as_marked and once_levelled and as_marked.grade != once_levelled.grade:
        return as_marked.grade, once_levelled.grade
    return None
