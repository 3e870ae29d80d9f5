"""What would become of each file of a folder. It stores nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.core.exceptions import ValidationError

from bcct_app.audit.trail import Actor
from bcct_app.folders import loading, naming, words
from bcct_app.folders.matching import Matcher
from bcct_app.folders.naming import LeftOut, Place
from bcct_app.folders.patterns import Pattern
from bcct_app.folders.questions import LEAVE_OUT, SAME, Kind, Question, Questions, Unanswered
from bcct_app.photographs import consent, pictures
from bcct_app.photographs.models import Purpose


class State(StrEnum):
    READY = "ready"
    WAITING = "waiting"
    UNUSABLE = "unusable"
    LEFT_OUT = "left_out"


@dataclass(slots=True)
class File:
    path: str  # Within the folder, with / between its parts.
    size: int
    content: str = ""  # Equal for files with the same bytes. One with no twin may have none.
    place: Place | None = None  # If it is given, the name is not read.
    state: State = State.READY
    note: str = ""
    patient: UUID | None = None  # Her public id, if she is stored already.
    visit: UUID | None = None  # Likewise.
    formers: int = 0  # See `Order`.
    unread_folder: str = ""

    @property
    def is_new_patient(self) -> bool:
        return self.state is State.READY and self.patient is None

    def refuse(self, fault: ValidationError) -> None:
        self.state, self.note = State.UNUSABLE, " ".join(fault.messages)


def plan(
    actor: Actor,
    files: Sequence[File],
    *,
    patterns: Sequence[Pattern],
    questions: Questions,
    purpose: Purpose,
) -> None:
    """Give each file its place, or else the state and the note that say why it has none."""
    for file in _ready(files):
        with _holding_back(file):
            _require_picture(file)
            if file.place is None:
                path = words.tidy(file.path)
                file.place, file.unread_folder = naming.read_name(path, patterns, questions)

    matcher = Matcher(actor, [place for _, place in placed(files)], questions)
    refusing = {each: consent.refusing(each, actor) for each in Purpose}
    for file, place in placed(files):
        with _holding_back(file):
            file.place = matcher.match(place)
            file.formers = matcher.formers[file.place.patient_id]
            if patient := matcher.patients.get(file.place.patient_id):
                file.patient = patient.public_id
                if visit := matcher.stored_visit(file.place):
                    file.visit = visit.public_id
                if patient.pk in refusing[Purpose.CARE]:
                    raise ValidationError(loading.REFUSED_CARE)
                if patient.pk in refusing[purpose]:
                    file.note = loading.CARE_ONLY
    _query_mixed_folders(files, questions)
    _refuse_twins(files)


def _ready(files: Sequence[File]) -> list[File]:
    return [file for file in files if file.state is State.READY]


def placed(files: Sequence[File]) -> list[tuple[File, Place]]:
    """Those that are ready, each with its place."""
    return [(file, file.place) for file in _ready(files) if file.place]


@contextmanager
def _holding_back(file: File) -> Iterator[None]:
    try:
        yield
    except ValidationError as fault:
        file.refuse(fault)
    except Unanswered:
        file.state, file.note = State.WAITING, "It waits for the answer to a question."
    except LeftOut:
        file.state, file.note = State.LEFT_OUT, ""


def _require_picture(file: File) -> None:
    if not words.is_picture(file.path):
        raise ValidationError("It is not named as a JPEG, PNG or HEIC file.")
    if not file.size:
        raise ValidationError("This file is empty. Copy it again.")
    pictures.require_within_size(file.size)


def _query_mixed_folders(files: Sequence[File], questions: Questions) -> None:
    """Folders that the pattern passes over may be of two visits, or of two centres' number 1."""
    folders = defaultdict(set)
    for file, place in placed(files):
        folders[place].add(file.unread_folder)
    for file, place in placed(files):
        if len(folders[place]) > 1:
            one, other, *_ = (each or "." for each in sorted(folders[place]))
            text = (
                f"Files in “{one}” and “{other}” are read as the same view at one visit of "
                f"{place.patient_id}. If the folders tell visits or patients apart, put them in "
                "the pattern, as in {visit}/{patient_id}."
            )
            options = {SAME: "Such files are retakes", LEAVE_OUT: "Leave such files out"}
            with _holding_back(file):
                if questions.ask(Question(Kind.FOLDERS, "", text, options)) == LEAVE_OUT:
                    raise LeftOut


def _refuse_twins(files: Sequence[File]) -> None:
    """One of the names is a slip, and nothing says which."""
    twins = defaultdict(list)
    for file in files:
        if file.content and file.place and file.state is not State.LEFT_OUT:
            twins[file.content].append(file)
    for same in twins.values():
        for file in _ready(same):
            if other := next((each for each in same if each.place != file.place), None):
                file.state = State.UNUSABLE
                file.note = f"It is the very same picture as {other.path}. Remove the wrong one."
