"""What every report has: its cautions, its model's record, and its method."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from django.conf import settings

from bcct_app.clinical.measures import labels, listed
from bcct_app.outcomes import counting, listing, reading
from bcct_app.outcomes.charts.shapes import Chart, Plot
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.dates import ANY_DATE
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.outcomes.reading import Person
from bcct_app.outcomes.report import accuracy
from bcct_app.outcomes.report.groups import Figure, Group, percent
from bcct_app.outcomes.report.headline import Headline
from bcct_app.outcomes.rows import patient_rows
from bcct_app.patients.models import Source
from bcct_app.reports.blocks import SYNTHETIC, Block, Section, Table, Text

Parts = dict[str, tuple[str, Callable[[], Iterable[Block]]]]  # A title and blocks, by name.

CASE_MIX = (
    "Nothing is adjusted for case mix. Groups may differ in tumour size, breast size, radiotherapy "
    "or length of follow-up, so unless they were randomised a difference does not show its cause."
)
ALWAYS = ("model", "cautions", "method")
MANY_MISSING = 0.1  # From this share, the headline warns of them.


@dataclass(frozen=True)
class Report(ABC):
    name: ClassVar[str]  # Of its page's route.
    title: ClassVar[str]

    question: OutcomesQuestion
    address: str  # Of the list of a figure's patients, up to the figure's key.

    @abstractmethod
    def findings(self) -> Parts: ...

    @cached_property
    def people(self) -> list[Person]:
        return reading.read_patients(self.question)

    @cached_property
    def results(self) -> list[Result]:
        return counting.results(self.people, self.question.window)

    @cached_property
    def parts(self) -> Parts:
        """The model's record follows the first findings, so that it is read with them."""
        (first, lead), *others = self.findings().items()
        parts: Parts = {"cautions": ("", self.cautions), first: lead}
        if self.question.predicted_by:
            parts["model"] = ("How far to trust these predicted grades", self._model)
        return parts | dict(others) | {"method": ("How patients are counted", self.method)}

    @property
    def shown(self) -> list[str]:
        """The parts that are on the page. No other is counted for it."""
        return list(self.parts)

    def answer(self) -> Headline | None:
        return None

    def chart(self, part: str) -> Chart | None:
        return None

    def section(self, name: str) -> Section:
        title, blocks = self.parts[name]
        return Section(name, title, list(blocks()))

    def sections(self, only: str = "") -> list[Section]:
        """For a file. One section goes nowhere without what is needed to read it."""
        from bcct_app.outcomes.charts import printing

        sections = []
        if headline := self.answer():
            sections.append(Section("headline", "", list(headline.blocks())))
        for name in self.parts:
            if only and name not in (only, *ALWAYS):
                continue
            section = self.section(name)
            chart = self.chart(name)
            # Pictures are slow to draw, and the other parts' tables have bars of their own.
            if chart and (name == (only or self.shown[0]) or isinstance(chart.drawing, Plot)):
                # A warning under a chart may also head its tables, and is printed once.
                others = [block for block in section.blocks if block not in chart.notes]
                section = replace(section, blocks=[*printing.blocks(chart), *others])
            sections.append(section)
        return sections

    def behind(self, key: str) -> Group | None:
        """A figure's patients, taken from the table itself so that the two cannot differ."""
        _, blocks = self.parts.get(key.partition(".")[0], ("", list))
        rows = (row for block in blocks() if isinstance(block, Table) for row in block.rows)
        groups = (cell.group for row in rows for cell in row if isinstance(cell, Figure))
        return next((group for group in groups if group.key == key), None)

    def group(self, key: str, name: str, results: Sequence[Result]) -> Group:
        return Group(self.address, key, name, results)

    def listing(self, results: Sequence[Result]) -> Table:
        return listing.table(self.question, results)

    def rows(self, results: Sequence[Result]) -> Iterator[list[Any]]:
        """A header, and a row for each of these patients."""
        return patient_rows(self.question, results)

    def visits_in(self, key: str) -> str:
        """Which visits the figure with this key is about."""
        return f"Visits {self.question.window}."

    @property
    def basis(self) -> str:
        question = self.question
        if model := question.predicted_by:
            grades = f"Grades predicted by {model.title} [{model.name}]"
            grades += f". {model.caveat}" if model.caveat else ""
        else:
            sources = (Source(each).label.lower() for each in question.selection.sources)
            grades = f"Reference grades ({', '.join(sources)})"
        early = "included" if question.selection.include_early else "left out"
        return " ".join([f"{grades}. Early visits are {early}.", *question.only.sentences])

    @property
    def in_force(self) -> list[str]:
        """The choices, in a few words each."""
        question = self.question
        grades = "Reference grades"
        if model := question.predicted_by:
            grades = f"Predicted by {model.title}"
        elif Source.CLINICIAN in question.selection.sources:
            grades = "Reference and clinicians' own grades"
        early = "included" if question.selection.include_early else "left out"
        visit = "Latest visit" if question.window == Window() else f"Latest visit {question.window}"
        return [*question.only.phrases, grades, visit, f"Early visits {early}"]

    def flags(self, group: Group) -> list[str]:
        """The cautions that stay beside a headline about these patients' grades."""
        flags = self.flags_of_selection(group)
        if model := self.question.predicted_by:
            flags.append("Predicted grades can flatter")
            if model.caveat:
                flags.append(model.caveat)
        if undated := group.undated:
            flags.append(f"{undated:,} undated, and may be early")
        return flags

    def flags_of_selection(self, group: Group) -> list[str]:
        flags = ["Synthetic data"] if settings.DEMO else []
        flags.append("Not adjusted for case mix")
        if group and len(group.missing) / len(group) >= MANY_MISSING:
            flags.append(f"{percent(len(group.missing) / len(group))} missing")
        if self.question.window.days:
            flags.append("Only those who were seen")
        return flags + self._undated

    def cautions(self) -> Iterator[Block]:
        if settings.DEMO:
            yield Text(SYNTHETIC, "warning")
        yield Text(f"{self.visits_in('cautions')} {self.basis}")
        yield from self.undated()
        yield Text(CASE_MIX, "warning")
        if self.question.predicted_by:
            yield Text(
                "These grades are a model's, and predicted grades can flatter. "
                "Read its sensitivity and specificity before quoting them.",
                "warning",
            )

    def undated(self) -> list[Text]:
        return [Text(f"{words}.", "warning") for words in self._undated]

    @cached_property
    def _undated(self) -> list[str]:
        """About those whom a range of dates can neither take nor rule out."""
        question, said = self.question, []
        if question.only.operated:
            at_any_date = replace(question.only, operated=ANY_DATE).patients(question.asked_by)
            if count := at_any_date.filter(surgery_date=None).count():
                said.append(f"{count:,} left out, with no date of surgery")
        if question.window.days:
            counted = {each.patient.pk for each in self.results}
            others = (her for her in self.people if her.pk not in counted)
            if count := sum(her.has_undated_visit for her in others):
                said.append(f"{count:,} left out, with an undated visit")
        return said

    def dates_method(self) -> Iterator[Text]:
        if operated := self.question.only.operated:
            yield Text(
                f"The patients are all those operated on {operated}. Any of them with no result "
                "is missing. A patient with no date of surgery is left out."
            )
        if days := self.question.window.days:
            yield Text(
                f"The patients are those with a visit in the window {days}. One who did not come "
                "then is left out, and is not counted as missing. Undated visits do not count, "
                "and nor do operations after those dates."
            )

    def gaps(self, group: Group) -> Iterator[Text]:
        """What the record does not say about these patients."""
        if missing := len(group.missing):
            yield Text(
                f"No grade for {missing:,} of {len(group):,} ({percent(missing / len(group))}). "
                "Shares are of the graded alone, and the others may have fared differently."
            )
        yield from self._ways_to_count(group)
        operated = [each for each in group.results if each.patient.operations]
        if group and not any(each.patient.was_ever_reoperated for each in operated):
            yield Text(
                "No revision or mastectomy is recorded for these patients. So 0% may only mean "
                "that none has been imported, or added on a patient's page.",
                "warning",
            )
        if later := sum(each.was_reoperated_later for each in operated):
            yield Text(f"A further {later:,} had a revision or mastectomy after the window.")
        if undated := group.undated:
            yield Text(
                f"For {undated:,} of the graded, the visit or the surgery has no date. They are "
                "counted, though the visit is not known to be a year after treatment.",
                "warning",
            )

    def _ways_to_count(self, group: Group) -> Iterator[Text]:
        """For those who are missing only because of a choice on the page."""
        where = "under “Other choices”"
        ways = {
            "early": f"an early visit was left out. Early visits can be included {where}",
            "source": f"a clinician's own grade was left out. It can be counted {where}",
        }
        if model := self.question.predicted_by:
            needs = labels(model.features)
            ways["measures"] = f"this model lacks a measure. It needs {needs}, so try another"
        missing = Counter(each.missing for each in group.missing.results)
        for reason, way in ways.items():
            if count := missing[reason]:
                yield Text(f"For {count:,} of them, {way}.", "hint")

    def method(self) -> Iterator[Block]:
        yield Text(
            "Each patient counts once, at her latest graded visit in the window. An undated visit "
            "counts only if it is her one graded visit. Visits before surgery, after a mastectomy "
            "or after surgery to both breasts have no grade, and neither has a visit whose "
            "assessments are all withdrawn, unless a panel graded it. A visit is early until 12 "
            "months after surgery or radiotherapy, whichever ended later."
        )
        yield from self.dates_method()
        if model := self.question.model:
            yield Text(
                f"Every score is from one model, {model.name}: {model.rule.formula}. It scores the "
                "mean of a visit's assessments that have all those measures, with a panel's scar "
                "and colour in place of an operator's. A visit with none has no score."
            )
        yield Text(
            "A patient keeps a grade that she had before a revision or a mastectomy, and one after "
            "a revision counts as it stands. So the later operations are shown too, with a share "
            "that takes either one for a bad result. That share errs low where many are missing, "
            "since an operation is known even without a grade. An operation counts unless it is "
            "known to have come after the window's last month. Length of follow-up is not "
            "allowed for."
        )
        yield Text(
            "Shares have Wilson's 95% interval. Each bar shows the four grades in the colours of "
            "their headings, and the line under it is the interval of Excellent or Good."
        )

    def _model(self) -> Iterator[Block]:
        assert self.question.model
        everyone = self.group("model", "Graded", self.results)
        return accuracy.blocks(self.question.model, everyone)


def pooled_arms(people: Sequence[Person]) -> Iterator[Text]:
    """Arms of two studies may share a name, and were not randomised against each other."""
    counts = Counter(her.listed["study"] for her in people if her.listed["arm"])
    if len(counts) < 2:
        return
    parts = [f"{count:,} in {study or 'no study'}" for study, count in counts.most_common()]
    yield Text(
        f"These arms pool patients from different studies: {listed(parts)}. "
        "Choose a study to compare its own arms.",
        "warning",
    )
