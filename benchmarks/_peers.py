"""Other ways to fit a linear ordinal SVM with C = 10 and h = 100, each at its default tolerance."""

from typing import NamedTuple

import numpy as np
import piqp
from scipy import sparse
from sklearn.svm import SVC
from skordinal.classifiers import REDSVM, SVOR

C, H = 10, 100


class Replicated(NamedTuple):
    """The paper's two-class training set, and the patient behind each of its rows."""

    X: np.ndarray
    sign: np.ndarray
    patient: np.ndarray


def replicated(X: np.ndarray, y: np.ndarray) -> Replicated:
    boundary, patient = np.divmod(np.arange(y.max() * len(y)), len(y))
    extension = H * np.eye(y.max())[boundary, 1:]
    sign = np.where(y[patient] > boundary, 1, -1)
    return Replicated(np.hstack([X[patient], extension]), sign, patient)


def fit_libsvm(X: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> SVC:
    rows = replicated(X, y)
    row_weights = None if weights is None else weights[rows.patient]
    return SVC(C=C, kernel="linear").fit(rows.X, rows.sign, row_weights)


def fit_redsvm(X: np.ndarray, y: np.ndarray) -> None:
    REDSVM(C=C, kernel="linear").fit(X, y)


def fit_svor(X: np.ndarray, y: np.ndarray) -> None:
    SVOR(C=C, kernel="linear").fit(X, y)


def fit_piqp(X: np.ndarray, y: np.ndarray) -> None:
    """The sparse primal in (w, b, ξ)."""
    rows = replicated(X, y)
    m, p = rows.X.shape
    signed = rows.sign[:, None] * np.column_stack([rows.X, np.ones(m)])
    # Written straight as compressed columns: stacking sparse blocks would add half to a small fit.
    starts = np.r_[m * np.arange(p + 1), m * (p + 1) + np.arange(m + 1)]
    entries = np.r_[signed.T.ravel(), np.ones(m)]
    constraints = sparse.csc_matrix((entries, np.tile(np.arange(m), p + 2), starts))
    constraints.eliminate_zeros()
    starts = np.minimum(np.arange(p + m + 2), p)
    ridge = sparse.csc_matrix((np.ones(p), np.arange(p), starts), shape=(p + m + 1, p + m + 1))
    solver = piqp.SparseSolver()
    solver.setup(
        P=ridge,
        c=np.r_[np.zeros(p + 1), np.full(m, C)],
        G=constraints,
        h_l=np.ones(m),
        x_l=np.r_[np.full(p + 1, -np.inf), np.zeros(m)],
    )
    if solver.solve() != piqp.PIQP_SOLVED:
        raise RuntimeError("PIQP did not converge, so its time means nothing.")
