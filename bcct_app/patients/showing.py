"""Putting on each patient's trail that a list or a form showed her."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.forms import BaseForm

from bcct_app.audit import trail
from bcct_app.core.models import Public
from bcct_app.patients import fields, lookalikes
from bcct_app.patients.forms.assessment import AssessmentForm
from bcct_app.patients.models import Assessment, Patient

_AT_ONCE = 900


def record_list(
    actor: trail.Actor, action: str, patients: Iterable[Patient], subject: Public | None = None
) -> None:
    """Pass those on the page, and not all who matched."""
    read = [each.public_id for each in patients]
    trail.record_read(actor=actor, action=action, subject=subject, read=read)


def record_assessment(
    actor: trail.Actor, assessment: Assessment, action: str = "assessment.viewed"
) -> None:
    her = assessment.visit.patient
    trail.record_read(actor=actor, action=action, subject=assessment, patient=her)


def record_form(
    actor: trail.Actor, form: AssessmentForm, action: str = "assessment.viewed"
) -> None:
    """A form for an assessment, new or come back. `action` is for one that is stored."""
    her = _opened_for(form)
    if form.assessment:
        record_assessment(actor, form.assessment, action)
    elif her:
        trail.record_view(actor, her)
    record_typed(actor, form, besides=her)


def record_mentions(actor: trail.Actor, ids: Collection[UUID]) -> None:
    """For those whom a message or a form names in passing, if there are any."""
    if ids:
        trail.record_read(actor=actor, action="patient.mentioned", read=ids)


def record_typed(
    actor: trail.Actor, form: BaseForm, besides: Patient | None = None, field: str = "patient_id"
) -> None:
    """A form that comes back may tell of the patient whose identifier was typed into it."""
    record_mentions(actor, _typed(actor, form, field) - {besides and besides.public_id})


def record_preview(actor: trail.Actor, form: AssessmentForm) -> None:
    """A preview draws on her record, and is asked for at every keystroke."""
    ids = _typed(actor, form)
    if her := _opened_for(form):
        ids.add(her.public_id)
    for each in ids:
        trail.record_now_and_then(actor=actor, action="grade.previewed", patient=each)


def ids_of(actor: trail.Actor, keys: Iterable[int]) -> list[UUID]:
    """The public ids of the patients who have these keys."""
    visible = Patient.objects.visible_to(actor).values_list("public_id", flat=True)
    return [each for some in _chunks(keys) for each in visible.filter(pk__in=some)]


def ids_named(actor: trail.Actor, identifiers: Iterable[str], *, alike: bool = False) -> set[UUID]:
    """The public ids of those who have these identifiers, and with `alike` their namesakes'."""
    visible = Patient.objects.visible_to(actor).values_list("public_id", flat=True)
    ids: set[UUID] = set()
    for some in _chunks(set(identifiers) - {""}):
        ids.update(visible.filter(identifier__in=some))
        if alike:
            namesakes = lookalikes.namesakes(actor, some).values()
            ids.update(each.patient.public_id for each in namesakes)
    return ids


def _opened_for(form: AssessmentForm) -> Patient | None:
    return form.assessment.visit.patient if form.assessment else form.patient


def _typed(actor: trail.Actor, form: BaseForm, field: str = "patient_id") -> set[UUID]:
    try:
        typed = fields.clean({"patient_id": form.data.get(field, "")})["patient_id"]
    except ValidationError:
        return set()
    return ids_named(actor, [typed], alike=True)


def _chunks(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while some := list(islice(remaining, _AT_ONCE)):
        yield some
