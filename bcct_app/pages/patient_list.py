"""Finding a patient, or starting the record of one who is not found."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.pages import posted
from bcct_app.patients import lookalikes, showing
from bcct_app.patients.actions import records
from bcct_app.patients.forms.search import NewPatientForm, PatientFilter
from bcct_app.patients.models import Assessment

PAGE_SIZE = 25


@allow(CLINICIANS)
def index(request: UserRequest) -> HttpResponse:
    form = PatientFilter(request)
    if form.is_posted and form.is_valid():
        return _answer_search(request, form)
    patients = form.patients().prefetch_related("former_identifiers").order_by("-updated_at", "-pk")
    page = Paginator(patients, PAGE_SIZE).get_page(request.GET.get("page"))
    assessments = (
        Assessment.objects.visible_to(request.user).live().filter(visit__patient__in=list(page))
    )
    in_order = list(assessments.for_grading().by_date())
    latest = {each.visit.patient_id: each for each in in_order}
    rows = [(patient, latest.get(patient.pk)) for patient in page]
    # Any other visit of hers that has no date may really be the latest.
    unordered = {
        each.visit.patient_id
        for each in in_order
        if each.visit.date is None and each.visit != latest[each.visit.patient_id].visit
    }
    is_search = form.is_valid() and form.cleaned_data["q"]
    showing.record_list(request.user, "patients.searched" if is_search else "patients.listed", page)
    context = {"form": form, "page": page, "rows": rows, "unordered": unordered}
    return render(request, "pages/patients.html", context)


@allow(CLINICIANS)
def register(request: UserRequest) -> HttpResponse:
    """The list posts here. This page is seen only if there is something to ask or to mend."""
    form = NewPatientForm(posted(request), actor=request.user)
    if form.is_valid():
        with form.catching_errors():
            patient, is_new = records.register_patient(actor=request.user, values=form.values)
            messages.success(request, "New patient." if is_new else "She already has a record.")
            return redirect(patient)
    showing.record_typed(request.user, form)
    context = {
        "title": "New patient",
        "form": form,
        "button": "Start her record",
        "back": reverse("patients"),
    }
    return render(request, "patients/form_page.html", context)


def _answer_search(request: UserRequest, form: PatientFilter) -> HttpResponse:
    match = lookalikes.sure_match(request.user, form.cleaned_data["q"])
    if match is None or not form.patients().contains(match.patient):
        return redirect(form.address)
    found = filter(None, (match.patient, match.other))
    showing.record_list(request.user, "patients.searched", found)
    if match.caution:
        messages.warning(request, match.caution)
    return redirect(match.patient)
