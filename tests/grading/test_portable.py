import copy
import json

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from bcct_app.grading import portable
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Explanation
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db


@pytest.fixture
def document():
    """A model from another unit."""
    document = copy.deepcopy(portable.as_file(ModelVersion.objects.get(name="porto-landmarks-1")))
    document["rule"]["thresholds"][0] = 0.03
    return document | {"title": "<i>Theirs</i>"}


def upload(client, content):
    file = SimpleUploadedFile("model.json", content)
    return client.post("/admin/models/import/", {"file": file}, follow=True)


@pytest.mark.parametrize("method", ["osvm", "multiclass", "pairwise"])
def test_an_exported_model_reads_back_whole_and_holds_no_patients_measure(method):
    cohorts.store(rows := cohorts.synthetic_rows())
    model = cohorts.train("scar", "lbc", method=method).model

    content = portable.export_model(actor=ACTOR, model=model)

    assert portable.parse_model(content.encode()) == {"title": model.title, **model.definition}
    assert not any(
        row["patient_id"] in content or f"{row['lbc']:.9f}"[:8] in content for row in rows
    )


def test_an_imported_model_is_stored_once_inactive_and_marked_as_foreign(document, data_manager):
    content = b"\xef\xbb\xbf" + json.dumps(document).encode()

    page = upload(data_manager, content).text

    model = ModelVersion.objects.get(origin="imported")
    assert model.rule.thresholds[0] == 0.03
    assert model not in Grader.active().models
    assert "&lt;i&gt;Theirs" in page
    assert "Fitted elsewhere, not validated here" in page
    assert "already here, as osvm-1" in upload(data_manager, content).text


def test_a_rule_that_runs_backwards_is_warned_of_before_it_is_activated(document, data_manager):
    document["rule"] |= {"weights": [-1, 0], "thresholds": [-0.3, -0.2, -0.1]}

    assert "wrong sign for pLBC" in upload(data_manager, json.dumps(document).encode()).text
    check = data_manager.get("/admin/models/osvm-1/activate/", follow=True)
    assert "wrong sign for pLBC" in check.text


def test_a_rule_that_gives_everyone_one_grade_cannot_be_activated(document):
    document["rule"]["thresholds"] = [10, 20, 30]
    model = portable.import_model(actor=ACTOR, content=json.dumps(document).encode())
    assert "every patient the same grade" in model.cannot_grade_because


def test_a_synthetic_model_stays_marked_whatever_its_title(document):
    document["summary"]["synthetic"] = True
    model = portable.import_model(actor=ACTOR, content=json.dumps(document).encode())
    assert (model.name, model.title) == ("synthetic-osvm-1", "<i>Theirs</i> (synthetic data)")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("format", 2, "newer release"),
        ("patients", ["P1"], "'patients' was unexpected"),
        ("title", "a\0b", "At title"),
        ("kind", "pairwise", "no single rule"),
        ("features.0.name", "age", "At features.0.name"),
        ("features.0.unit", "mm", "unit of plbc must be empty"),
        ("features.0.name", "pbce", "non-unique"),
        ("rule", None, "either a rule or functions"),
        ("rule.weights", [1], "one weight for each feature"),
        ("rule.weights", [0, 0], "largest weight is 1"),
        ("rule.weights.0", float("nan"), "It holds NaN"),
        ("rule.weights.0", "1", "not of type 'number'"),
        ("rule.margin", 1e6, "margin is out of all proportion"),
        ("rule.thresholds", [1, 2], "thresholds do not match"),
        ("rule.grades", ["poor", "fair", "good", "excellent"], "from best to worst"),
        ("summary.calibration.cutpoints", [3, 2, 1], "rising cutpoint"),
        ("summary.accuracy.value", 64, "greater than the maximum"),
        ("summary.accuracy.value", 0.99, "outside its own interval"),
        ("summary.patients", 100_000, "do not add up"),
        ("summary.ranges.0", [1, 0], "from low to high"),
    ],
)
def test_a_faulty_file_is_refused_with_its_fault(document, path, value, message):
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    part = document
    for key in parents:
        part = part[key]
    part[last] = value
    with pytest.raises(ValidationError) as refusal:
        portable.import_model(actor=ACTOR, content=json.dumps(document).encode())
    assert message in refusal.value.messages[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"patient_id,lbc", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not of type"),
        (b" " * 200_001, "larger than 200 kB"),
    ],
    ids=["csv", "binary", "nested", "list", "large"],
)
def test_a_file_that_is_no_model_gets_a_message(data_manager, content, message):
    assert message in upload(data_manager, content).text


def test_whatever_part_of_the_summary_is_missing_the_file_is_refused_or_still_grades(document):
    measures, accepted = {"plbc": 0.05, "pbce": 0.1}, []
    for name in document["summary"]:
        summary = {key: value for key, value in document["summary"].items() if key != name}
        content = json.dumps(document | {"summary": summary}).encode()
        try:
            model = portable.import_model(actor=ACTOR, content=content)
        except ValidationError:
            continue
        explanation = Explanation(Grader([model]).grade(measures), measures)
        assert explanation.warnings
        assert explanation.track_record
        assert len(explanation.chances) == (0 if name == "calibration" else 4)
        accepted.append(name)
    assert sorted(accepted) == ["calibration", "credit", "never_given", "ranges"]
