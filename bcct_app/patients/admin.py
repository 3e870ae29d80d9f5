"""The managed lists in the admin panel, where two spellings are merged."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path, reverse

from bcct_app.accounts.models import Invitation
from bcct_app.accounts.requests import UserRequest
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.audit.wording import actor_in_words
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.admin_site import ReadOnlyAdmin, link
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.core.staleness import fingerprint
from bcct_app.patients import terms
from bcct_app.patients.actions import limits
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.models import Patient, Term, Variable
from bcct_app.patients.variable_admin import VariableAdmin

admin.site.register(Variable, VariableAdmin)


class TermMergeForm(Form):
    def __init__(self, data: Any, *, duplicate: Term) -> None:
        super().__init__(data)
        self.fields["into"] = forms.ModelChoiceField(
            Term.objects.filter(kind=duplicate.kind).exclude(pk=duplicate.pk),
            label="The spelling to keep",
            to_field_name="public_id",
            empty_label="Choose one",
            error_messages={"required": "Choose the spelling to keep."},
        )
        self.duplicate = duplicate

    def clean(self) -> None:
        """Merging two centres lets some people see more, so it is confirmed with their names."""
        into = self.cleaned_data.get("into")
        widened = limits.widened_by_merging(self.duplicate, into) if into else []
        if not widened:
            return
        names = "; ".join(map(_holder_in_words, widened))
        name = f"widen_{fingerprint({'names': names, 'into': str(into)})[:16]}"
        self.fields[name] = forms.BooleanField(
            label=f"Let these reach the patients of both “{self.duplicate}” and “{into}”: {names}."
        )
        if name not in self.data:
            self.add_error(name, "This widens who may see whom. Tick the box to confirm it.")


class CentreForm(Form):
    centre = forms.CharField(label="Name", help_text="As files and systems will spell it.")


def _holder_in_words(holder: limits.Holder) -> str:
    if isinstance(holder, Invitation):
        return "an unused invitation"
    if isinstance(holder, GroupRule):
        return f"the sign-on group {holder}"
    return actor_in_words(holder.actor_name)


@allow(DATA_MANAGERS)
def add_centre(request: UserRequest) -> HttpResponse:
    back = reverse("admin:patients_term_changelist")
    form = CentreForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            centre = limits.add_centre(actor=request.user, name=form.cleaned_data["centre"])
            messages.success(request, f"{centre} is in the list of centres.")
            return redirect(back)
    lead = "Accounts and API keys can then be limited to it, before it has any patient."
    return form_page(request, title="Add a centre", lead=lead, form=form, button="Add", back=back)


@allow(DATA_MANAGERS)
def merge(request: UserRequest, public_id: UUID) -> HttpResponse:
    duplicate = get_object_or_404(Term, public_id=public_id)
    back = reverse("admin:patients_term_changelist")
    form = TermMergeForm(posted(request), duplicate=duplicate)
    if form.is_valid():
        with form.catching_errors():
            merge_terms(actor=request.user, duplicate=duplicate, **form.cleaned_data)
            messages.success(request, "The two spellings are now one.")
            return redirect(back)
    count = Patient.objects.visible_to(request.user).filter(terms.is_used_by(duplicate)).count()
    return form_page(
        request,
        title="Merge two spellings",
        caption=f"{duplicate.get_kind_display()}: {duplicate}",
        lead=f"“{duplicate}” is in the record of {count:,} patient{pluralize(count)}. It will "
        "be replaced there, and whenever it is typed or imported again. This cannot be undone.",
        form=form,
        button="Merge",
        dangerous=True,
        back=back,
    )


@admin.register(Term)
class TermAdmin(ReadOnlyAdmin):
    buttons = {"Add a centre": "admin:add_centre"}
    list_display = ["name", "kind", "patients", "same_as_another"]
    list_display_links = None
    list_filter = ["kind"]
    search_fields = ["name"]
    fields = ["name", "kind"]

    def get_urls(self) -> list[URLPattern]:
        return [
            path("new-centre/", add_centre, name="add_centre"),
            path("<uuid:public_id>/merge/", merge, name="merge_term"),
            *super().get_urls(),
        ]

    def patients(self, term: Term) -> int:
        # The lists are the whole unit's, and so is how much each entry is used.
        return Patient.objects.unscoped().filter(terms.is_used_by(term)).count()

    @admin.display(description="Another spelling of the same?")
    def same_as_another(self, term: Term) -> str:
        return link("Merge", "admin:merge_term", term)
