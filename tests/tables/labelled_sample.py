"""A synthetic table with what is hardest for SPSS and Stata to hold."""

from datetime import date

from bcct_app.tables.labelled import Column, Kind

NOTE = ('Ödem 乳房 😀 "a",\n' * 200)[:1999] + "."
LONG_CATEGORIES = ["乳" * 59 + "a", "乳" * 59 + "b"]
GRADE = "grade_with_a_name_of_full_length"
COLUMNS = [
    Column("patient_id", "Patient", Kind.TEXT),
    Column("notes", "Notes", Kind.TEXT),
    Column("notes_again", "Notes again", Kind.TEXT),
    Column("seen", "Date", Kind.DATE),
    Column("never", "A date that nobody has", Kind.DATE),
    Column("size", "房" * 100 + ", year 1", Kind.NUMBER, "cm²"),
    Column(GRADE, "Grade", Kind.ORDERED, categories=["razoável", "mau", "bom"]),
    Column("wordy", "Wordy", Kind.CATEGORY, categories=LONG_CATEGORIES),
]
ROWS = [
    ["0007", NOTE, NOTE[::-1], date(1950, 1, 1), None, 0.1 + 0.2, "bom", LONG_CATEGORIES[1]],
    ["מרים", None, "=see letter", date(2024, 2, 29), None, -99.0, "razoável", None],
    ["3", "", None, None, None, None, None, None],
]
