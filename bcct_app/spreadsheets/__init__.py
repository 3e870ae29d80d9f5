"""From a file's bytes to clean rows. `survey` works out how to read it, and `read_rows` does so.

A file with rows of another kind, such as a panel's ratings, is read with the separate steps:
`understand_headers`, then `file_questions`, then a `converter` for each column.
"""

from bcct_app.spreadsheets.columns import Column
from bcct_app.spreadsheets.headers import recognise as recognise_header
from bcct_app.spreadsheets.headers import understand as understand_headers
from bcct_app.spreadsheets.options import QUESTIONS, Options
from bcct_app.spreadsheets.questions import file_questions
from bcct_app.spreadsheets.results import Fault, Reading, Refused, Row, printable, refuse_faults
from bcct_app.spreadsheets.rows import read_rows
from bcct_app.spreadsheets.surveys import Survey, survey
from bcct_app.spreadsheets.values import converter, grade_word

__all__ = [
    "QUESTIONS",
    "Column",
    "Fault",
    "Options",
    "Reading",
    "Refused",
    "Row",
    "Survey",
    "converter",
    "file_questions",
    "grade_word",
    "printable",
    "read_rows",
    "recognise_header",
    "refuse_faults",
    "survey",
    "understand_headers",
]
