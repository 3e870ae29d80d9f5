from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import ADMINISTRATORS, CLINICIANS, allow
from bcct_app.core.pages import posted
from bcct_app.pages import upkeep
from bcct_app.pages.patient_summary import PatientSummary
from bcct_app.patients import showing, variables
from bcct_app.patients.actions import erasure, later_operations, merging, records
from bcct_app.patients.forms import patient as forms
from bcct_app.patients.forms.merge import MergeForm, SameVisitsForm
from bcct_app.patients.history import entries, ids_in_trail, others_in
from bcct_app.patients.models import Operation, Patient, Variable

PAGE_SIZE = 25


@allow(CLINICIANS)
@require_safe
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = _open(request, public_id)
    trail.record_view(request.user, patient)
    summary = PatientSummary.of(request.user, patient)
    defined = variables.defined()
    context = {
        "patient": patient,
        "summary": summary,
        "course": summary.course,
        "variables": defined,
        # What she reports herself stands beside the grade instead.
        "unreported": {name: each for name, each in defined.items() if not each.patient_reported},
        "has_own_variables": any(each.level == Variable.Level.PATIENT for each in defined.values()),
    }
    return render(request, "pages/patient.html", context)


@allow(CLINICIANS)
@require_safe
def history(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = _open(request, public_id)
    events = trail.changes(ids_in_trail(patient)).select_related("detail")
    page = Paginator(events, PAGE_SIZE).get_page(request.GET.get("page"))
    trail.record_view(request.user, patient)
    showing.record_mentions(request.user, others_in(request.user, patient, page))
    context = {"patient": patient, "page": page, "entries": entries(request.user, patient, page)}
    return render(request, "pages/history.html", context)


@allow(CLINICIANS)
def edit(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = _open(request, public_id)
    form = forms.PatientForm(posted(request), actor=request.user, patient=patient)
    if form.is_valid():
        with form.catching_errors():
            records.correct_patient(
                actor=request.user,
                patient=patient,
                values=form.values,
                revision=form.cleaned_data["revision"],
                reason=form.cleaned_data["reason"],
            )
            messages.success(request, "Details saved.")
            return redirect(patient)
    showing.record_typed(request.user, form, besides=patient)
    title = "Identifier, treatment and variables" if form.variables else "Identifier and treatment"
    return _form_page(request, patient, title=title, form=form, button="Save")


@allow(CLINICIANS)
def add_operation(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = _open(request, public_id)
    form = forms.OperationForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            later_operations.add_operation(actor=request.user, patient=patient, **form.cleaned_data)
            messages.success(request, "Operation added.")
            return redirect(patient)
    return _form_page(
        request,
        patient,
        title="Add a later operation",
        lead="Visits after a mastectomy, or after surgery to the other breast, have no grade.",
        form=form,
        button="Add operation",
    )


@allow(CLINICIANS)
def remove_operation(request: UserRequest, public_id: UUID) -> HttpResponse:
    operation = get_object_or_404(Operation.objects.visible_to(request.user), public_id=public_id)
    form = forms.ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            later_operations.remove_operation(
                actor=request.user, operation=operation, **form.cleaned_data
            )
            messages.success(request, "Operation removed.")
            return redirect(operation.patient)
    return _form_page(
        request,
        operation.patient,
        title="Remove an operation",
        lead=f"{operation}, {operation.date:%d %b %Y}.",
        form=form,
        button="Remove operation",
    )


@allow(CLINICIANS)
def merge(request: UserRequest, public_id: UUID) -> HttpResponse:
    """A merge cannot be undone, so both records are shown first, with all that is in the way."""
    patient = _open(request, public_id)
    form = MergeForm(posted(request), actor=request.user, duplicate=patient)
    context: dict[str, object] = {"patient": patient, "form": form}
    if not form.is_valid():
        trail.record_view(request.user, patient)
        showing.record_typed(request.user, form, besides=patient, field="into")
        return render(request, "pages/merge.html", context)

    into = form.cleaned_data["into"]
    is_confirmed = request.POST.get("confirmed") == str(into.public_id)
    visits = SameVisitsForm(request.POST if is_confirmed else None, duplicate=patient, into=into)
    if visits.is_valid():
        with form.catching_errors():
            merging.merge_patients(
                actor=request.user,
                duplicate=patient,
                same_visits=visits.same_visits,
                **form.cleaned_data,
            )
            messages.success(request, "The two records are now one.")
            return redirect(into)
    trail.record_view(request.user, patient)
    trail.record_view(request.user, into)
    context |= {"into": into, "visits": visits, "variables": variables.defined()}
    return render(request, "pages/merge.html", context)


@allow(ADMINISTRATORS)
def erase(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = _open(request, public_id)
    is_reviewing = request.GET.get("from") == "retention"
    form = forms.ErasureForm(posted(request), patient=patient)
    if form.is_valid():
        with form.catching_errors():
            erasure.erase_patient(actor=request.user, patient=patient)
            messages.success(request, "The patient has been erased.")
            for warning in upkeep.beyond_erasure():
                messages.warning(request, warning)
            return redirect("retention" if is_reviewing else "patients")
    return _form_page(
        request,
        patient,
        title="Erase this patient",
        lead="Everything about her is deleted, and this cannot be undone. The audit trail keeps "
        "only that something happened. Backups and exports made before now still hold her. "
        "Restoring such a backup here erases her again, but on a new server she would return. "
        "So keep a note of this erasure somewhere else.",
        form=form,
        button="Erase for good",
        dangerous=True,
    )


def _open(request: UserRequest, public_id: UUID) -> Patient:
    return get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)


def _form_page(
    request: UserRequest, patient: Patient, *, title: str, button: str, **context: object
) -> HttpResponse:
    trail.record_view(request.user, patient)
    context |= {"caption": f"Patient {patient.identifier}", "back": patient.get_absolute_url()}
    return render(request, "patients/form_page.html", {"title": title, "button": button, **context})
