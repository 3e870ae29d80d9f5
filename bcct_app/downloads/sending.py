"""Answering a request for a file: with the file if it is small, or else with a job's page."""

import tempfile

from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.models import Conflict
from bcct_app.downloads import keeping
from bcct_app.downloads.models import Download
from bcct_app.downloads.recipes import Recipe
from bcct_app.jobs import queue

TASK = "bcct_app.downloads.tasks.make"
MOST_UNFINISHED = 3  # For each account.


class TooMany(Conflict):
    def __init__(self) -> None:
        super().__init__(
            f"{MOST_UNFINISHED} files are being made for you already. "
            "Wait for one, or cancel it, then ask again. They are listed on the home page."
        )


def send(request: UserRequest, recipe: Recipe) -> HttpResponseBase:
    """For a link or a lone button, which has no form to show a refusal on."""
    try:
        return send_or_refuse(request, recipe)
    except TooMany as refusal:
        messages.error(request, refusal.message)
        return redirect("home")


def send_or_refuse(request: UserRequest, recipe: Recipe) -> HttpResponseBase:
    if not recipe.is_long():
        return _at_once(recipe)
    if _is_speculative(request):
        return HttpResponse(status=412)  # A browser drops a refusal, and asks again at the tap.
    return redirect(ask_for(recipe).job)


@transaction.atomic
def ask_for(recipe: Recipe) -> Download:
    """The same file is not made twice at once. One that is ready is made anew."""
    keeping.lock()
    recipe_class = f"{type(recipe).__module__}.{type(recipe).__qualname__}"
    unfinished = [each for each in keeping.kept_for(recipe.user) if each.is_being_made]
    for each in unfinished:
        if each.recipe_class == recipe_class and each.choices == recipe.choices:
            return each
    if len(unfinished) >= MOST_UNFINISHED:
        raise TooMany
    return Download.objects.create(
        job=queue.enqueue(actor=recipe.user, title=recipe.title, task=TASK, arguments={}),
        user=recipe.user,
        access=keeping.access_of(recipe.user),
        recipe_class=recipe_class,
        choices=recipe.choices,
        name=recipe.name,
    )


def _at_once(recipe: Recipe) -> FileResponse:
    # Written whole before it is sent, so that a failure cannot pass for a shorter file.
    file = tempfile.TemporaryFile()  # noqa: SIM115  (The response closes it.)
    try:
        recipe.write(file, lambda done, total: None)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=recipe.name)


def _is_speculative(request: UserRequest) -> bool:
    purposes = (request.headers.get(name, "") for name in ("Sec-Purpose", "Purpose", "X-Moz"))
    return request.method == "HEAD" or any("prefetch" in each for each in purposes)
