"""What the labels of SPSS and Stata files say about their columns."""

import io

import pandas
import pytest
from django.core.management import CommandError

from tests.exchange.files import stored
from tests.exchange.pages import submit, upload

pytestmark = pytest.mark.django_db


def stata(columns, labels=None, value_labels=None):
    frame = pandas.DataFrame({"id": list("ABC"), **columns})
    file = io.BytesIO()
    frame.to_stata(file, write_index=False, variable_labels=labels, value_labels=value_labels)
    return file.getvalue()


def found(name):
    return [each.get(name) for each in stored()]


def test_labels_on_the_end_codes_settle_those_between(run):
    ends = {4: "Excellent", 1: "Poor"}
    codes = {"scar": [4, 3, 1], "grade": [4, 2, 1]}
    run(stata(codes, value_labels={"scar": ends, "grade": ends}), "--score-scale", "1-4")
    assert (found("scar"), found("grade")) == ([0, 1, 3], ["excellent", "fair", "poor"])


def test_codes_between_labels_that_settle_nothing_are_asked_about(run):
    content = stata({"scar": [4, 3, 1]}, value_labels={"scar": {4: "Invisible", 1: "Severe"}})
    with pytest.raises(CommandError, match="not known: “Invisible”, “3” and “Severe”"):
        run(content, "--score-scale", "1-4")
    run(content, "--value=Invisible=excellent", "--value=3=good", "--value=Severe=poor")
    assert found("scar") == [0, 1, 3]


def test_a_label_gives_the_unit_and_the_visit(run):
    labels = {"lbc_y1": "LBC (mm), year 1", "v7": "LBC in mm at 3 years"}
    run(stata({"lbc_y1": [2.5] * 3, "v7": [5.0] * 3}, labels))
    assert dict(zip(found("visit"), found("lbc"), strict=True)) == {"y1": 0.25, "3 years": 0.5}


def test_a_label_that_says_something_else_is_quoted(run):
    output = run(stata({"grade": ["Good"] * 3}, {"grade": "Tumour differentiation"}))
    assert "against its label, “Tumour differentiation”" in output.err


def test_the_same_names_with_other_labels_are_not_read_as_the_last_ones(clinician):
    def send(visit, first, second):
        columns = {"visit": [visit] * 3, "a": [1.5] * 3, "b": [2.5] * 3}
        page = upload(clinician, content=stata(columns, {"a": first, "b": second}))
        submit(page, confirm=1)

    send("early", "LBC (cm)", "BRA (cm)")
    send("late", "BRA (cm)", "LBC (cm)")
    assert found("lbc")[:2] == [1.5, 2.5]
