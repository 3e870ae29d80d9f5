import json
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from sklearn.metrics import cohen_kappa_score

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, RATIOS, SCORES
from bcct_app.grading import evidence, portable, two_cohort, versions
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Explanation
from bcct_app.training.fitting import Fit
from benchmarks import _cohorts, _model_files, _porto_models, _two_cohort_models
from tests import factories

pytestmark = pytest.mark.django_db


def active_names():
    return [model.name for model in Grader.active().models]


def test_in_a_new_installation_each_grades_what_no_richer_one_can():
    cases = {
        "published-rule": ["lbc", "scar", "colour", *RATIOS.values()],
        "two-cohort-colour-1": [name for name in MEASURES if name not in SCORES],
        "two-cohort-outlines-1": ["lbc", "bra", "unr", *RATIOS.values()],
        "two-cohort-points-1": ["lbc", "bra", "unr", "plbc", "pbra", "punr", "pbce"],
        "two-cohort-lengths-1": ["lbc", "bra", "unr"],
        "porto-landmarks-1": ["lbc", "plbc", "pbce"],
        "porto-lbc-1": ["lbc", "scar"],
    }
    grader = Grader.active()
    graded_by = [grader.grade(dict.fromkeys(names, 0.1)).model.name for names in cases.values()]
    assert graded_by == [*cases] == active_names()


@pytest.mark.parametrize("name", two_cohort.NAMES)
def test_no_weight_is_negative_and_the_page_shows_each_cohort(name, clinician):
    rule = ModelVersion.objects.get(name=name).rule
    assert min(rule.weights.values()) > 0
    assert rule.possible_grades == {*GRADES}
    page = clinician.get(f"/models/{name}/").text
    assert page.count("Fitted to the other cohort alone") == 2
    assert "documents nothing" in page


def test_the_main_model_reaches_its_targets_and_bcct_cores_figures_are_the_published_ones():
    second, porto = ModelVersion.objects.get(name="two-cohort-outlines-1").summary["cohorts"]
    assert second["held_out"]["weighted_kappa"]["value"] >= 0.47
    assert min(each["value"] for each in second["held_out"]["recall"].values()) >= 0.45
    assert porto["held_out"]["weighted_kappa"]["value"] >= 0.45
    theirs = [round(each["bcct_core"]["weighted_kappa"]["value"], 2) for each in (second, porto)]
    assert theirs == [0.45, 0.52]


@pytest.mark.parametrize("name", two_cohort.PORTO_NAMES)
def test_a_porto_model_admits_its_figure_on_the_second_cohort(name, reference_dir):
    model = versions.named(name)
    tests = _cohorts.Assessments.of(_cohorts.SECOND).as_cohort(model.features).tests
    given = Fit.of(model).predict(tests)
    kappa = cohen_kappa_score(tests.ranks, given, weights="linear", sample_weight=tests.weights)
    assert evidence.main_figure(model).endswith(f"fell to {kappa:.2f}.")


def test_an_upgraded_list_is_offered_them_before_the_porto_models(data_manager):
    assert not data_manager.get("/models/").context["offer"]
    own = factories.model()
    older = [versions.named(name) for name in ("published-rule", *two_cohort.PORTO_NAMES)]
    versions.set_active(actor=factories.ACTOR, versions=[own, *older])

    preview = data_manager.get(data_manager.get("/models/").context["offer"])

    proposed = [place["model"].name for place in preview.context["proposed"]]
    assert proposed == [own.name, "published-rule", *two_cohort.NAMES, *two_cohort.PORTO_NAMES]
    assert len(active_names()) == 4


def test_installing_them_leaves_an_existing_list_in_its_order(monkeypatch):
    migration = import_module("bcct_app.grading.migrations.0003_built_in_models")
    own, published = factories.model(), ModelVersion.objects.get(name="published-rule")
    versions.set_active(actor=factories.ACTOR, versions=[own, published])
    create = ModelVersion.objects.create  # The first copies are here, and cannot be deleted.
    monkeypatch.setattr(
        ModelVersion.objects, "create", lambda name, **rest: create(name=f"{name}-b", **rest)
    )

    migration.append_built_in_models(apps, None)

    assert active_names() == [own.name, "published-rule", "porto-landmarks-1-b", "porto-lbc-1-b"]


WRITERS = dict.fromkeys(two_cohort.NAMES, _two_cohort_models) | dict.fromkeys(
    two_cohort.PORTO_NAMES, _porto_models
)


def allow_for_other_resamples(figures):
    """NumPy 2.4 wrote the files. Later ones draw a few resamples differently from the same seed."""
    if np.lib.NumpyVersion(np.__version__) < "2.5.0":
        return figures
    ends = figures.keys() & {"low", "high"} if "value" in figures else ()
    return figures | {end: pytest.approx(figures[end], abs=0.001) for end in ends}


@pytest.mark.one_database
@pytest.mark.parametrize("name", WRITERS)
def test_the_shipped_file_is_valid_and_is_what_the_command_writes(name, reference_dir):
    shipped = (_model_files.FOLDER / f"{name}.json").read_bytes()
    written = json.loads(WRITERS[name].model_file(name), object_hook=allow_for_other_resamples)
    assert portable.parse_model(shipped) == written
    assert portable.as_file(ModelVersion.objects.get(name=name)) == json.loads(shipped)


def test_a_grade_from_one_says_how_weak_the_evidence_is():
    measures = {"lbc": 1.2}
    explanation = Explanation(Grader.active().grade(measures), measures)

    (warning,) = explanation.warnings
    assert "another unit's patients" in warning
    assert "58%, against 57% for always giving the commonest" in warning
    assert "not the scar" in warning
    assert "an expert panel in Porto for 58%" in explanation.track_record
    assert "only 37% of Excellent and 43% of Poor" in explanation.track_record


@pytest.mark.parametrize(
    ("recalls", "expected"),
    [
        ((0, 1, 1, 0), "It recognised no Excellent or Poor results."),
        ((0, 1, 1, 0.4), "It recognised no Excellent results, and only 40% of Poor results."),
        ((0.004, 1, 1, None), "It recognised only 0.4% of Excellent results."),
    ],
)
def test_a_grade_that_was_never_recognised_is_said_so_in_words(recalls, expected):
    model = ModelVersion.objects.get(name="porto-lbc-1")
    model.summary["recall"] = {g: {"value": r} for g, r in zip(GRADES, recalls, strict=True)}
    assert evidence.track_record(model).endswith(expected)
