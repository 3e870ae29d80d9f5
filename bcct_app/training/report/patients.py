"""The sections and the file that name patients. They are read afresh, so erasure reaches them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from uuid import UUID

from django.db.models import Avg, Count, Q, QuerySet
from django.urls import reverse

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.panels import provenance
from bcct_app.patients.models import Visit
from bcct_app.reports.blocks import Block, Link, Table, Text
from bcct_app.training.models import Kind, Run

MOST_LISTED = 15
_ONLY_YOURS = "This section covers only the patients of your centres."
_VISIT = "assessment__visit__"
_PATIENT = f"{_VISIT}patient__"
_WHO = (f"{_PATIENT}identifier", f"{_VISIT}date", f"{_VISIT}label")


def visits(actor: Actor, run: Run) -> QuerySet:
    """A row for each visit, with how many of its assessments got each grade."""
    counts = {grade.value: Count("pk", filter=Q(predicted=grade)) for grade in GRADES}
    keys = ("assessment__visit", f"{_PATIENT}public_id")
    columns = (*_WHO, *keys, "reference", "contradicts", "trained_on")
    cases = run.cases.visible_to(actor)
    return cases.values(*columns).annotate(off=Avg("grades_off"), **counts).order_by(*_WHO)


def misgraded(actor: Actor, run: Run) -> QuerySet:
    return visits(actor, run).filter(off__gt=0).order_by("-off", *_WHO)


def contradictory(actor: Actor, run: Run) -> QuerySet:
    return misgraded(actor, run).filter(contradicts=True)


def ids_in(rows: Iterable[Mapping[str, Any]]) -> list[UUID]:
    return [row[f"{_PATIENT}public_id"] for row in rows]


def ids_in_report(actor: Actor, run: Run) -> list[UUID]:
    """Those whom `mistakes` and `contradictions` name."""
    return ids_in([*misgraded(actor, run)[:MOST_LISTED], *contradictory(actor, run)[:MOST_LISTED]])


def ids_in_csv(actor: Actor, run: Run) -> list[UUID]:
    return list(run.cases.visible_to(actor).values_list(f"{_PATIENT}public_id", flat=True))


def table(run: Run, caption: str, rows: Iterable[Mapping[str, Any]]) -> Table:
    is_training = run.kind == Kind.TRAINING
    rows = list(rows)
    names_visits = any(row[column] for row in rows for column in _WHO[1:])
    panels = provenance.agreement_by_visit([row["assessment__visit"] for row in rows])

    def cells(row: Mapping[str, Any]) -> list[str | Link]:
        identifier, day, label = (row[column] for column in _WHO)
        patient_page = reverse("patient", args=[row[f"{_PATIENT}public_id"]])
        shown: list[str | Link] = [Link(identifier, patient_page)]
        if names_visits:
            shown.append(Visit(date=day, label=label).title)
        shown += [Grade(row["reference"]), _grades_given(row)]
        if panels:
            shown.append(panels.get(row["assessment__visit"], ""))
        notes = []
        if row["contradicts"]:
            notes.append("Contradicts her measures")
        if is_training and not row["trained_on"]:
            notes.append("Left out of training")
        return [*shown, ". ".join(notes)]

    header = ["Patient"]
    if names_visits:
        header.append("Visit")
    header += ["Reference grade", "Held-out grade" if is_training else "Model's grade"]
    if panels:
        header.append("The panel")
    header.append("Note")
    return Table(caption, header, list(map(cells, rows)), is_numeric=False)


def key(run: Run) -> str:
    """How to read the column of the model's grades."""
    assert run.figures
    sentences = []
    if run.kind == Kind.TRAINING:
        sentences.append(
            "A held-out grade comes from a model that was trained without that patient."
        )
    if run.figures["assessments"] > run.figures["patients"]:
        sentences.append("“Good ×6” means that six of the visit's assessments were graded Good.")
    return " ".join(sentences)


def mistakes(actor: Actor, run: Run) -> Iterator[Block]:
    rows = misgraded(actor, run)
    if actor.limited_to:
        yield Text(_ONLY_YOURS)
    if count := rows.count():
        yield Text(f"Visits with at least one assessment misgraded: {count:,}. {key(run)}".strip())
        yield _opening(run, "Misgraded visits, furthest off first", rows, count)
    else:
        yield Text("No patient was misgraded.")
    graded = "held-out grade" if run.kind == Kind.TRAINING else "grade"
    yield Link(f"See each patient's {graded}", reverse("report_patients", args=[run.public_id]))


def contradictions(actor: Actor, run: Run) -> Iterator[Block]:
    rows = contradictory(actor, run)
    if actor.limited_to:
        yield Text(_ONLY_YOURS)
    if not (count := rows.count()):
        yield Text("No patient's reference grade contradicts her measures.")
        return
    yield Text(
        "These visits are graded two or more grades off, or lie far from their own grade and well "
        "inside another. Check each record: a grade or a measure may have been entered wrongly, or "
        "the raters may have seen something that these measures do not capture."
    )
    yield _opening(run, "Visits to check", rows, count)


def csv_rows(actor: Actor, run: Run) -> Iterator[list[Any]]:
    """A header, then a row for each assessment."""
    assert run.model
    features = list(run.plan.features)
    graded = "held_out_grade" if run.kind == Kind.TRAINING else "predicted_grade"
    yield [
        *("patient_id", "assessed_on", "visit", "operator", *features, "grade", graded),
        *("left_out_of_training", "contradicts_measures", "model", "synthetic_data"),
    ]
    who = (*_WHO, "assessment__operator")
    columns = ("inputs", "reference", "predicted", "trained_on", "contradicts")
    cases = run.cases.visible_to(actor).order_by(*who).values_list(*who, *columns)
    for *identity, inputs, reference, predicted, trained_on, contradicts in cases:
        left_out = run.kind == Kind.TRAINING and not trained_on
        yield [
            *(*identity, *(inputs[name] for name in features), reference, predicted),
            *(_yes(left_out), _yes(contradicts), run.model.name, _yes(run.is_synthetic)),
        ]


def _grades_given(row: Mapping[str, Any]) -> str:
    counts = {grade.label: row[grade] for grade in GRADES if row[grade]}
    if sum(counts.values()) == 1:
        return next(iter(counts))
    return ", ".join(f"{label} ×{count}" for label, count in counts.items())


def _opening(run: Run, caption: str, rows: QuerySet, count: int) -> Table:
    if count > MOST_LISTED:
        caption += f" (the first {MOST_LISTED} of {count:,})"
    return table(run, caption, rows[:MOST_LISTED])


def _yes(fact: bool) -> str:
    return "yes" if fact else "no"
