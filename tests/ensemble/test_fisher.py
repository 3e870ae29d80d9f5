import numpy as np
from numpy.testing import assert_allclose

from ensemble._fisher import best_features, fisher_scores

from .reference import fisher, synthetic


def test_the_score_is_the_papers_formula():
    # Means 1 and 6, variances 1 and 4.
    X = np.array([[0.0], [2], [4], [8]])
    assert_allclose(fisher_scores(X, np.array([0, 0, 1, 1]), np.ones((1, 4))), [[25 / 5]])


def test_each_training_set_sums_over_the_cuts_between_its_own_classes():
    X, y = synthetic(0)
    weights = np.random.default_rng(0).uniform(size=60) * (y != np.arange(-1, 4)[:, None])
    expected = [fisher(X[w > 0], y[w > 0], w[w > 0]) for w in weights]
    assert_allclose(fisher_scores(X, y, weights), expected)


def test_a_perfect_feature_comes_first_and_one_that_varies_only_in_held_out_rows_last():
    X, y = synthetic(1, p=1, k=2)
    training = np.arange(60) > 0
    features = np.column_stack([np.where(training, 0.1, 9), X, y / 3])
    (scores,) = fisher_scores(features, y, training[None] * 1.0)
    assert scores[0] < 1e-12 < scores[1] < 1e6 < scores[2] < np.inf


def test_tied_features_are_taken_in_column_order():
    assert best_features(np.array([1, 2, 2, 5, 2]), 3).tolist() == [1, 2, 3]
