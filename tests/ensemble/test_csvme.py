"""The construction, against independent versions of its steps."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from ensemble import CSVME, _elimination, _members
from ordinal import OSVM

from .reference import plain_csvme, poor_rules_allowed, synthetic

EXACT_SVC = SVC(kernel="linear", tol=1e-9)


def member_scores(model, X):
    return X[:, model.selected_features_] @ model.member_coef_.T


def assert_matches_the_plain_version(model, svm, X, y, groups, weights):
    model.fit(X, y, groups, weights)
    plain, errors = plain_csvme(model, svm, X, y, groups, weights)
    assert_array_equal(model.selected_features_, plain.columns)
    for size, (kept, _) in enumerate(plain.stages, start=1):
        assert np.flatnonzero(model.ranking_ <= size).tolist() == kept
    assert_allclose([model.cv_errors_["svm"], model.cv_errors_["vote"]], errors, atol=1e-12)

    fusion = ["svm", "vote"].index(model.fusion)
    assert model.n_selected_ == errors[fusion].round(10).argmin() + 1
    new = np.random.default_rng(0).normal(X.mean(axis=0), X.std(axis=0), (200, X.shape[1]))
    expected, labels = plain.predictions(new), np.resize(y, 200)
    assert_array_equal(model.predict(new), expected[fusion, model.n_selected_ - 1])
    curves = model.errors_by_size(new, labels)
    assert_allclose([curves["svm"], curves["vote"]], (expected != labels).mean(axis=2))


@pytest.mark.parametrize(("p", "fusion"), [(6, "svm"), (300, "svm"), (300, "vote")])
def test_with_two_classes_every_step_equals_scikit_learns_svc(p, fusion):
    X, y = synthetic(1, n=50, p=p, k=2, noise=1)
    weights = np.random.default_rng(1).uniform(0.5, 2, 50)
    model = CSVME(12, n_features=40, cv=5, fusion=fusion, random_state=1)
    assert_matches_the_plain_version(model, EXACT_SVC, X, y, np.arange(50), weights)


@pytest.mark.parametrize("fusion", ["svm", "vote"])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 2: 0.5}], ids=str)
def test_with_ordered_classes_every_step_equals_separate_osvms(class_weight, fusion):
    X, y = synthetic(2, n=80, p=8)
    X = X * np.geomspace(0.01, 100, 8) + 50
    y[y.argmax()] = 4  # So that one fold lacks a class.
    weights = np.random.default_rng(2).uniform(0.2, 1, 80)
    model = CSVME(10, n_features=5, cv=4, C=2, standardize=True, random_state=2)
    model.set_params(class_weight=class_weight, fusion=fusion)
    assert_matches_the_plain_version(model, OSVM(2), X, y, np.arange(80) // 2, weights)


@pytest.mark.parametrize("p", [4, 30])
def test_folds_that_get_stuck_at_different_sizes_still_equal_separate_osvms(p, monkeypatch):
    monkeypatch.setattr(_elimination, "WARM_STEPS", 1)
    monkeypatch.setattr(_members, "_ENTRIES_IN_A_BATCH", 20_000)  # Less than one fold's members.
    X, y = synthetic(3, n=60, p=p)
    model = CSVME(20, cv=3, random_state=3)
    assert_matches_the_plain_version(model, OSVM(1), X, y, np.arange(60), np.ones(60))


@poor_rules_allowed
@pytest.mark.parametrize("C", [1, 10, 1_000])
@pytest.mark.parametrize("seed", [0, 2, 4])  # At C = 1,000, rounding does decide for some others.
def test_of_members_that_are_equal_the_last_is_dropped_first(seed, C):
    X, y = synthetic(seed, n=45, p=3, k=2, noise=1)
    model = CSVME(30, cv=2, C=C, random_state=seed).fit((X > 0) * 1.0, y)
    gaps = np.abs(model.member_coef_[:, None] - model.member_coef_).max(axis=2)
    first, last = np.nonzero(np.triu(gaps < 1e-7, k=1))
    assert len(first) > 0
    assert (model.ranking_[first] < model.ranking_[last]).all()


@pytest.mark.parametrize(("p", "seed"), [(10, 0), (10, 1), (200, 2), (200, 3)])
def test_the_elimination_order_equals_scikit_learns_rfe(p, seed):
    X, y = synthetic(seed, n=80, p=p, k=2, noise=1)
    model = CSVME(cv=2, random_state=seed).fit(X, y)
    scores = member_scores(model, X)
    rfe = RFE(EXACT_SVC, n_features_to_select=1).fit(scores, y)
    assert_array_equal(model.ranking_, rfe.ranking_)


@pytest.mark.parametrize("k", [2, 4])
def test_the_equivalent_rule_gives_the_two_layers_own_predictions(k):
    X, y = synthetic(4, n=500, p=12, k=k, noise=1)
    X = X * np.geomspace(0.1, 10, 12) - 7
    model = CSVME(30, n_features=8, standardize=True, random_state=0).fit(X[:80], y[:80])
    assert model.n_selected_ > 1
    kept = model.ranking_ <= model.n_selected_
    scores = member_scores(model, X)[:, kept]
    upper = OSVM(C=1).fit(scores[:80], y[:80])

    assert_allclose(model.fusion_coef_[kept], upper.coef_, atol=1e-7)
    assert not model.fusion_coef_[~kept].any()
    assert_allclose(X @ model.coef_, upper.ordinal_score(scores), atol=1e-6)
    assert_allclose(model.thresholds_, upper.thresholds_, atol=1e-6)
    assert_array_equal(np.digitize(X @ model.coef_, model.thresholds_), upper.predict(scores))
    assert_array_equal(model.predict(X), upper.predict(scores))


def test_on_pure_noise_the_cross_validated_error_is_that_of_guessing():
    errors = []
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=(100, 15_154))
        model = CSVME(random_state=seed).fit(noise, np.arange(100) % 2)
        errors.append(model.cv_errors_["svm"][model.n_selected_ - 1])
    assert 0.4 <= np.mean(errors) <= 0.6


def test_copies_of_a_patient_look_like_skill_unless_groups_are_given():
    patients = np.arange(40).repeat(4)
    X, y = np.random.default_rng(0).normal(size=(40, 60))[patients], patients % 2
    model = CSVME(10, random_state=0)
    assert model.fit(X, y).cv_errors_["svm"].mean() < 0.1
    assert model.fit(X, y, groups=patients).cv_errors_["svm"].mean() > 0.35


def test_real_spectra_are_classified_from_a_training_set_of_the_papers_size(reference_dir):
    table = pd.read_csv(reference_dir / "data/ovarian/ovarian_8-7-02.csv.gz", index_col="sample")
    y = table.pop("label")
    train = [*y[y == "cancer"].sample(60, random_state=0).index]
    train += [*y[y == "control"].sample(40, random_state=0).index]
    model = CSVME(standardize=True, classes=["control", "cancer"], random_state=0)
    model.fit(table.loc[train], y[train])
    assert np.count_nonzero(model.coef_) == 100
    assert model.score(table.drop(train), y.drop(train)) > 0.97
