import io
import re
from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.cautions import LIMIT
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.filenames import download_name
from bcct_app.core.pages import form_page, posted
from bcct_app.grading import regrading
from bcct_app.patients import leaving, showing, variables
from bcct_app.patients.actions import assessments
from bcct_app.patients.forms.assessment import HerAssessmentForm, NewAssessmentForm
from bcct_app.patients.forms.correction import CorrectionForm, MoveForm
from bcct_app.patients.forms.patient import RevisionReasonForm
from bcct_app.patients.last_visit import SinceLastVisit
from bcct_app.patients.models import Assessment, Patient
from bcct_app.patients.presenters import Outcome, given_with


class Notice(NamedTuple):
    tags: str
    first_sentence: str
    rest: str


@allow(CLINICIANS)
def record(
    request: UserRequest, public_id: UUID | None = None, visit: UUID | None = None
) -> HttpResponse:
    initial = {"assessed_on": timezone.localdate(), "operator": request.user.username}
    if not public_id:
        return _enter(
            request, NewAssessmentForm(posted(request), actor=request.user, initial=initial)
        )
    if request.method != "POST":  # A form that is sent is kept, whatever has become of these.
        patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
        if visit:
            hers = get_object_or_404(patient.visits, public_id=visit)
            initial |= {"assessed_on": hers.date, "visit": hers.label}
    return _enter(
        request,
        HerAssessmentForm(
            posted(request), actor=request.user, initial=initial, public_id=public_id
        ),
    )


@allow(CLINICIANS)
def correct(request: UserRequest, public_id: UUID) -> HttpResponse:
    return _enter(
        request,
        CorrectionForm(posted(request), actor=request.user, assessment=_open(request, public_id)),
    )


@allow(CLINICIANS)
@require_POST
def preview(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    form = (
        CorrectionForm(request.POST, actor=request.user, assessment=_open(request, public_id))
        if public_id
        else NewAssessmentForm(request.POST, actor=request.user)
    )
    showing.record_preview(request.user, form)
    return render(request, "patients/preview.html", {"form": form})


@allow(CLINICIANS)
@require_safe
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessment = _open(request, public_id)
    showing.record_assessment(request.user, assessment)
    predictions = assessment.predictions.select_related("model").order_by("-created_at")
    outcome = Outcome(assessment)
    context = {
        "assessment": assessment,
        "outcome": outcome,
        "since": SinceLastVisit.of(request.user, assessment, outcome.active),
        "limit": LIMIT,
        "given": given_with(assessment),
        "variables": variables.defined(),
        "earlier": [each for each in predictions if each != assessment.prediction],
        "regrading": regrading.notice(),
        "notices": _shortened(messages.get_messages(request)),
        "messages": [],  # The page shows them itself, as notices.
    }
    return render(request, "pages/assessment.html", context)


@allow(CLINICIANS)
def pdf(request: UserRequest, public_id: UUID) -> FileResponse:
    from bcct_app.pages import assessment_pdf

    assessment = get_object_or_404(
        Assessment.objects.visible_to(request.user).for_grading(), public_id=public_id
    )
    content = assessment_pdf.produce(
        actor=request.user,
        assessment=assessment,
        with_photographs=request.GET.get("photographs") == "yes",
        with_course=request.GET.get("course") == "yes",
    )
    name = download_name(f"assessment-{public_id.hex[:8]}", "pdf")
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)


@allow(CLINICIANS)
def move(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessment = _open(request, public_id)
    form = MoveForm(posted(request), actor=request.user, assessment=assessment)
    if form.is_valid() and (saved := form.save()):
        messages.success(request, saved.message)
        return redirect(saved.assessment)
    showing.record_form(request.user, form)
    title = "Move this assessment to another patient"
    context = _about(assessment) | {"title": title, "form": form, "button": "Move"}
    return render(request, "pages/move.html", context)


@allow(CLINICIANS)
def withdraw(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessment = _open(request, public_id)
    form = RevisionReasonForm(posted(request), initial={"revision": assessment.revision})
    if form.is_valid():
        with form.catching_errors():
            assessments.withdraw_assessment(
                actor=request.user, assessment=assessment, **form.cleaned_data
            )
            return redirect(assessment)
    showing.record_assessment(request.user, assessment)
    context = {
        "assessment": assessment,
        "given": given_with(assessment),
        "notes": leaving.notes_on_withdrawing(assessment),
        "form": form,
    }
    return render(request, "pages/withdraw.html", _about(assessment) | context)


@allow(CLINICIANS)
def reinstate(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessment = _open(request, public_id)
    form = RevisionReasonForm(posted(request), initial={"revision": assessment.revision})
    if form.is_valid():
        with form.catching_errors():
            assessments.reinstate_assessment(
                actor=request.user, assessment=assessment, **form.cleaned_data
            )
            return redirect(assessment)
    showing.record_assessment(request.user, assessment)
    lead = "It is graded again, and counts again."
    if given := given_with(assessment):
        lead += f" What came with it returns, unless the visit now has its own: {given}."
    title = "Reinstate this assessment"
    return form_page(
        request, title=title, lead=lead, form=form, button="Reinstate", **_about(assessment)
    )


def _shortened(queued: Iterable[Message]) -> list[Notice]:
    """What a correction has to add must not push the result off the first screen."""
    notices = []
    for message in queued:
        first, *rest = re.split(r"(?<=\.) ", str(message), maxsplit=1)
        notices.append(Notice(message.tags, first, "".join(rest)))
    return notices


def _about(assessment: Assessment) -> dict[str, object]:
    """The caption of a form about it, and the way back."""
    caption = f"Patient {assessment.visit.patient.identifier}, {assessment.title}"
    return {"caption": caption, "back": assessment.get_absolute_url()}


def _enter(request: UserRequest, form: NewAssessmentForm | CorrectionForm) -> HttpResponse:
    if form.is_valid() and (saved := form.save()):
        messages.success(request, saved.message)
        return redirect(saved.assessment)
    showing.record_form(request.user, form)
    return render(request, "pages/assessment_form.html", {"form": form})


def _open(request: UserRequest, public_id: UUID) -> Assessment:
    visible = Assessment.objects.visible_to(request.user).for_grading()
    return get_object_or_404(visible, public_id=public_id)
