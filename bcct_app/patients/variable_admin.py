"""The unit's own variables in the admin panel."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path, reverse_lazy

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ADMINISTRATORS, DATA_MANAGERS, allow, holds
from bcct_app.core.admin_site import ReadOnlyAdmin, link
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.patients import fragments
from bcct_app.patients.actions.variables import delete_variable, has_been_used, holders
from bcct_app.patients.forms.variables import EditVariableForm, VariableErasureForm, VariableForm
from bcct_app.patients.models import Variable

_LIST = reverse_lazy("admin:patients_variable_changelist")


@allow(DATA_MANAGERS)
def define(request: UserRequest) -> HttpResponse:
    form = VariableForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            messages.success(request, f"{form.define(request.user)} can now be recorded.")
            return redirect(_LIST)
    lead = "It is recorded and exported with the rest, and never affects a grade."
    return form_page(
        request, title="Define a variable", lead=lead, form=form, button="Define", back=_LIST
    )


@allow(DATA_MANAGERS)
def edit(request: UserRequest, public_id: UUID) -> HttpResponse:
    variable = get_object_or_404(Variable, public_id=public_id)
    form = EditVariableForm(posted(request), variable=variable)
    if form.is_valid():
        with form.catching_errors():
            messages.success(request, f"{form.save(request.user)} has been saved.")
            return redirect(_LIST)
    return form_page(
        request,
        title="Edit a variable",
        caption=variable.name,
        form=form,
        button="Save",
        back=_LIST,
    )


@allow(DATA_MANAGERS)
def delete(request: UserRequest, public_id: UUID) -> HttpResponse:
    """With values it is an erasure, and so an administrator's, as a patient's is."""
    variable = get_object_or_404(Variable, public_id=public_id)
    is_used = has_been_used(variable)
    erasing = is_used and holds(request, ADMINISTRATORS)
    data = posted(request)
    form = VariableErasureForm(data, variable=variable) if erasing else Form(data)
    if form.is_valid():
        with form.catching_errors():
            delete_variable(actor=request.user, variable=variable, erasing=erasing)
            messages.success(request, f"{variable} has been deleted.")
            if erasing and fragments.remain():
                messages.warning(request, fragments.REMAIN)
            return redirect(_LIST)
    context = {
        "title": f"Delete {variable}",
        "caption": variable.name,
        "form": form,
        "back": _LIST,
        "count": holders(variable).count(),
        "is_used": is_used,
        "may_delete": erasing or not is_used,
    }
    return render(request, "patients/delete_variable.html", context)


class VariableAdmin(ReadOnlyAdmin):
    list_display = ["variable", "column_name", "of_the", "takes", "values", "remove"]
    buttons = {"Define a variable": "admin:define_variable"}

    def get_urls(self) -> list[URLPattern]:
        return [
            path("new/", define, name="define_variable"),
            path("<uuid:public_id>/edit/", edit, name="edit_variable"),
            path("<uuid:public_id>/delete/", delete, name="delete_variable"),
            *super().get_urls(),
        ]

    def variable(self, variable: Variable) -> str:
        return link(variable.label, "admin:edit_variable", variable)

    def column_name(self, variable: Variable) -> str:
        return variable.name

    def of_the(self, variable: Variable) -> str:
        if variable.patient_reported:
            return f"{variable.level.label}, as she reports it"
        return variable.level.label

    def takes(self, variable: Variable) -> str:
        if variable.categories:
            return ", ".join(variable.categories)
        return f"A number ({variable.unit})" if variable.unit else "A number"

    def values(self, variable: Variable) -> str:
        return f"{holders(variable).count():,}"

    def remove(self, variable: Variable) -> str:
        return link("Delete", "admin:delete_variable", variable)
