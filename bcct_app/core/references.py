"""Finding what refers to a row, without knowing which apps there are."""

from typing import Any

from django.conf import settings
from django.db.models import ForeignKey, ManyToOneRel, Model

from bcct_app.settings.hooks import Key


def keys_to(model: type[Model]) -> list["ForeignKey[Any, Any]"]:
    """Every key that points at this model, including those with no reverse name."""
    relations = model._meta.get_fields(include_hidden=True)
    return [each.field for each in relations if isinstance(each, ManyToOneRel)]


def declaration(key: "ForeignKey[Any, Any]") -> Key:
    """What erasure, merging and undo do with the rows that have this key to a patient's data."""
    return settings.PATIENT_KEYS[str(key)]
