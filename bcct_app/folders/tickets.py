"""A file's order, signed, which the page sends back with the file in place of its name."""

from datetime import date
from uuid import UUID

from django.core import signing

from bcct_app.folders.batches import Gone
from bcct_app.folders.loading import Order
from bcct_app.folders.models import Batch
from bcct_app.folders.naming import Place
from bcct_app.photographs.models import Purpose, View


def write(batch: Batch, order: Order) -> str:
    return _signer(batch).sign_object([str(part or "") for part in (*order.place, *order[1:])])


def read(batch: Batch, ticket: str) -> Order:
    try:
        parts = _signer(batch).unsign_object(ticket)
    except signing.BadSignature:
        raise Gone from None
    identifier, day, label, view, patient, visit, purpose, formers, *rest = parts
    place = Place(identifier, date.fromisoformat(day) if day else None, label, View(view))
    return Order(place, _id(patient), _id(visit), Purpose(purpose), int(formers or 0), *rest)


def _id(text: str) -> UUID | None:
    return UUID(text) if text else None


def _signer(batch: Batch) -> signing.Signer:
    return signing.Signer(salt=str(batch.public_id))
