"""The change from a baseline visit in a measure or a score, between two groups."""

from bcct_app.outcomes.baseline.endpoint import SCORE, Endpoint, recorded_measures
from bcct_app.outcomes.baseline.pairing import BASELINES, Baseline
from bcct_app.outcomes.baseline.report import ChangeFromBaseline

__all__ = ["BASELINES", "SCORE", "Baseline", "ChangeFromBaseline", "Endpoint", "recorded_measures"]
