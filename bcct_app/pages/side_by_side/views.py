import io
from uuid import UUID

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.filenames import download_name
from bcct_app.grading.grader import Grader
from bcct_app.pages.side_by_side.changes import Changes
from bcct_app.pages.side_by_side.choosing import (
    BLINDED,
    PairForm,
    candidates_of,
    is_blinded,
    query_for,
)
from bcct_app.pages.side_by_side.pictures import Pictures
from bcct_app.patients.models import Patient


@allow(CLINICIANS)
@require_safe
def page(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    trail.record_read(
        actor=request.user, action="patient.visits_compared", subject=patient, patient=patient
    )
    candidates = candidates_of(request.user, patient)
    context: dict[str, object] = {"patient": patient}
    if len(candidates) < 2:
        return render(request, "pages/side_by_side.html", context)
    context["form"] = form = PairForm(request.GET, candidates)
    if form.is_valid() and is_blinded(request.user, form.pair):
        form.add_error(None, BLINDED)
    if form.is_valid():
        pictures = Pictures(form.pair, form.preferred)
        changes = Changes(form.pair, Grader.active())
        query = query_for(form.pair, form.preferred)
        earlier, later = map(candidates.index, form.pair)
        context |= {
            "form": PairForm(query, candidates) if len(candidates) > 2 else None,
            "pictures": pictures,
            "changes": changes,
            "columns": zip(pictures.panes, changes.readings, changes.tags, strict=True),
            "has_later_visit": later < len(candidates) - 1,
            "has_visit_between": later - earlier > 1,
            "query": urlencode(query),
        }
    return render(request, "pages/side_by_side.html", context)


@allow(CLINICIANS)
@require_safe
def pdf(request: UserRequest, public_id: UUID) -> HttpResponse | FileResponse:
    from bcct_app.pages.side_by_side import sheet

    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    candidates = candidates_of(request.user, patient)
    form = PairForm(request.GET, candidates)
    if not form.is_valid() or is_blinded(request.user, form.pair):
        return page(request, public_id)  # It says what is wrong.
    content = sheet.produce(
        user=request.user,
        candidates=candidates,
        pictures=Pictures(form.pair, form.preferred),
        with_photographs=request.GET.get("photographs") == "yes",
    )
    name = download_name(f"side-by-side-{public_id.hex[:8]}", "pdf")
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)
