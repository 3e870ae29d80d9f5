"""The comparison as a document, which a page, a PDF and a spreadsheet each show."""

from collections.abc import Iterator

from django.conf import settings

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import SCORES
from bcct_app.grading import regrading
from bcct_app.grading.models import Origin
from bcct_app.outcomes.bcct_core import figures, tables
from bcct_app.outcomes.bcct_core.figures import AgainstReference, ModelUse
from bcct_app.outcomes.bcct_core.pairs import read_pairs
from bcct_app.outcomes.dates import ANY_DATE, DateRange
from bcct_app.outcomes.report.groups import SMALL_GROUP, percent
from bcct_app.outcomes.subset import EVERYONE, Subset
from bcct_app.reports.blocks import SYNTHETIC, Block, Section, Table, Text
from bcct_app.training.report.wording import patients
from bcct_app.training.shapes import Agreement, Estimate

_PARTS = "Each patient counts once. If her assessments differ, she is shared among their cells."
_METHOD = (
    "Each patient weighs as one. That weight is shared among her visits, and a visit's among its "
    "operators, so a table can hold parts of a patient. Intervals resample whole patients. Early "
    "visits are included. Only a reference grade from a panel or an import counts.",
    "Weighted kappa is agreement beyond chance, from 0 for guessing to 1, with linear weights: two "
    "grades apart counts twice as much as one. A program is called closer to the reference only if "
    "the 95% interval of the difference in weighted kappa leaves out zero.",
    "If a reference grade was given with either program's grade in view, or BCCT.core was itself "
    "fitted to these patients, that program is flattered. The records cannot show either.",
)


class BcctCoreComparison:
    name = "bcct_core_comparison"
    title = "BCCT.core's grades against ours"

    def __init__(self, actor: Actor, only: Subset = EVERYONE, seen: DateRange = ANY_DATE) -> None:
        self.pairing = read_pairs(actor, only, seen)
        self.limits = only.sentences
        if seen:
            self.limits.append(f"Only visits made {seen}.")

    @property
    def is_empty(self) -> bool:
        """Whether no assessment has a grade from BCCT.core, even one that is left out."""
        return not self.pairing.pairs and not self.pairing.left_out.total()

    def sections(self) -> list[Section]:
        sections = self._findings() if self.pairing.pairs else [self._nothing_to_compare()]
        if self.pairing.left_out.total() or self.pairing.without_reference:
            sections.append(Section("left-out", "What is left out", list(self._left_out())))
        if self.pairing.pairs:
            method = [Text(text) for text in _METHOD]
            sections.append(Section("method", "How they are compared", method))
        if self.limits:
            sections.insert(0, Section("patients", "", [Text(" ".join(self.limits))]))
        if settings.DEMO:
            sections.insert(0, Section("synthetic", "", [Text(SYNTHETIC, "warning")]))
        return sections

    def _findings(self) -> list[Section]:
        pairs, referenced = self.pairing.pairs, self.pairing.with_reference
        between, uses = figures.between_programs(pairs), figures.models_used(pairs)
        against = AgainstReference.of(referenced) if referenced else None
        answer = [*self._how_often(between), *_which_is_closer(against, uses)]
        if notice := regrading.notice():
            answer.insert(0, Text(notice, "warning"))
        programs: list[Block] = [
            tables.grade_by_grade("Patients, by our grade (across)", "BCCT.core's grade", between),
            tables.agreements({"BCCT.core and ours": between}),
        ]
        if len(pairs) > between["patients"]:
            programs.insert(0, Text(_PARTS, "hint"))
        sections = [
            Section("answer", "", answer),
            Section("programs", "BCCT.core against ours", programs),
        ]
        if against:
            blocks = list(_against_reference(against))
            sections.append(Section("reference", "Each against your reference grades", blocks))
        return [*sections, Section("models", "Where our grades came from", list(_models(uses)))]

    def _how_often(self, between: Agreement) -> Iterator[Block]:
        same, side = between["accuracy"]["value"], between["two_way_accuracy"]["value"]
        yield Text(f"The two programs give the same grade {percent(same)} of the time.", "lead")
        sentences = [
            f"On whether a result is Excellent or Good, or else Fair or Poor, they agree "
            f"{percent(side)} of the time.",
            f"This is from {_size(len(self.pairing.pairs), between)}.",
        ]
        if left_out := self.pairing.left_out.total():
            sentences.append(f"It leaves out {_assessments(left_out)}.")
        yield Text(" ".join(sentences))
        if between["patients"] < SMALL_GROUP:
            yield Text(f"With fewer than {SMALL_GROUP} patients, this may be chance.", "warning")

    def _nothing_to_compare(self) -> Section:
        advice = (
            "Import the measures that BCCT.core exports together with its grades, so that a model "
            "here can grade the same photographs."
        )
        if self.pairing.left_out["undated"]:
            advice = "Some have no date. Choose all years and clear the dates, to compare them."
        lead = Text("No assessment has a grade from both programs.", "lead")
        return Section("answer", "", [lead, Text(advice)])

    def _left_out(self) -> Iterator[Block]:
        if self.pairing.left_out.total():
            yield tables.reasons("Graded by BCCT.core, but in no table", self.pairing.left_out)
        if lacking := self.pairing.without_reference:
            yield tables.reasons("Not compared with a reference grade", lacking)


def _which_is_closer(against: AgainstReference | None, uses: list[ModelUse]) -> Iterator[Block]:
    if not against:
        yield Text("Which is closer to your own judgement is not known.", "lead")
        yield Text(
            "None of these visits has a reference grade from a panel or an import. Import your "
            "unit's grades, or have a panel grade a sample."
        )
        return
    yield Text(_verdict(against.kappa_lead), "lead")
    ours, theirs = (percent(each["accuracy"]["value"]) for each in (against.ours, against.theirs))
    yield Text(
        f"Ours match the reference grade {ours} of the time and BCCT.core's {theirs}, on the same "
        f"{_size(against.assessments, against.ours)}. “Closer” also weighs how far off a grade is."
    )
    for use in uses:
        yield from _flattery(use)


def _verdict(lead: Estimate) -> str:
    if lead["low"] is None or lead["high"] is None:
        return "There are too few patients, or too few different grades, to say which is closer."
    if lead["low"] > 0:
        return "Our grades are closer to your reference grades than BCCT.core's."
    if lead["high"] < 0:
        return "BCCT.core's grades are closer to your reference grades than ours."
    return "Neither is clearly closer to your reference grades."


def _flattery(use: ModelUse) -> Iterator[Text]:
    """Whatever gave this model an advantage over BCCT.core."""
    if not use.familiarity:
        return
    name = use.model.name
    if seen := use.familiarity["trained_on"]:
        yield Text(
            f"Our model {name} was trained on {seen:,} of these patients, so this flatters it.",
            "warning",
        )
    elif use.familiarity["seems_trained_on"]:
        yield Text(
            f"Our model {name} seems to have been fitted to these very patients, going by the "
            "number in each grade, so this flatters it.",
            "warning",
        )
    elif use.model.origin != Origin.TRAINED:
        yield Text(
            f"Our model {name} was fitted elsewhere. If that was to any of these patients, this "
            "flatters it.",
            "hint",
        )
    if set(SCORES) & set(use.model.features):
        yield Text(
            f"Our model {name} uses a person's scar or colour score. If that person also gave the "
            "reference grade, this flatters it.",
            "warning",
        )


def _against_reference(against: AgainstReference) -> Iterator[Block]:
    yield Text(f"Both are judged on the same {_size(against.assessments, against.ours)}.")
    down = "Reference grade"
    yield tables.grade_by_grade("Patients, by BCCT.core's grade (across)", down, against.theirs)
    yield tables.grade_by_grade("Patients, by our grade (across)", down, against.ours)
    yield tables.agreements({"BCCT.core": against.theirs, "Ours": against.ours})
    yield tables.leads(against)


def _models(uses: list[ModelUse]) -> Iterator[Block]:
    rows = []
    for model, count, _ in uses:
        rows.append([f"{model.title} [{model.name}]", model.get_origin_display(), f"{count:,}"])
    yield Table("Models", ["Model", "Origin", "Assessments"], rows, widths=(4, 1, 1))
    yield Text("Our grade is the one that each assessment's page shows now.")
    if any(use.model.origin == Origin.BUILT_IN for use in uses):
        yield Text(
            "The built-in models were fitted to public data: 113 women from Porto and, for the "
            "two-cohort models, 879 from a second cohort whose source documents nothing."
        )


def _size(assessments: int, agreement: Agreement) -> str:
    return f"{_assessments(assessments)} of {patients(agreement['patients'])}"


def _assessments(count: int) -> str:
    return "1 assessment" if count == 1 else f"{count:,} assessments"
