"""From a file's bytes to clean rows. `survey` works out how to read it, and `read_rows` does so."""

from bcct_app.spreadsheets.options import QUESTIONS, Options
from bcct_app.spreadsheets.results import Fault, Reading, Refused, Row
from bcct_app.spreadsheets.rows import read_rows
from bcct_app.spreadsheets.surveys import Survey, survey

__all__ = [
    "QUESTIONS",
    "Fault",
    "Options",
    "Reading",
    "Refused",
    "Row",
    "Survey",
    "read_rows",
    "survey",
]
