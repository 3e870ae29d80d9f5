"""Keeping a file's ignored column as one of the unit's own variables."""

from dataclasses import replace
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.exchange import uploads
from bcct_app.exchange.models import Upload
from bcct_app.exchange.shapes import ProposedVariable, ReviewedColumn
from bcct_app.exchange.views.imports import find_import
from bcct_app.patients.forms.variables import VariableForm
from bcct_app.patients.models import Variable
from bcct_app.spreadsheets import Options
from bcct_app.spreadsheets.columns import choice_of


@allow(DATA_MANAGERS)
def keep_column(request: UserRequest, public_id: UUID, number: int) -> HttpResponse:
    run = find_import(request, public_id)
    upload = Upload.objects.only("review", "options").filter(run=run).first()
    columns = (upload.review or {}).get("columns", []) if upload else []
    column = next((each for each in columns if each["position"] == f"#{number}"), None)
    proposal = column.get("variable") if column else None
    if not (upload and column and proposal):
        return redirect(run)

    # In a wide file, the same variable has a column for each visit.
    is_wide = proposal["visit"] and any(each["visit"] for each in columns)
    siblings = [each for each in columns if is_wide and _is_sibling(each, proposal)] or [column]
    initial = _initial(proposal, siblings)
    if not is_wide:  # "BMI baseline" is then a variable of its own.
        initial["label"] = f"{proposal['label']} {proposal['visit']}".strip()
    form = VariableForm(posted(request), initial=initial)
    if form.is_valid():
        with form.catching_errors(), transaction.atomic():
            variable = form.define(request.user)
            choices = {each["position"]: choice_of(each["name"], each["visit"]) for each in columns}
            for each in siblings if variable.level == Variable.Level.VISIT else [column]:
                visit = (each["variable"] or proposal)["visit"] if is_wide else ""
                choices[each["position"]] = choice_of(variable.name, visit)
            options = replace(Options(**upload.options), columns=choices)
            uploads.check(actor=request.user, run=run, options=options)
            messages.success(request, f"“{variable.label}” is now read from this file.")
            return redirect(run)
    return form_page(
        request,
        title="Keep a column as a variable",
        caption=f"{column['title']}: {' · '.join(column['examples'])}",
        form=form,
        button="Keep it",
        back=run.get_absolute_url(),
    )


def _is_sibling(column: ReviewedColumn, proposal: ProposedVariable) -> bool:
    other = column["variable"]
    return bool(other and other["visit"] and other["label"] == proposal["label"])


def _initial(proposal: ProposedVariable, siblings: list[ReviewedColumn]) -> dict[str, object]:
    categories: dict[str, str] = {}
    for column in siblings:
        for category in (column["variable"] or proposal)["categories"]:
            categories.setdefault(category.casefold(), category)
    return {
        "label": proposal["label"],
        "level": Variable.Level.VISIT.value if len(siblings) > 1 else None,
        "kind": "category" if categories else "number",
        "categories": list(categories.values()),
        "unit": proposal["unit"],
    }
