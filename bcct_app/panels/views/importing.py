"""The file stays in the browser and is sent again at each step, so no upload is ever stored."""

import hashlib
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django_htmx.http import HttpResponseClientRedirect

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit.trail import Actor
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import posted
from bcct_app.panels.change_sheets import ChangeSheet
from bcct_app.panels.importing import Summary, import_ratings
from bcct_app.panels.models import Panel
from bcct_app.panels.sheets import Sheet
from bcct_app.panels.views.steps import not_while_rating
from bcct_app.patients import showing
from bcct_app.spreadsheets import Refused
from bcct_app.spreadsheets.forms import UploadForm
from bcct_app.spreadsheets.results import printable
from bcct_app.tables import (
    ENCODINGS,
    SeveralSheets,
    Unreadable,
    WrongEncoding,
    encoding_warning,
    without_options,
)

MOST_FAULTS_SHOWN = 100


@allow(DATA_MANAGERS)
@not_while_rating
def upload(request: UserRequest, panel: Panel) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if request.method != "POST":
        return render(request, "panels/import.html", {"panel": panel, "form": form})
    if not form.is_valid():
        return render(request, "panels/import_check.html", {"faults": form.errors["file"]})

    content = form.cleaned_data["file"].read()
    digest = hashlib.sha256(content).hexdigest()
    # Answers about the last file say nothing of this one.
    said = request.POST if request.POST.get("digest") == digest else QueryDict()
    context: dict[str, Any] = {"panel": panel, "digest": digest}
    context["chosen_sheet"] = said.get("sheet", "")
    encoding = said.get("encoding", "")
    context |= {"encodings": ENCODINGS, "chosen_encoding": encoding}
    try:
        sheet = (ChangeSheet if panel.is_change else Sheet).from_file(
            content, sheet=context["chosen_sheet"], encoding=encoding, answers=said.dict()
        )
        context["encoding_warning"] = without_options(encoding_warning(sheet.table))
        context["offers_encodings"] = bool(encoding or context["encoding_warning"])
        # Any column of small numbers or grades could pass for a rater, so each has to be ticked.
        offered = {f"{sheet.table.sheet}:{s.column.index}": s for s in sheet.candidates if s.rater}
        ticked = offered.keys() & said.getlist("read")
        ignored = [source.column.index for key, source in offered.items() if key not in ticked]
        sheet = replace(sheet, ignored=ignored)
        context |= {"sheets": sheet.table.sheets, "unread": sheet.unread, "ticked": ticked}
        context["columns"] = [(key, s, sheet.examples(s.column)) for key, s in offered.items()]
        if offered and not ticked:
            return render(request, "panels/import_check.html", context)
        context |= {"questions": [(each, said.get(each.name)) for each in sheet.questions]}
        if not sheet.open_questions:
            # The button carries what it was offered for, lest a late change be stored unseen.
            target = panel.open_round
            source = (digest, sheet.table.sheet, sheet.table.encoding)
            choices = (source, sheet.ignored, context["questions"], target)
            context["checked"] = hashlib.sha256(repr(choices).encode()).hexdigest()
            dry_run = said.get("store") != context["checked"]
            summary = _import(request.user, panel, sheet, dry_run=dry_run)
            context["summary"] = summary
            if not dry_run:
                count = sum(summary.ratings.values())
                messages.success(request, f"Imported {count} rating{pluralize(count)}.")
                return HttpResponseClientRedirect(panel.get_absolute_url())
    except SeveralSheets as several:
        context["sheets"] = several.names
    except Unreadable as fault:
        context["faults"] = [without_options(str(fault))]
        context["offers_encodings"] = bool(encoding) or isinstance(fault, WrongEncoding)
    except ValidationError as refusal:
        context["faults"] = refusal.messages[:MOST_FAULTS_SHOWN]
    return render(request, "panels/import_check.html", context)


def _import(actor: Actor, panel: Panel, sheet: Sheet, *, dry_run: bool) -> Summary:
    """A fault may tell of her visits, or name her as a look-alike, so it goes on her trail."""
    try:
        return import_ratings(actor=actor, panel=panel, sheet=sheet, dry_run=dry_run)
    except Refused as refusal:
        shown = "\n".join(refusal.messages[:MOST_FAULTS_SHOWN])
        # If the cells themselves were at fault, this refuses again, and no record was looked at.
        in_file = {entry.keys["patient_id"] for entry in sheet.entries()}
        if not sheet.has_case_numbers:
            quoted = [each for each in in_file if f"“{printable(each)}”" in shown]
            showing.record_mentions(actor, showing.ids_named(actor, quoted, alike=True))
        raise
