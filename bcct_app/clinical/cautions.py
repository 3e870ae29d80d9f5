"""Reasons to doubt a grade, given everything that was measured."""

from collections.abc import Iterator, Mapping

from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import MEASURES, SCORES

# The median LBC of the Porto cohort's fair results.
TYPICAL_FAIR_LBC = 3.0
# A panel's mean from here up is nearer to Poor than to Fair.
POOR_SCORE = 2.5


def contradictions(grade: Grade, measures: Mapping[str, float]) -> Iterator[str]:
    """Findings that sit badly with Excellent or Good: a weighted sum can hide one bad part."""
    if not grade.is_acceptable:
        return
    if (lbc := measures.get("lbc", 0)) >= TYPICAL_FAIR_LBC:
        yield (
            f"An LBC of {MEASURES['lbc'].format(lbc)} is typical of a Fair or Poor result. "
            f"{grade.label} may be too kind."
        )
    for name in SCORES:
        if measures.get(name, 0) >= POOR_SCORE:
            yield f"The {name} is scored Poor. {grade.label} may be too kind."
