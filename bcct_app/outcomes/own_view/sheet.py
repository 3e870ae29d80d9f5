"""The sheet to show a patient: of 100 women treated that way here, how many had each result.

It is in her words, and names no patient. Only people's grades feed it, from a year after
treatment: a model's can flatter, and she cannot weigh its sensitivity as a surgeon can.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from django.conf import settings

from bcct_app.clinical import intervals
from bcct_app.clinical.measures import listed
from bcct_app.outcomes import counting, reading
from bcct_app.outcomes.own_view.pictogram import Pictogram
from bcct_app.outcomes.question import OutcomesQuestion
from bcct_app.outcomes.reading import Occasion
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, percent
from bcct_app.patients.models import Source, Term
from bcct_app.reports.blocks import SYNTHETIC, Block, Picture, Section, Text

MOST_CENTRES_NAMED = 4
_JUDGED_BY = {
    Source.PANEL: "A panel judged {count:,} from photographs.",
    Source.IMPORT: "For {count:,}, the unit's records give the result, but not who judged it.",
    Source.CLINICIAN: "One clinician's judgement gave the result for {count:,}.",
}


@dataclass(frozen=True)
class Sheet:
    title = "How the breast looked after treatment"
    caution = (
        "This shows what happened to other women. It does not predict your result, which also "
        "depends on your breast, your cancer and your other treatment. Ask your surgeon what it "
        "means for you."
    )

    question: OutcomesQuestion
    is_hers_unrecorded: bool = False  # Her technique.

    @cached_property
    def women(self) -> Group:
        people = reading.read_patients(self.question)
        return Group("", "", "", counting.results(people, self.question.window))

    @cached_property
    def visits(self) -> list[Occasion]:
        """The one that counts, of each woman who was assessed."""
        return [each.visit for each in self.women.results if each.visit]

    @property
    def technique(self) -> Term | None:
        return next((each for each in self.question.only.terms if each.kind == "technique"), None)

    @cached_property
    def pictogram(self) -> Pictogram | None:
        """None for a small group, and then nothing else about its results is shown either."""
        if len(self.visits) < SMALL_GROUP:
            return None
        return Pictogram([len(each) for each in self.women.by_grade])

    @property
    def lead(self) -> str:
        if self.technique:
            return f"{self.technique}: of 100 women treated this way here, how many had each result"
        return "Of 100 women who had breast-conserving surgery here, how many had each result"

    @property
    def scope(self) -> str:
        """She must not take all techniques together for her own."""
        if self.technique:
            return ""
        if self.is_hers_unrecorded:
            return "Your type of operation is not recorded, so this shows all types together."
        return "This shows all types of operation together."

    @property
    def why_withheld(self) -> str:
        chosen = " and ".join(map(str, self.question.only.terms))
        opening = f"Too few results to show for {chosen}." if chosen else "Too few results to show."
        return (
            f"{opening} This sheet needs {SMALL_GROUP} women who were graded a year "
            f"or more after treatment, and has {len(self.visits)}. With fewer, it could be "
            "largely chance."
        )

    def remedies(self) -> Iterator[str]:
        if self.question.only.terms:
            yield "Choose all techniques, or all centres, for a larger group."
        if count := len(self.women.missing_for("source")):
            yield f"Count clinicians' own grades, which would add {count:,}."
        yield (
            "Have a panel grade more photographs, or import the unit's grades. "
            "A model's predicted grades are never used here."
        )

    def notes(self) -> list[tuple[str, str]]:
        """What she needs in order to read the picture, under headings."""
        return [
            ("Further operations", " ".join(self._operations())),
            ("What the women thought", self._opinions()),
            ("Who was counted", " ".join(self._who())),
            ("When, and who judged", " ".join([*self._when(), *self._judges()])),
        ]

    def printed(self) -> list[list[Section]]:
        """The rows of its one page."""
        from bcct_app.outcomes.own_view import printing

        top: list[Block] = [Text(SYNTHETIC, "warning")] if settings.DEMO else []
        if not self.pictogram:
            top += [Text(self.why_withheld, "lead"), *map(Text, self.remedies())]
            return [[Section("withheld", "", top)]]
        draw = partial(printing.as_png, self.pictogram)
        top.append(Text(self.lead, "lead"))
        if self.scope:
            top.append(Text(self.scope))
        top += [
            Picture("pictogram", self.pictogram.description, draw, millimetres_high=100),
            Text(self.pictogram.description, "hint"),
        ]
        notes = [Section("note", heading, [Text(text)]) for heading, text in self.notes()]
        caution = Section("caution", "", [Text(self.caution, "warning")])
        return [[Section("results", "", top)], notes[:2], notes[2:], [caution]]

    def _operations(self) -> Iterator[str]:
        results = self.women.results
        if not self.women.reoperated:
            yield (
                "No further operation on the treated breast is recorded for these women, "
                "though the records may be incomplete."
            )
            return
        revised = sum(each.was_revised for each in results)
        removed = sum(each.had_mastectomy for each in results)
        yield (
            f"Of all {len(results):,} treated, {_some_of(revised, len(results))} had another "
            f"operation to correct the breast, and {_some_of(removed, len(results))} later had it "
            "removed (a mastectomy), for whatever reason."
        )
        if unseen := len(self.women.missing.reoperated):
            yield f"The picture lacks {unseen:,} of them, so it may look better than it should."
        yield "A result in the picture may be from before or after such an operation."

    def _opinions(self) -> str:
        opinions = [visit.opinion for visit in self.visits if visit.opinion]
        if len(opinions) < SMALL_GROUP:
            return "Too few of the women gave their own opinion for it to be shown."
        content = sum(opinion.is_acceptable for opinion in opinions)
        return (
            f"Of the {len(opinions):,} who gave their own opinion, "
            f"{_some_of(content, len(opinions))} called their result excellent or good."
        )

    def _who(self) -> Iterator[str]:
        yield f"The picture rests on {len(self.visits):,} women."
        yield from self._where()
        if missing := len(self.women.missing):
            yield (
                f"It leaves out {missing:,} more who were not assessed in this way, or not yet. "
                "Their results may be different."
            )
        share = intervals.share(len(self.women.acceptable), len(self.visits))
        yield (
            f"Allowing for chance, {100 * share.low:.0f} to {100 * share.high:.0f} in 100 "
            "have an excellent or good result."
        )

    def _where(self) -> Iterator[str]:
        centres = {each.patient.listed["centre"] for each in self.women.graded.results}
        names = sorted(str(centre) for centre in centres if centre)
        if len(names) > MOST_CENTRES_NAMED:
            yield f"They come from {len(names)} centres."
        elif names and None not in centres:
            yield f"They were treated at {listed(names)}."
        elif names:
            yield f"Some were treated at {listed(names)}."

    def _when(self) -> Iterator[str]:
        if years := [visit.date.year for visit in self.visits if visit.date]:
            yield f"They were assessed in {_span(years)}."
        months = [visit.months for visit in self.visits if visit.months is not None]
        if months:
            yield f"That was {_span(months)} months after surgery."
        if undated := len(self.visits) - len(months):
            yield f"For {undated:,}, the time since surgery is not known."

    def _judges(self) -> Iterator[str]:
        counts = Counter(visit.source for visit in self.visits)
        for source, sentence in _JUDGED_BY.items():
            if counts[source]:
                yield sentence.format(count=counts[source])


def _some_of(count: int, total: int) -> str:
    in_a_hundred = percent(count / total).replace("<", "under ").replace(">", "over ").rstrip("%")
    return f"{count:,} ({in_a_hundred} in 100)" if count else "none"


def _span(numbers: list[int]) -> str:
    low, high = min(numbers), max(numbers)
    return str(low) if low == high else f"{low}–{high}"
