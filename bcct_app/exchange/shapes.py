"""The shape of the JSON that an upload keeps in `review`, which its page and the API show."""

from typing import TypedDict


class ReviewedColumn(TypedDict):
    position: str  # Such as "#3".
    title: str
    name: str  # The field that the column holds, or "" if it is ignored.
    visit: str
    examples: list[str]
    is_file_name: bool  # Of BCCT.core's export: the whole of it, or a part.
    variable: "ProposedVariable | None"  # What an ignored column could be kept as.


class ProposedVariable(TypedDict):
    label: str
    unit: str
    visit: str  # As its header names it.
    categories: list[str]  # None if it holds numbers.


class ReviewedQuestion(TypedDict):
    name: str
    why: str
    answer: str  # "" while the question is open.
    basis: str
    is_unsure: bool
    is_declared: bool


class ReviewedValue(TypedDict):
    """One of the unit's own words, codes or spellings."""

    theirs: str
    ours: str  # "" while it is not known.
    where: str
    meanings: list[str]
    is_name: bool  # A surgeon, technique, arm or label, which is like another.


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


class ReviewedAddition(TypedDict):
    row: int
    patient_id: str
    is_new_patient: bool
    occasion: str


class ReviewedKept(TypedDict):
    row: int
    patient_id: str
    label: str
    value: str


class ReviewedTwin(TypedDict):
    row: int
    patient_id: str
    stored: str
    in_file: str
    assessment: int


class FirstRows(TypedDict):
    headings: list[str]
    rows: list[list[int | str]]  # A row's number, then its values in words.


class ReviewSummary(TypedDict, total=False):
    """A review has keys only as far as the reading got."""

    # Either of these stands alone if no table was found.
    refusal: list[str]
    sheets: list[str]
    needs_encoding: bool  # With a refusal that another encoding may mend.

    # Once the table is found, with `sheets`.
    form: str
    rows: int
    sheet: str
    encoding: str  # "" where the format leaves no choice.
    encoding_warning: str  # It is among the `warnings` too, but is wanted before them.
    header_row: int  # 0 where no row is the header.
    is_numbered: bool
    columns: list[ReviewedColumn]
    is_remembered: bool
    problems: list[str]
    questions: list[ReviewedQuestion]
    statements: list[ReviewedQuestion]  # What its headers settle.
    own_values: list[ReviewedValue]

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
    additions: list[ReviewedAddition]
    more_additions: int
    kept: list[ReviewedKept]
    more_kept: int
    twins: list[ReviewedTwin]
    more_twins: int
    new_names: list[str]
    digest: str
