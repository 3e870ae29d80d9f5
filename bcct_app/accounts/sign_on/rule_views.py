"""The administrator's pages for what each group is given."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy

from bcct_app.accounts import limits
from bcct_app.accounts.requests import UserRequest
from bcct_app.accounts.sign_on import rules
from bcct_app.accounts.sign_on.models import LONGEST_GROUP, GroupRule
from bcct_app.core.access import ADMINISTRATORS, Role, allow
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.core.staleness import SeenForm, fingerprint

GROUPS = reverse_lazy("admin:sign_on_grouprule_changelist")


class RuleForm(SeenForm):
    group = forms.CharField(
        label="Group",
        help_text="Exactly as the provider sends it: a name, a path such as /bcct/porto, or an ID.",
        max_length=LONGEST_GROUP,
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )
    role = forms.ChoiceField(
        label="Role",
        choices=[*Role.choices, ("", "None: this group only gives centres")],
        required=False,
        widget=forms.RadioSelect,
    )
    every_centre = forms.BooleanField(label="Every patient, of any centre or none", required=False)

    def __init__(self, data: Any, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        limits.add_field(self, initial["centres"])
        self.fields["centres"].label = "Or only the patients of"
        self.fields["centres"].help_text = ""


@allow(ADMINISTRATORS)
def edit_rule(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    rule = get_object_or_404(GroupRule, public_id=public_id) if public_id else None
    values = rules.values_of(rule or GroupRule(role=Role.CLINICIAN))
    form = RuleForm(posted(request), initial={**values, "seen": fingerprint(values)})
    if form.is_valid():
        with form.catching_errors():
            saved = rules.save_rule(actor=request.user, rule=rule, **form.cleaned_data)
            messages.success(request, f"Saved the group {saved}.")
            return redirect(str(GROUPS))
    title = "Change a sign-on group" if rule else "Add a sign-on group"
    context = {"title": title, "form": form, "button": "Save", "back": GROUPS, "rule": rule}
    return render(request, "accounts/sign_on/rule.html", context)


@allow(ADMINISTRATORS)
def remove_rule(request: UserRequest, public_id: UUID) -> HttpResponse:
    rule = get_object_or_404(GroupRule, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            rules.remove_rule(actor=request.user, rule=rule)
            messages.success(request, f"Removed the group {rule}.")
            return redirect(str(GROUPS))
    return form_page(
        request,
        title="Remove this sign-on group?",
        caption=rule,
        lead="Its members lose at once what it gave them. Anyone left with no role is signed out.",
        form=form,
        button="Remove group",
        back=GROUPS,
        dangerous=True,
    )
