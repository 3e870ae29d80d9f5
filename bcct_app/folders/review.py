"""The plan as the page is given it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from django.utils import formats

from bcct_app.audit.trail import Actor
from bcct_app.folders import batches, planning, tickets, words
from bcct_app.folders.forms import ChoicesForm, Listed, MendForm
from bcct_app.folders.loading import Order
from bcct_app.folders.models import Batch, StoredFile
from bcct_app.folders.naming import Place
from bcct_app.folders.planning import File, State
from bcct_app.folders.questions import Question, Questions
from bcct_app.photographs.models import Photograph, Purpose, View


class Row(TypedDict):
    key: str
    path: str
    state: str  # A planning.State, or "stored".
    note: str
    is_new: bool
    is_picture: bool
    values: dict[str, str]  # As MendForm takes them.
    date: str  # In words, as is the view.
    view: str
    ticket: str


class Asked(TypedDict):
    key: str
    kind: str
    text: str
    options: list[tuple[str, str]]
    answer: str


class Review(TypedDict):
    rows: list[Row]
    questions: list[Asked]
    lacks: dict[str, str]


def by_key(listed: Sequence[Listed]) -> dict[str, Listed]:
    """Size and time count, since two cameras' folders may hold the very same names."""
    wanted = sorted(each for each in listed if not words.is_clutter(each.path))
    return {batches.key_for(each.path, each.size, each.modified): each for each in wanted}


def review(actor: Actor, batch: Batch, listed: Mapping[str, Listed], form: ChoicesForm) -> Review:
    chosen = form.cleaned_data
    purpose = Purpose(chosen["consent"] or Purpose.CARE)
    stored = _stored(actor, batch)
    files = {}
    for key, each in listed.items():
        file = files[key] = File(each.path, each.size, each.content)
        if key in stored:
            file.place, file.content = _place_of(stored[key].photograph), ""
        elif key in chosen["mends"]:
            _mend(file, chosen["mends"][key])
    questions = Questions(lambda question: chosen["answers"].get(_key_of(question), ""))
    planning.plan(
        actor,
        list(files.values()),
        patterns=[chosen["pattern"]],
        questions=questions,
        purpose=purpose,
    )

    lacks = form.lacks(has_new_patients=any(file.is_new_patient for file in files.values()))
    rows = []
    for key, file in files.items():
        row = _row(key, file)
        if key in stored and stored[key].purpose in (purpose, Purpose.REVIEW):
            row["state"] = "stored"
        elif file.place and file.state is State.READY and not lacks:
            order = Order(file.place, file.patient, file.visit, purpose, file.formers)
            order = order._replace(study=chosen["study"], centre=chosen["centre"], key=key)
            row["ticket"] = tickets.write(batch, order)
        rows.append(row)
    asked = [_asked(question, answer) for question, answer in questions.asked]
    return Review(rows=rows, questions=asked, lacks=lacks)


def _stored(actor: Actor, batch: Batch) -> dict[str, StoredFile]:
    stored = StoredFile.objects.visible_to(actor).filter(batch=batch)
    return {each.key: each for each in stored.select_related("photograph__visit__patient")}


def _place_of(photograph: Photograph) -> Place:
    visit = photograph.visit
    return Place(visit.patient.identifier, visit.date, visit.label, View(photograph.view))


def _mend(file: File, mend: dict[str, Any]) -> None:
    if "patient_id" in mend:
        form = MendForm({name: str(value) for name, value in mend.items()})
        if form.is_valid():
            typed = form.cleaned_data
            with form.catching_errors():
                file.place = Place.checked(
                    typed["patient_id"], typed["assessed_on"], typed["visit"], View(typed["view"])
                )
        if form.errors:
            file.state = State.UNUSABLE
            file.note = " ".join(str(fault) for each in form.errors.values() for fault in each)
    if mend.get("left_out"):
        file.state, file.note = State.LEFT_OUT, ""


def _key_of(question: Question) -> str:
    return batches.key_for(question.kind.value, question.subject)


def _asked(question: Question, answer: str) -> Asked:
    return Asked(
        key=_key_of(question),
        kind=question.kind,
        text=question.text,
        options=list(question.options.items()),
        answer=answer,
    )


def _row(key: str, file: File) -> Row:
    identifier, day, label, view = file.place or ("", None, "", None)
    return Row(
        key=key,
        path=file.path,
        state=file.state,
        note=file.note,
        is_new=file.is_new_patient,
        is_picture=words.is_picture(file.path),
        values={
            "patient_id": identifier,
            "visit": label,
            "assessed_on": str(day or ""),
            "view": view or View.FRONT,
        },
        date=formats.date_format(day) if day else "",
        view=view.label if view else "",
        ticket="",
    )
