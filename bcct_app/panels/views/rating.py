"""The rater's pages. A seat on the panel opens them, whatever the account's role."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ALL_ROLES, allow
from bcct_app.panels import presenters, rating, results, showing
from bcct_app.panels.models import Case, Rater, Round
from bcct_app.panels.rating import Sitting
from bcct_app.photographs import viewing
from bcct_app.photographs.models import Purpose


@allow(ALL_ROLES)
def overview(request: UserRequest, public_id: UUID) -> HttpResponse:
    rater = _seat(request, public_id)
    if rater.left_at:
        return _dropped(request, rater)
    current = rater.panel.open_round
    sitting = Sitting(rater, current) if current else None
    context = {"panel": rater.panel, "sitting": sitting}
    return render(request, "panels/sitting.html", context)


@allow(ALL_ROLES)
def case(request: UserRequest, public_id: UUID, round: int, number: int) -> HttpResponse:
    is_saving = request.method == "POST"
    rater = _seat(request, public_id)
    if rater.left_at and not is_saving:  # An answer is refused with a reason of its own.
        return _dropped(request, rater)
    sitting = Sitting(rater, get_object_or_404(Round, panel=rater.panel, number=round))
    if is_saving:
        return _save(request, sitting, number)
    if not (case := _shown(sitting, number)):
        messages.warning(request, "That case is not open for rating.")
        return redirect("rate", public_id)

    earlier, answers = results.of_case(case), sitting.answers(case)
    context = {
        "panel": rater.panel,
        "sitting": sitting,
        "case": case,
        "photographs": showing.photographs(case),
        "questions": presenters.choices(rater, answers, earlier),
        "saved": {question: answers.get(question, "") for question in earlier.scale.questions},
        "last_round": max(earlier.answers, default=None),
        "previous": sitting.before(case),
    }
    return render(request, "panels/rate.html", context)


@allow(ALL_ROLES)
def photograph(
    request: UserRequest, public_id: UUID, round: int, number: int, place: int
) -> HttpResponseBase:
    rater = _seat(request, public_id)
    if rater.left_at:
        return _dropped(request, rater)
    get_object_or_404(Round, panel=rater.panel, number=round, closed_at=None)
    case = get_object_or_404(showing.shown(rater.panel), number=number)
    if not (found := dict(enumerate(showing.photographs(case), 1)).get(place)):
        raise Http404
    return viewing.respond(actor=request.user, photograph=found.photograph, purpose=Purpose.REVIEW)


def _save(request: UserRequest, sitting: Sitting, number: int) -> HttpResponse:
    """The page's script saves each answer as it is chosen, and its buttons save and move on."""
    panel, is_script = sitting.rater.panel, not request.accepts("text/html")
    sent = {question: request.POST.get(question, "") for question in panel.scale.questions}
    # An answer that this tab has not changed may be older than one from another tab.
    changed = {name: new for name, new in sent.items() if new != request.POST.get(f"saved_{name}")}
    try:
        if not (case := panel.cases.filter(number=number).first()):
            raise ValidationError(rating.GONE)
        rating.save_rating(
            actor=request.user, rater=sitting.rater, round=sitting.round, case=case, answers=changed
        )
    except ValidationError as refusal:
        if is_script:
            return JsonResponse({"refusal": refusal.messages[0]}, status=409)
        messages.error(request, refusal.messages[0])
        return redirect("home") if sitting.rater.left_at else redirect("rate", panel.public_id)
    if is_script:
        return JsonResponse({"done": sitting.done})
    for question, stored in sitting.answers(case).items():
        if stored and sent[question] not in ("", stored):
            messages.warning(
                request,
                f"You changed {case} in another tab or window, and the newer answer was kept. "
                f"{panel.scale.questions[question]}: {panel.scale.answers[stored]}.",
            )
    step = sitting.before if "back" in request.POST else sitting.after
    if case in sitting.cases and (target := step(case)):
        args = [panel.public_id, sitting.round.number, target.number]
        return redirect(reverse("rate_case", args=args))
    return redirect("rate", panel.public_id)


def _seat(request: UserRequest, public_id: UUID) -> Rater:
    return get_object_or_404(request.user.seats.all(), panel__public_id=public_id)


def _dropped(request: UserRequest, rater: Rater) -> HttpResponse:
    return render(request, "panels/dropped.html", {"panel": rater.panel}, status=404)


def _shown(sitting: Sitting, number: int) -> Case | None:
    cases = [] if sitting.round.closed_at else sitting.cases
    return next((case for case in cases if case.number == number), None)
