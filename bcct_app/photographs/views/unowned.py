from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.core.pages import posted
from bcct_app.core.staleness import SeenForm, fingerprint
from bcct_app.photographs import unowned
from bcct_app.photographs.models import Photograph


class DeletionForm(SeenForm):
    is_right_database = forms.BooleanField(
        label="This is the right database, and no record is missing from it",
        error_messages={"required": "Check the database first, and then tick the box."},
    )


@allow(ADMINISTRATORS)
def review(request: UserRequest) -> HttpResponse:
    found = unowned.look_for()
    shown = fingerprint({"files": [each.path.name for each in found]})
    form = DeletionForm(posted(request), initial={"seen": shown})
    may_delete = bool(found) and not unowned.are_too_many(found)
    if may_delete and form.is_valid():
        if form.cleaned_data["seen"] != shown:
            messages.error(request, "The files have changed, so none was deleted. Look again.")
            return redirect("unowned_files")
        unowned.delete(actor=request.user, found=found)
        messages.success(request, "The files have been deleted.")
        return redirect("home")
    context = {
        "title": "Files that belong to no record",
        "form": form,
        "files": sorted(found, key=lambda each: each.arrived_at, reverse=True),
        "may_delete": may_delete,
        "owned": Photograph.objects.visible_to(request.user).count(),
        "button": "Delete for good",
        "dangerous": True,
        "back": "/",
    }
    return render(request, "photographs/unowned.html", context)
