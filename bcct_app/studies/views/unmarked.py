from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.patients import showing
from bcct_app.studies import unmarked

ROWS_A_PAGE = 50


@allow(CLINICIANS)
def listing(request: UserRequest) -> HttpResponse:
    photographs = unmarked.for_clinicians(request.user)
    page = Paginator(photographs, ROWS_A_PAGE).get_page(request.GET.get("page"))
    showing.record_list(request.user, "unmarked.listed", (each.visit.patient for each in page))
    return render(request, "studies/unmarked.html", {"page": page})
