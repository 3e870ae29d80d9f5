import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ordinal import OSVM, NoRuleWarning

from .reference import poor_rules_allowed, synthetic, uneven_weights

pytestmark = poor_rules_allowed


def margins(model, X):
    return model.ordinal_score(X)[:, None] - model.thresholds_


@pytest.mark.parametrize(("gamma", "h", "accuracy"), [(1, 1, 0.893333), (10, 100, 0.946667)])
def test_the_toy_holdout_gives_the_reference_accuracies(reference_dir, gamma, h, accuracy):
    toy = pd.read_csv(reference_dir / "data/ordinal/toy-1holdout.csv.gz")
    train, test = toy[toy["split"] == "train"], toy[toy["split"] == "test"]
    model = OSVM(kernel="rbf", gamma=gamma, h=h).fit(train[["x1", "x2"]], train["y"])
    assert model.score(test[["x1", "x2"]], test["y"]) == pytest.approx(accuracy, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kernel", "settings"),
    [("rbf", {"gamma": 0.5}), ("poly", {"gamma": 0.2, "degree": 2, "coef0": 0.5})],
)
def test_a_kernel_fit_solves_the_dual_on_the_replicated_rows(kernel, settings, seed):
    cvxopt = pytest.importorskip("cvxopt")
    X, y = synthetic(seed, n=30, k=3)
    unseen, weights, h = synthetic(seed + 10)[0], uneven_weights(seed, 30), 3
    model = OSVM(1, h=h, kernel=kernel, **settings).fit(X, y, weights)

    def extended(points):
        on_features = pairwise_kernels(points, X, kernel, **settings)
        return np.block([[on_features, on_features], [on_features, on_features + h**2]])

    sign, m = np.where(np.r_[y > 0, y > 1], 1.0, -1.0), 60
    Q, G = np.outer(sign, sign) * extended(X), np.vstack([-np.eye(m), np.eye(m)])
    parts = Q, -np.ones(m), G, np.r_[np.zeros(m), weights, weights], sign[None], 0.0
    options = {"show_progress": False, "abstol": 1e-11, "reltol": 1e-12}
    dual = cvxopt.solvers.qp(*map(cvxopt.matrix, parts), options=options)
    expected = extended(unseen) @ (np.ravel(dual["x"]) * sign) + dual["y"][0]
    assert_allclose(margins(model, unseen).T.ravel(), expected, atol=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("standardize", [False, True])
def test_two_classes_give_scikit_learns_svc_with_its_default_gamma(kernel, standardize):
    X, y = synthetic(5, k=2)
    Z = StandardScaler().fit_transform(X) if standardize else X
    expected = SVC(C=0.1, kernel=kernel, coef0=1, tol=1e-10).fit(Z, y).decision_function(Z)
    model = OSVM(0.1, kernel=kernel, standardize=standardize).fit(X, y)
    assert_allclose(model.decision_function(X), expected, atol=1e-3)


@pytest.mark.parametrize("refine", [False, True])
def test_a_polynomial_of_degree_one_is_the_linear_model(refine):
    X, y = synthetic(6)
    kernel = OSVM(kernel="poly", degree=1, gamma=1, refine_thresholds=refine).fit(X, y)
    linear = OSVM(refine_thresholds=refine).fit(X, y)
    assert_allclose(margins(kernel, X), margins(linear, X), atol=1e-7)


def test_refitting_with_a_kernel_forgets_the_linear_rule():
    X, y = synthetic(7)
    model = OSVM().fit(X, y).set_params(kernel="rbf").fit(X, y)
    assert not hasattr(model, "coef_")
    assert_allclose(margins(model, X), margins(OSVM(kernel="rbf").fit(X, y), X))


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("value", [0, 3])
def test_identical_rows_give_no_rule_and_the_median_class(kernel, value):
    X = np.full((5, 2), value)
    with pytest.warns(NoRuleWarning):
        model = OSVM(kernel=kernel, coef0=0).fit(X, [0, 1, 1, 1, 2])
    assert model.predict([[9, 9]]).tolist() == [1]
