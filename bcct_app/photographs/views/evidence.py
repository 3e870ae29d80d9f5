"""The data manager's report of how near proposals come to the unit's own markings."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.landmarks import Origin
from bcct_app.clinical.marking_errors import PORTO_OPERATORS
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.photographs import evidence
from bcct_app.photographs.evidence import GroupFigures
from bcct_app.photographs.models import ProposalReport

FEWEST_MARKINGS = 30  # With fewer, a 95th percentile rests on one photograph.

# Each kind of error, and the operators' kind to set beside it.
_ROWS = {
    "lbc": ("LBC, with no click", "lbc"),
    "lbc_traced": ("LBC, from the notch and nipples", "lbc"),
    "notch": ("Notch", "notch"),
    "nipple": ("Nipple", "nipple"),
    "outline_end": ("End of an outline", "outline_end"),
}


@allow(DATA_MANAGERS)
def report(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect(evidence.start(request.user))
    latest = ProposalReport.objects.order_by("pk").last()
    figures = latest.figures if latest else {}
    context = {
        "report": latest,
        "by_hand": _presented(figures, Origin.HAND),
        "confirmed": _presented(figures, Origin.PROPOSAL),
        "markings": evidence.markings(request.user).count(),
        "most_photographs": evidence.MOST_PHOTOGRAPHS,
        "is_on": settings.PROPOSALS,
    }
    return render(request, "photographs/evidence.html", context)


def _presented(figures: dict[str, GroupFigures], origin: Origin) -> dict[str, Any] | None:
    if origin not in figures:
        return None
    group, own_operators = figures[origin], figures[evidence.OPERATORS]["errors"]
    rows = [
        (label, group["errors"].get(kind), own_operators.get(theirs), PORTO_OPERATORS[theirs])
        for kind, (label, theirs) in _ROWS.items()
    ]
    return {
        "counts": group["counts"],
        "rows": rows,
        "has_own_operators": bool(own_operators),
        "is_few": group["counts"]["markings"] < FEWEST_MARKINGS,
    }
