from uuid import UUID

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.downloads import keeping
from bcct_app.downloads.models import Download, patients_beside


@allow(CLINICIANS)
@require_safe
def page(request: UserRequest, public_id: UUID) -> HttpResponse:
    download = _find(request, public_id)
    if download is None:
        return _gone(request)
    return render(request, "downloads/download.html", {"download": download})


@allow(CLINICIANS)
@require_GET
def file(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    download = _find(request, public_id)
    if download is None or not download.recipe.release():
        return _gone(request)
    try:
        patients = patients_beside(download.path).read_text().split()
        opened = download.path.open("rb")
    except FileNotFoundError:  # It has just been discarded.
        return _gone(request)
    trail.record_read(
        actor=request.user,
        action="file.downloaded",
        subject=download.job,
        after={"file": download.name},
        read=map(UUID, patients),
    )
    return FileResponse(opened, as_attachment=True, filename=download.name)


def _find(request: UserRequest, public_id: UUID) -> Download | None:
    for download in keeping.ready_for(request.user):
        if download.job.public_id == public_id:
            return download
    return None


def _gone(request: UserRequest) -> HttpResponse:
    return render(request, "downloads/gone.html", status=410)
