"""The marking page. It posts to its own address, to preview as points move and to save."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical import landmarks
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.patients import showing
from bcct_app.patients.actions import assessments
from bcct_app.patients.forms.assessment import USUAL_LENGTHS
from bcct_app.patients.forms.patient import RevisionReasonForm
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import consent, proposals
from bcct_app.photographs.forms.marking import EditMarkingForm, NewMarkingForm, TracingForm
from bcct_app.photographs.models import Photograph, Purpose, View
from bcct_app.photographs.views import htmx

# Left behind, these would go on deciding the grade, whatever was typed.
ONLY_FROM_MARKINGS = [name for name in landmarks.DERIVED if name not in USUAL_LENGTHS]
# What `photographs/desk.html` needs on any page.
DESK = {"caveat": proposals.CAVEAT, "most_tilt": landmarks.MOST_TILT_DEGREES}


@allow(CLINICIANS)
def mark_local(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    patient = (
        get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
        if public_id
        else None
    )
    initial = {"assessed_on": timezone.localdate(), "operator": request.user.username}
    return respond(
        request,
        NewMarkingForm(posted(request), actor=request.user, initial=initial, patient=patient),
    )


@allow(CLINICIANS)
def mark_stored(request: UserRequest, public_id: UUID, then: str = "") -> HttpResponse:
    """Another page may show this at its own address, and say where saving `then` leads."""
    photograph = _measurable(request, public_id)
    operator = request.user.username
    own = photograph.visit.assessments.live().filter(operator=operator).first()
    if own and then:
        return edit_marking(request, own.public_id, public_id, then)
    if own and request.method == "GET":
        return redirect("edit_marking", own.public_id, public_id)
    form = NewMarkingForm(
        posted(request), actor=request.user, initial={"operator": operator}, photograph=photograph
    )
    return respond(request, form, then)


@allow(CLINICIANS)
def edit_marking(
    request: UserRequest, public_id: UUID, picture: UUID | None = None, then: str = ""
) -> HttpResponse:
    """On the stored photograph that is named, or else on a local one."""
    assessment = get_object_or_404(
        Assessment.objects.visible_to(request.user).for_grading(), public_id=public_id
    )
    patient = assessment.visit.patient
    photograph = _measurable(request, picture, visit__patient=patient) if picture else None
    return respond(
        request,
        EditMarkingForm(
            posted(request), actor=request.user, assessment=assessment, photograph=photograph
        ),
        then,
    )


@allow(CLINICIANS)
@require_POST
def trace(request: UserRequest, public_id: UUID) -> JsonResponse:
    return traced(request, _measurable(request, public_id))


def traced(request: UserRequest, photograph: Photograph) -> JsonResponse:
    """Proposes the rest of a marking for the page, and stores nothing."""
    if not settings.PROPOSALS:
        raise Http404
    form = TracingForm(request.POST)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    return JsonResponse(proposals.carry_on(photograph, form.known_points, form.dragged_points))


@allow(CLINICIANS)
def unmark(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessment = get_object_or_404(Assessment.objects.visible_to(request.user), public_id=public_id)
    form = RevisionReasonForm(posted(request), initial={"revision": assessment.revision})
    if form.is_valid():
        with form.catching_errors():
            assessments.correct_assessment(
                actor=request.user,
                assessment=assessment,
                values=dict.fromkeys(["landmarks", *ONLY_FROM_MARKINGS]),
                **form.cleaned_data,
            )
            messages.success(request, "Marking removed. The measures can now be typed.")
            return redirect("correct_assessment", public_id)
    showing.record_assessment(request.user, assessment)
    return form_page(
        request,
        title="Remove the marking",
        caption=f"Patient {assessment.visit.patient.identifier}, {assessment.visit.title}",
        lead=_effect_of_unmarking(assessment),
        form=form,
        button="Remove the marking",
        back=assessment.get_absolute_url(),
    )


def _effect_of_unmarking(assessment: Assessment) -> str:
    if assessment.measures.keys().isdisjoint(USUAL_LENGTHS):
        return (
            "This marking has no scale, so all the measures that it gave are removed with it. "
            "There may then be no grade until you type LBC, BRA and UNR."
        )
    return (
        "LBC, BRA and UNR stay, and can then be changed by hand. The other measures "
        "that the points gave are removed with them, so the grade may change."
    )


def respond(
    request: UserRequest,
    form: NewMarkingForm | EditMarkingForm,
    then: str = "",
    template: str = "photographs/mark.html",
) -> HttpResponse:
    """With the preview, by saving, or with the page."""
    if "preview" in request.GET:
        showing.record_preview(request.user, form)
        return render(request, "photographs/preview.html", {"form": form})
    if form.is_valid() and (saved := form.save()):
        messages.success(request, saved.message)
        return htmx.leave(request, then or saved.assessment.get_absolute_url())
    showing.record_form(request.user, form, "marking.viewed")
    return htmx.page(request, template, {"form": form, **DESK})


def _measurable(request: UserRequest, public_id: UUID, **within: Patient) -> Photograph:
    photographs = (
        consent.viewable(Purpose.CARE).visible_to(request.user).filter(view=View.FRONT, **within)
    )
    return get_object_or_404(photographs, public_id=public_id)
