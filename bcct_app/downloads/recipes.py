"""What an app has to say about a file, for it to be made either at once or by a job."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import IO, Any, ClassVar, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.forms import BaseForm

from bcct_app.accounts.models import User
from bcct_app.patients.models import Patient
from bcct_app.tables import csv_lines
from bcct_app.tables.writing import Row

Progress = Callable[[int, int], None]  # The steps done, and all the steps. It may raise to stop.
AnyForm = TypeVar("AnyForm", bound=BaseForm)


@dataclass(frozen=True)
class Recipe(ABC):
    """A subclass adds the user's choices as fields. A job gets them as JSON."""

    # The job's. It is kept for good and other people see it, so it says nothing of the choices.
    title: ClassVar[str]

    user: User

    @property
    @abstractmethod
    def name(self) -> str:
        """The file's."""

    @abstractmethod
    def is_long(self) -> bool:
        """Whether it would take more than a second or so. Go by a count, not by the work."""

    @abstractmethod
    def write(self, file: IO[bytes], progress: Progress) -> None:
        """Write it, and audit that with whom it holds. A ValidationError is shown to the user."""

    def is_withheld(self) -> bool:
        """By a rule, beyond roles and centres, that came to apply while it waited. Only reads."""
        return False

    def release(self) -> bool:
        """Record whatever follows from having the file. False if it cannot be had after all."""
        return True

    @property
    def choices(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "user"}


class ChoiceGone(ValidationError):
    def __init__(self) -> None:
        super().__init__("Something that you chose no longer exists. Choose again.")


def filled_in(form: BaseForm) -> dict[str, str]:
    """Its data, to keep as a choice, without whatever else the address held."""
    return {name: form.data[name] for name in form.fields if form.data.get(name)}


def valid(form: AnyForm) -> AnyForm:
    """The view has found it valid, but a job starts later."""
    if not form.is_valid():
        raise ChoiceGone
    return form


def more_than(most: int, rows: QuerySet[Any]) -> bool:
    """It counts no further than it has to."""
    return rows.order_by()[most:].exists()


def records_of(patients: QuerySet[Patient]) -> QuerySet[Any]:
    """To count: a row for each assessment, and one for each visit or patient that has none."""
    return patients.values("visits__assessments")


def write_csv(file: IO[bytes], rows: Iterable[Row]) -> None:
    file.write(codecs.BOM_UTF8)  # Without it, Excel misreads accents.
    file.writelines(line.encode() for line in csv_lines(rows))
