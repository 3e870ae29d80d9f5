"""Doing a write once, however often it is sent with the same Idempotency-Key.

The reply's row is inserted first, in the transaction of the write. A concurrent retry waits on
its unique constraint, and a crash takes back the row and the write together.
"""

import hashlib
import json
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api.models import Reply
from bcct_app.api.problems import Problem
from bcct_app.audit import trail
from bcct_app.patients import sync
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient, Removal

HEADER = "Idempotency-Key"
LONGEST = 255
KEPT_FOR = timedelta(hours=24)
_BLANK: dict[str, Any] = {"request": "", "body": "", "patient": None, "told_of": {}}


def once(
    key: ApiKey,
    request: Request,
    answer: Callable[[], Response],
    patients: set[UUID],
    records: set[UUID],
    may_quote_anyone: bool,
) -> Response:
    """`answer` adds what it tells of to `patients` and `records`, and so does a replay."""
    name, fingerprint = request.headers[HEADER], _fingerprint(request)
    is_correction = request.method == "PATCH"
    if is_correction:
        # Release 1.0.0 ignored a PATCH's key, so a program may send the same with each. What a
        # PATCH says therefore names its reply, and those of one key and address share a print.
        name, fingerprint = f"{fingerprint} {name}", _digest(f"{request.path} {name}")
    elif not 0 < len(name) <= LONGEST:
        raise Problem(400, f"An {HEADER} has 1 to {LONGEST} characters. A UUID works well.")
    with transaction.atomic():
        reply, is_new = Reply.objects.get_or_create(
            key=key, idempotency_key=_digest(name), defaults={"request": fingerprint}
        )
        if not is_new:
            replayed = _replay(reply, fingerprint)
            patients.update(map(UUID, reply.told_of.get("patients", ())))
            records.update(map(UUID, reply.told_of.get("records", ())))
            if reply.patient:  # Release 1.0.0 kept only this.
                patients.add(reply.patient)
            return replayed
        response = answer()
        if response.status_code >= 500:
            transaction.set_rollback(True)
        elif response.status_code >= 400:
            reply.delete()  # Nothing was done, so the corrected call may use the same key.
        else:
            reply.told_of = {"patients": [*patients], "records": [*records]}
            _keep(reply, response, () if may_quote_anyone else patients)
            if is_correction:  # Or setting a value back would pass for a retry, and not be done.
                Reply.objects.filter(key=key, request=fingerprint).exclude(pk=reply.pk).delete()
        return response


def discard_old() -> None:
    old = Reply.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():  # Deleting nothing would still wait for SQLite's write lock.
        old.delete()


def blank_replies(patient: Patient) -> None:
    """The rows stay, or a late retry would store her again.

    A reply about no one patient may quote an uploaded file, so those are blanked too.
    """
    ids = ids_in_trail(patient)
    former_owners = trail.about(ids).values("patient")
    hers = Q(patient__in=ids) | Q(patient__in=former_owners) | Q(patient=None)
    Reply.objects.filter(hers).update(**_BLANK)


def blank_replies_holding(name: str) -> None:
    """Those that may give a value of this variable, as a reply about an uploaded file may."""
    holding = Q(body__contains=json.dumps(name)) | Q(patient=None)
    Reply.objects.filter(holding).update(**_BLANK)


def _keep(reply: Reply, response: Response, patients: Collection[UUID]) -> None:
    reply.status = response.status_code
    reply.headers = {name: value for name, value in response.items() if name != "Content-Type"}
    reply.body = json.dumps(response.data, cls=JSONEncoder)
    reply.patient = next(iter(patients)) if len(patients) == 1 else None
    reply.save()


def _replay(reply: Reply, fingerprint: str) -> Response:
    if not reply.request:
        raise Problem(
            410,
            "This call was carried out, but its reply went when a patient or a variable was "
            "erased. Do not send it again.",
            headers={name: value for name, value in reply.headers.items() if name == "Location"},
        )
    if _tells_of_someone_who_left(reply):
        raise Problem(
            410,
            "This call was carried out, but its reply may tell of a patient who has since left "
            "your centres. Do not send it again.",
        )
    if reply.request != fingerprint:
        raise Problem(422, f"This {HEADER} was used for a different call. Use a new one.")
    headers = reply.headers | {"Idempotent-Replayed": "true"}
    return Response(json.loads(reply.body), reply.status, headers=headers)


def _tells_of_someone_who_left(reply: Reply) -> bool:
    gone = sync.removals(reply.key).filter(cause=Removal.Cause.LEFT_CENTRE)
    ids = gone.filter(updated_at__gte=reply.created_at).values_list("public_id", flat=True)
    return any(reply.patient in (None, each) or str(each) in reply.body for each in ids)


def _fingerprint(request: Request) -> str:
    """Of what was meant: spacing, the order of fields and a multipart boundary may differ."""
    data = dict(request.data.lists()) if isinstance(request.data, QueryDict) else request.data
    meant = [request.get_full_path(), request.headers.get("If-Match"), data]
    return _digest(json.dumps(meant, sort_keys=True, default=_file_digest))


def _file_digest(file: "UploadedFile[Any]") -> str:
    digest = hashlib.sha256(file.read()).hexdigest()
    file.seek(0)
    return digest


def _digest(text: str) -> str:
    return salted_hmac("api.reply", text, algorithm="sha256").hexdigest()
