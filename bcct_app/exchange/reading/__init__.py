"""From a file's bytes to clean rows. `survey` works out how to read it, and `read` does so."""

from bcct_app.exchange.reading.options import QUESTIONS, Options
from bcct_app.exchange.reading.results import Fault, Reading, Refused, Row
from bcct_app.exchange.reading.rows import read
from bcct_app.exchange.reading.surveys import Survey, survey

__all__ = ["QUESTIONS", "Fault", "Options", "Reading", "Refused", "Row", "Survey", "read", "survey"]
