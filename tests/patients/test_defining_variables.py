import re

import pytest
from django.core.exceptions import ValidationError

from bcct_app.audit.models import Event
from bcct_app.patients import fields
from bcct_app.patients.forms.variables import VariableForm
from tests.factories import ACTOR, variable

pytestmark = pytest.mark.django_db


def faults(label, level="patient", **definition):
    with pytest.raises(ValidationError) as refusal:
        variable(label, level, **definition)
    return {name: " ".join(each) for name, each in refusal.value.message_dict.items()}


@pytest.mark.parametrize(
    ("label", "level", "name"),
    [
        ("Age", "patient", "patient_age"),
        ("Patient's age", "patient", "patient_age"),
        (" Œdème / rougeur ", "visit", None),
        ("Fibrose (côté)", "visit", "visit_fibrose_cote"),
        ("Number of births", "patient", "patient_number_of_births"),
    ],
)
def test_a_name_is_its_level_and_its_label_in_ascii(label, level, name):
    defined = variable(label, level)
    assert re.fullmatch(name or "visit_deme_rougeur_[0-9a-f]{4}", defined.name)
    assert defined.level == level
    assert Event.objects.get(action="variable.defined").detail.after["name"] == defined.name


def test_labels_that_ascii_cannot_tell_apart_get_names_of_their_own():
    long = "Satisfaction with the breasts, "
    labels = ["Возраст", "Вес", "年龄", "HER2+", "HER2-", f"{long}before", f"{long}after"]
    names = {variable(label).name for label in labels}
    assert len(names) == len(labels)
    assert all(re.fullmatch("patient_[a-z0-9_]{0,19}[a-z0-9]", name) for name in names)


@pytest.mark.parametrize(
    ("label", "level"),
    [
        *((label, "patient") for label in ("ID", "Opinion", "Number", "No.", "code", "Patient")),
        *((label, "visit") for label in ("Date", "Label", "Name", "Visit date", "Patient no")),
        *((label, "visit") for label in ("lbc", "Scar", "Color", "Surgeon", "Date of surgery")),
    ],
)
def test_a_built_in_field_cannot_be_defined_again(label, level):
    assert "built-in" in faults(label, level)["label"]


def test_no_further_built_in_field_takes_a_variables_prefix():
    prefixed = {name for name in fields.LABELS if name.startswith(("patient_", "visit_"))}
    assert prefixed == {"patient_id", "patient_opinion"}


@pytest.mark.parametrize(
    "label",
    ["Surname", "first_name", "D.O.B.", "Date of birth", "Post code", "NHS no.", "Phone number"],
)
def test_a_label_that_would_identify_her_is_refused(label):
    assert "identifies a patient" in faults(label)["label"]


@pytest.mark.parametrize("label", ["bodymass", "BODY MASS", "patient_body_mass"])
def test_a_label_is_used_once(label):
    variable("Body mass")
    assert "already" in faults(label, "visit")["label"]


@pytest.mark.parametrize(
    ("definition", "name"),
    [
        ({"categories": ["Mild", "mild"]}, "categories"),
        ({"categories": [str(number) for number in range(31)]}, "categories"),
        ({"categories": ["Mild"], "unit": "cm"}, "categories"),
        ({"categories": ["A sentence. " * 6]}, "categories"),
        ({"minimum": 3, "maximum": 1}, "maximum"),
        ({"minimum": float("nan")}, "minimum"),
        ({"unit": "x" * 21}, "unit"),
    ],
)
def test_a_definition_that_makes_no_sense_is_refused_at_its_field(definition, name):
    assert list(faults("Fibrosis", **definition)) == [name]


def test_the_form_takes_only_the_fields_of_the_kind_that_was_chosen():
    typed = {
        "label": "Fibrosis",
        "level": "visit",
        "categories": "Mild\r\n\r\n Marked ",
        "unit": "x",
    }
    form = VariableForm(typed | {"kind": "category"})
    assert form.is_valid()
    defined = form.define(ACTOR)
    assert (defined.categories, defined.unit) == (["Mild", "Marked"], "")
    assert "categories" in VariableForm(typed | {"kind": "category", "categories": ""}).errors
