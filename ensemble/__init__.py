"""Cooperative ensembles of support vector machines, as a scikit-learn estimator."""

from ensemble._csvme import CSVME

__all__ = ["CSVME"]
