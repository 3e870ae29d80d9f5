"""The shape of the JSON that an upload keeps in `review`, which its page and the API show."""

from typing import TypedDict


class ReviewedColumn(TypedDict):
    position: str  # Such as "#3".
    title: str
    name: str  # The field that the column holds, or "" if it is ignored.
    examples: list[str]


class ReviewedQuestion(TypedDict):
    name: str
    why: str
    answer: str  # "" while the question is open.
    basis: str


class ReviewedFault(TypedDict):
    row: int
    column: str
    value: str
    message: str


class ReviewedChange(TypedDict):
    row: int
    patient_id: str
    label: str
    before: str
    after: str


class FirstRows(TypedDict):
    headings: list[str]
    rows: list[list[int | str]]  # A row's number, then its values in words.


class ReviewSummary(TypedDict, total=False):
    """A review has keys only as far as the reading got."""

    # Either of these stands alone if no table was found.
    refusal: list[str]
    sheets: list[str]

    # Once the table is found, with `sheets`.
    form: str
    rows: int
    sheet: str
    columns: list[ReviewedColumn]
    is_remembered: bool
    problems: list[str]
    questions: list[ReviewedQuestion]

    # Once no problem or question is open, and the rows have been read.
    first_rows: FirstRows
    faults: list[ReviewedFault]
    fault_count: int
    left_out: int
    warnings: list[str]
    new: int
    unchanged: int
    changed: int
    changes: list[ReviewedChange]
    more_changes: int
    digest: str
