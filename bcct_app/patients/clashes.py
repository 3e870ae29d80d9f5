"""What keeps two records, or two visits, from becoming one. Nothing is lost by a merge."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import formats

from bcct_app.clinical.eligibility import Procedure
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, operation_dates, variables, wording
from bcct_app.patients.models import Assessment, Patient, Source, Visit


class Link(NamedTuple):
    text: str
    url: str


class Clash(NamedTuple):
    problem: str
    remedy: str
    links: list[Link]  # To the pages on which it can be put right.

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"


def refuse(clashes: Iterable[Clash]) -> None:
    if sentences := [str(clash) for clash in clashes]:
        raise Conflict(sentences)


def between_patients(duplicate: Patient, into: Patient) -> Iterator[Clash]:
    """In their treatment and variables, and in the visits that both have."""
    links = [
        Link(f"Edit {each.identifier}", reverse("edit_patient", args=[each.public_id]))
        for each in (duplicate, into)
    ]
    for problem in _treatment_problems(duplicate, into):
        yield Clash(problem, "Correct the wrong one first.", links)
    for label, absorbed, staying in _differing_variables(duplicate, into):
        problem = (
            f"{label} is {absorbed} for {duplicate.identifier}, "
            f"but {staying} for {into.identifier}."
        )
        yield Clash(problem, "Correct the wrong one first.", links)
    yield from _differing_operations(duplicate, into)
    kept = {(visit.date, visit.label): visit for visit in into.visits.all()}
    for visit in duplicate.visits_by_date:
        if same := kept.get((visit.date, visit.label)):
            yield from between_visits(visit, same)


def between_visits(visit: Visit, other: Visit) -> Iterator[Clash]:
    for name in (*fields.JUDGEMENTS, "panel_scar", "panel_colour"):
        one, another = getattr(visit, name), getattr(other, name)
        if not fields.is_empty(one) and not fields.is_empty(another) and one != another:
            yield _differing_judgement(name, visit, other)
    for label, one, another in _differing_variables(visit, other):
        yield _differing_on_visits(label, {visit: one, other: another})
    measured = {each.operator: each for each in other.assessments.live()}
    for assessment in visit.assessments.live():
        if twin := measured.get(assessment.operator):
            yield _measured_twice(assessment, twin)
    yield from hooks.collect("visit_clashes", visit, other)


def _treatment_problems(duplicate: Patient, into: Patient) -> Iterator[str]:
    absorbed = fields.filled(fields.patient_values(duplicate))
    kept = fields.filled(fields.patient_values(into))
    for name in fields.TREATMENT:
        if name in absorbed and name in kept and absorbed[name] != kept[name]:
            yield (
                f"The {fields.LABELS[name].lower()} is {wording.in_words(name, absorbed[name])} "
                f"for {duplicate.identifier}, but {wording.in_words(name, kept[name])} "
                f"for {into.identifier}."
            )

    surgery = into.surgery_date or duplicate.surgery_date
    radiotherapy = into.radiotherapy_end or duplicate.radiotherapy_end
    try:
        fields.check_treatment(Patient(surgery_date=surgery, radiotherapy_end=radiotherapy))
    except ValidationError:
        yield "One record's radiotherapy ended over a year before the other's surgery."
    operations = [each.date for her in (duplicate, into) for each in her.operations.all()]
    for day in operation_dates.before_surgery(set(operations), surgery):
        yield (
            f"One record has a later operation on {formats.date_format(day)}, "
            "before the other's date of surgery."
        )


def _differing_operations(duplicate: Patient, into: Patient) -> Iterator[Clash]:
    """Grading ends at the first of either kind, so a wrong date would take grades away."""
    remedy = "Remove the wrong one first. If she had both, add the earlier to the other record."
    links = [Link(f"Open {each.identifier}", each.get_absolute_url()) for each in (duplicate, into)]
    for procedure in (Procedure.OTHER_BREAST, Procedure.MASTECTOMY):
        absorbed, kept = (
            each.operations.filter(procedure=procedure).order_by("date").first()
            for each in (duplicate, into)
        )
        if absorbed and kept and absorbed.date != kept.date:
            problem = (
                f"The {kept.get_procedure_display().lower()} is on "
                f"{formats.date_format(absorbed.date)} for {duplicate.identifier}, but on "
                f"{formats.date_format(kept.date)} for {into.identifier}."
            )
            yield Clash(problem, remedy, links)


def _differing_judgement(name: str, visit: Visit, other: Visit) -> Clash:
    one, another = wording.told_apart(name, getattr(visit, name), getattr(other, name))
    label = wording.LABELS[name].lower()
    if visit.patient == other.patient:
        problem = f"The {label} is {one} for {visit.title}, but {another} for {other.title}."
    else:
        problem = (
            f"{other.title}: the {label} is {one} for {visit.patient.identifier}, "
            f"but {another} for {other.patient.identifier}."
        )
    correctable = []
    for each in (visit, other):
        is_a_panels = name != "patient_opinion" and (
            name != "grade" or each.grade_source == Source.PANEL
        )
        assessment = each.assessments.live().first()
        if assessment and not is_a_panels:
            text = f"Correct the {wording.in_words(name, getattr(each, name))}"
            url = reverse("correct_assessment", args=[assessment.public_id])
            correctable.append(Link(text, url))
    if correctable:
        return Clash(problem, "Correct or clear the wrong one first.", correctable)
    return Clash(problem, "Ask a data manager to withdraw one of the two from its panel.", [])


def _differing_variables(
    record: Patient | Visit, other: Patient | Visit
) -> Iterator[tuple[str, str, str]]:
    """Each one's label, and its two values in words."""
    ours, theirs = record.variables, other.variables
    if not (ours and theirs):
        return
    for name, variable in variables.defined().items():
        if name in ours and name in theirs and ours[name] != theirs[name]:
            yield variable.label, variable.in_words(ours[name]), variable.in_words(theirs[name])


def _differing_on_visits(label: str, values: dict[Visit, str]) -> Clash:
    said, links = [], []
    for visit, value in values.items():
        said.append(f"{value} for {visit.patient.identifier} ({visit.title})")
        if assessment := visit.assessments.live().first():
            url = reverse("correct_assessment", args=[assessment.public_id])
            links.append(Link(f"Correct the {value}", url))
    remedy = "Correct or clear the wrong one first."
    if len(links) < len(values):
        remedy += " A visit needs an assessment for that, so you may have to reinstate one."
    return Clash(f"{label} is {said[0]}, but {said[1]}.", remedy, links)


def _measured_twice(assessment: Assessment, twin: Assessment) -> Clash:
    operator = assessment.operator or "an unnamed operator"
    links = [
        Link(f"Open that of {each.visit.patient.identifier}", each.get_absolute_url())
        for each in (assessment, twin)
    ]
    return Clash(
        f"{twin.visit.title}: both visits have an assessment by {operator}.",
        "Withdraw one of the two first, or correct who measured it.",
        links,
    )
