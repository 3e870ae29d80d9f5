from uuid import UUID

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.follow_up import schedules
from bcct_app.follow_up.forms import ChangeScheduleForm, NewScheduleForm
from bcct_app.follow_up.models import Schedule


@allow(DATA_MANAGERS)
@require_safe
def index(request: UserRequest) -> HttpResponse:
    listed = Schedule.objects.select_related("study").order_by(
        F("study__key").asc(nulls_first=True)
    )
    return render(request, "follow_up/schedules.html", {"schedules": listed})


@allow(DATA_MANAGERS)
def add(request: UserRequest) -> HttpResponse:
    form = NewScheduleForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            schedule = schedules.add_schedule(actor=request.user, **form.cleaned_data)
            messages.success(request, f"Visits are due at {schedule.in_words}.")
            return redirect("schedules")
    return _page(request, form, title="Set a schedule", button="Save")


@allow(DATA_MANAGERS)
def change(request: UserRequest, public_id: UUID) -> HttpResponse:
    schedule = get_object_or_404(Schedule, public_id=public_id)
    form = ChangeScheduleForm(posted(request), schedule=schedule)
    if form.is_valid():
        with form.catching_errors():
            schedules.change_schedule(actor=request.user, schedule=schedule, **form.cleaned_data)
            schedule.refresh_from_db()
            messages.success(request, f"Visits are due at {schedule.in_words}.")
            return redirect("schedules")
    return _page(request, form, title="Change a schedule", button="Save", caption=schedule)


@allow(DATA_MANAGERS)
def remove(request: UserRequest, public_id: UUID) -> HttpResponse:
    schedule = get_object_or_404(Schedule, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            schedules.remove_schedule(actor=request.user, schedule=schedule)
            messages.success(request, "The schedule is removed.")
            return redirect("schedules")
    lead = "Only the patients of a study that has its own schedule will be listed as due."
    if schedule.study:
        lead = "Its patients will follow the unit's schedule, if there is one."
    return _page(
        request,
        form,
        title="Remove a schedule",
        button="Remove",
        caption=schedule,
        lead=lead,
        dangerous=True,
    )


def _page(
    request: UserRequest, form: Form, *, title: str, button: str, **context: object
) -> HttpResponse:
    back = reverse("schedules")
    return form_page(request, title=title, button=button, form=form, back=back, **context)
