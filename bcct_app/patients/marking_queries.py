"""Reasons to look again at a marking: its points, and a tilt that decides its grade."""

from collections.abc import Iterator, Mapping

from bcct_app.clinical import landmarks, plausibility
from bcct_app.clinical.landmarks import Marking
from bcct_app.grading.grader import Grader

LEAN_DEGREES = 3  # A mark on the skin is often placed this far off the midline.


def marking_queries(
    marking: Marking, inputs: Mapping[str, float], grader: Grader | None
) -> Iterator[str]:
    """`inputs` are all that a model is given. There is no `grader` where there is no grade."""
    yield from plausibility.queries(marking)
    lean = landmarks.lean_degrees(marking)
    if grader is None or abs(lean) <= LEAN_DEGREES:
        return
    upright = {**marking, "tilt_degrees": marking.get("tilt_degrees", 0) + lean}
    try:
        once_levelled = grader.grade({**inputs, **landmarks.measures(upright)})
    except landmarks.BadMarking:
        return  # No tilt could explain a lean so steep, and it has been queried above.
    as_marked = grader.grade(inputs)
    if as_marked and once_levelled and as_marked.grade != once_levelled.grade:
        yield (
            f"Her midline leans {abs(lean):.1f}°, and levelling the picture would change the grade "
            f"from {as_marked.grade.label} to {once_levelled.grade.label}. Level it if she or the "
            "camera leant, but not if the scale mark is only off her midline."
        )
