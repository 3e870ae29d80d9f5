"""The report on a finished training or evaluation, for pages, files, the terminal and the API."""

from bcct_app.training.report.document import Report

__all__ = ["Report"]
