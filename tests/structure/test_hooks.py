import pytest
from django.conf import settings
from django.db import models
from django.utils.module_loading import import_string

from bcct_app.core.references import declaration, keys_to
from bcct_app.patients.models import Assessment, Patient, Visit

KEYS = [key for model in (Patient, Visit, Assessment) for key in keys_to(model)]


@pytest.mark.parametrize("path", [path for paths in settings.HOOKS.values() for path in paths])
def test_every_hook_names_a_function(path):
    assert callable(import_string(path))


def test_every_key_to_a_patients_data_declares_what_erasure_merging_and_undo_do_with_it():
    assert set(map(str, KEYS)) == set(settings.PATIENT_KEYS), "See settings/hooks.py"


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_a_key_is_erased_as_it_declares(key):
    wanted = {"deleted": models.CASCADE, "unlinked": models.SET_NULL}[declaration(key).erasure]
    assert key.remote_field.on_delete is wanted
