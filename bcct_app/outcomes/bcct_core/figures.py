"""The comparison's numbers. Each patient weighs as one, and intervals resample whole patients."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from bcct_app.grading.models import ModelVersion
from bcct_app.outcomes.bcct_core.pairs import Pair, ranks, sample
from bcct_app.training.familiarity import familiarity
from bcct_app.training.shapes import Agreement, Estimate, Familiarity

# A cohort is still the same one without the few rows that an import refuses.
_REFUSED_ROWS = 0.01


def between_programs(pairs: Sequence[Pair]) -> Agreement:
    """The rows of its table are BCCT.core's grades."""
    from bcct_app.training.agreement import agreement

    return agreement(sample(pairs, "theirs"), ranks(pairs, "ours"))


@dataclass(frozen=True)
class AgainstReference:
    """Both programs on the very same assessments. A lead is ours less BCCT.core's."""

    assessments: int
    theirs: Agreement
    ours: Agreement
    exact_lead: Estimate
    kappa_lead: Estimate

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        from bcct_app.training.agreement import agreement, gain, kappa_lead

        reference = sample(pairs, "reference")
        theirs, ours = ranks(pairs, "theirs"), ranks(pairs, "ours")
        return cls(
            assessments=len(pairs),
            theirs=agreement(reference, theirs),
            ours=agreement(reference, ours),
            exact_lead=gain(reference, ours, theirs),
            kappa_lead=kappa_lead(reference, ours, theirs),
        )


class ModelUse(NamedTuple):
    model: ModelVersion
    assessments: int
    familiarity: Familiarity | None  # With those whom it graded and who have a reference grade.


def models_used(pairs: Sequence[Pair]) -> list[ModelUse]:
    """The one that gave most of our grades is first."""
    counts = Counter(pair.model for pair in pairs)
    models = ModelVersion.objects.in_bulk(counts)
    referenced = [pair for pair in pairs if pair.reference]
    by_grade = sample(referenced, "reference").patients_by_grade
    uses = []
    for pk, count in counts.most_common():
        known = None
        if patients := {pair.patient for pair in referenced if pair.model == pk}:
            known = familiarity([models[pk]], patients, by_grade, may_lack=_REFUSED_ROWS)
        uses.append(ModelUse(models[pk], count, known))
    return uses
