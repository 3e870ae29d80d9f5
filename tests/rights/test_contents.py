"""A new table or field about a patient has to be put in her copy, or left out for a reason."""

import pytest
from django.apps import apps

from bcct_app.audit.models import Detail
from bcct_app.core.references import keys_to
from bcct_app.patients.models import Patient
from bcct_app.rights.copy import contents, events

PARTS = [*contents.PARTS, *events.PARTS]
WHERE = "See bcct_app/rights/copy/contents.py"


def tables_about_a_patient():
    """Hers, those that hold her id without a key, and all that hang from any of them."""
    waiting = [Patient, apps.get_model("patients.Removal")]
    for model in apps.get_models():
        if any(each.name.endswith("patient") for each in model._meta.fields):
            waiting.append(model)
    found = set()
    while waiting:
        model = waiting.pop()
        if model not in found:
            found.add(model)
            waiting += [key.model for key in keys_to(model)]
    return {model._meta.label for model in found}


def test_every_table_about_her_is_in_her_copy_or_left_out_for_a_reason():
    copied = {part.model._meta.label for part in PARTS} | {"audit.Detail"}
    assert {"panels.Rating", "studies.Case", "api.Reply"} < tables_about_a_patient()
    assert tables_about_a_patient() == copied | contents.TABLES_LEFT_OUT.keys(), WHERE


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_every_field_is_in_her_copy_or_left_out_for_a_reason(part):
    stored = {each.name for each in (*part.model._meta.fields, *part.model._meta.many_to_many)}
    copied = {name for column in part.columns for name in column.fields}
    assert stored - contents.FIELDS_LEFT_OUT.keys() == copied | part.left_out.keys(), WHERE
    assert len({column.name for column in part.columns}) == len(part.columns)


def test_a_change_is_given_with_every_field_of_its_detail():
    assert [each.name for each in Detail._meta.fields] == ["event", *events.DETAILS]
