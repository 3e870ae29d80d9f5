"""BCCT.core's grades against ours and against the reference, for a unit that moves over."""

from bcct_app.outcomes.bcct_core.pairs import graded_by_bcct_core
from bcct_app.outcomes.bcct_core.report import BcctCoreComparison

__all__ = ["BcctCoreComparison", "graded_by_bcct_core"]
