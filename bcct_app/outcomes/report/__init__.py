"""The figures as a document, which a page, a PDF and a spreadsheet each show."""

from bcct_app.outcomes.report.base import Report
from bcct_app.outcomes.report.comparison import Comparison, TwoGroups
from bcct_app.outcomes.report.overview import Overview

__all__ = ["Comparison", "Overview", "Report", "TwoGroups"]
