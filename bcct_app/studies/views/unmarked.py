from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.studies import unmarked

ROWS_A_PAGE = 50


@allow(CLINICIANS)
def listing(request: UserRequest) -> HttpResponse:
    photographs = unmarked.for_clinicians(request.user)
    page = Paginator(photographs, ROWS_A_PAGE).get_page(request.GET.get("page"))
    trail.record_read(actor=request.user, action="patients.listed")
    return render(request, "studies/unmarked.html", {"page": page})
