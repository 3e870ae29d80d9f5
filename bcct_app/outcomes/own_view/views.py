from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.downloads.sending import send
from bcct_app.outcomes import downloads
from bcct_app.outcomes.own_view import unhappy
from bcct_app.outcomes.own_view.forms import OwnViewForm, SheetForm
from bcct_app.outcomes.own_view.sheet import Sheet
from bcct_app.outcomes.question import Window
from bcct_app.outcomes.views import PAGE_SIZE
from bcct_app.patients import showing


@allow(CLINICIANS)
def unhappy_patients(request: UserRequest) -> HttpResponse:
    if not (form := OwnViewForm(request.GET, request.user)).is_valid():
        return redirect(form.address)
    question = form.report().question
    found = unhappy.find(question)
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    showing.record_list(request.user, "outcomes.listed", (each.visit.patient for each in page))
    limits = question.only.sentences
    if question.window != Window():
        limits = [*limits, f"Visits {question.window}."]
    context = {
        "title": "Unhappy with a good result",
        "back": form.address,
        "page": page,
        "waiting": sum(not (each.is_followed or each.is_order_unknown) for each in found),
        "limits": limits,
    }
    return render(request, "outcomes/own_view/unhappy.html", context)


@allow(CLINICIANS)
def sheet_page(request: UserRequest) -> HttpResponse:
    form = SheetForm(request.GET, request.user)
    sheet = form.sheet() if form.is_valid() else None
    context = {"title": Sheet.title, "form": form, "sheet": sheet}
    return render(request, "outcomes/own_view/sheet.html", context)


@allow(CLINICIANS)
def sheet_pdf(request: UserRequest) -> HttpResponseBase:
    if not (form := SheetForm(request.GET, request.user)).is_valid():
        return redirect(f"{reverse('patient_sheet')}?{form.query}")
    return send(request, downloads.PatientSheet(request.user, form.query))
