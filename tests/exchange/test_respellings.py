"""Any combination of the ways in which a cohort may be saved gives that cohort back."""

import csv
import io
import random
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bcct_app.spreadsheets import Options, read_rows, survey
from tests.exchange.files import workbook

WORDS = ["excellent", "good", "fair", "poor"]
HEADERS = {
    "patient_id": ["patient_id", "Patient ID", "STUDY NUMBER ", "Patient"],
    "assessed_on": ["assessed_on", "Date", "Date of assessment"],
    "lbc": ["lbc", "LBC", "Lower breast contour"],
    "bra": ["bra", "Breast retraction assessment"],
    "scar": ["scar", "Scar visibility"],
    "colour": ["colour", "Color", "Skin colour change"],
    "grade": ["grade", "Harris", "Harvard score"],
    "notes": ["notes", "Comments"],
}
DATE_FORMATS = {
    **dict.fromkeys(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d 09:30"], "dmy"),
    **dict.fromkeys(["%d/%m/%Y", "%d.%m.%y"], "dmy"),
    **dict.fromkeys(["%m/%d/%Y", "%m-%d-%Y"], "mdy"),
}
CODINGS = {"1=excellent": [1, 2, 3, 4], "4=excellent": [4, 3, 2, 1], "0=excellent": [0, 1, 2, 3]}

lengths = st.decimals(0, 10, places=1)
patients = st.fixed_dictionaries(
    {
        "assessed_on": st.dates(date(2001, 1, 1), date(2024, 12, 31)),
        "lbc": lengths,
        "bra": st.none() | lengths,
        "scar": st.decimals(0, 3, places=2),
        "colour": st.integers(0, 3).map(Decimal),
        "grade": st.sampled_from(WORDS),
        "notes": st.sampled_from([None, "Retração; ligeira, 2", 'A "dent"', "two\nlines", "Öl"]),
    }
)
styles = st.fixed_dictionaries(
    {
        "form": st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "xlsx"]),
        "separator": st.sampled_from(",;\t"),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "decimal": st.sampled_from(".,"),
        "date": st.sampled_from(list(DATE_FORMATS)),
        "unit": st.sampled_from(["cm", "mm"]),
        "unit_in": st.sampled_from(["header", "cell", "title"]),
        "scale": st.sampled_from(["0-3", "1-4"]),
        "colour_as_words": st.booleans(),
        "coding": st.sampled_from([None, *CODINGS]),
        "missing": st.sampled_from(["", "NA", "n/a", "-", ".", "#NULL!", "UNK"]),
        "seed": st.integers(0, 1000),
    }
)


def saved(cohort, style):
    chance = random.Random(style["seed"])
    names = chance.sample(list(HEADERS), len(HEADERS))
    unit = f" ({style['unit']})" * (style["unit_in"] == "header")
    rows = [[f"Audit, lengths in {style['unit']}"], []] * (style["unit_in"] == "title")
    rows.append([chance.choice(HEADERS[name]) + unit * (name in ("lbc", "bra")) for name in names])
    for patient in cohort:
        rows.append([cell(name, patient[name], style) for name in names])
        rows += [[""] * len(names)] * (chance.random() < 0.2)
    if style["form"] == "xlsx":
        return workbook(*rows)
    file = io.StringIO()
    csv.writer(file, delimiter=style["separator"], lineterminator=style["line_end"]).writerows(rows)
    return file.getvalue().encode(style["form"])


def cell(name, value, style):
    is_typed = style["form"] == "xlsx" and style["seed"] % 2
    if value is None:
        return style["missing"]
    if name == "assessed_on":
        return value if is_typed else value.strftime(style["date"])
    if name == "grade":
        return CODINGS[style["coding"]][WORDS.index(value)] if style["coding"] else value.upper()
    if name == "colour" and style["colour_as_words"]:
        return WORDS[int(value)].title()
    if name in ("scar", "colour"):
        value, unit = value + (style["scale"] == "1-4"), ""
    elif name in ("lbc", "bra"):
        value *= 10 if style["unit"] == "mm" else 1
        unit = f" {style['unit']}" * (style["unit_in"] == "cell")
    else:
        return value
    return (
        float(value) if is_typed and not unit else f"{value}{unit}".replace(".", style["decimal"])
    )


@pytest.mark.django_db
@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(patients, min_size=1, max_size=5), styles)
def test_a_cohort_is_read_back_exactly_once_the_questions_asked_are_answered(cohort, style):
    cohort = [{"patient_id": f"{number:04}", **each} for number, each in enumerate(cohort)]
    content = saved(cohort, style)
    truth = {
        "date_order": DATE_FORMATS[style["date"]],
        "length_unit": style["unit"],
        "score_scale": style["scale"],
        "grade_coding": style["coding"],
    }
    # Whatever is not asked, the reader has to have right by itself.
    answers = {each.name: truth[each.name] for each in survey(content, Options()).open_questions}
    reading = read_rows(survey(content, Options(answers)))
    assert not reading.remarks.faults
    assert [row.values for row in reading.rows] == [
        {
            name: float(value) if isinstance(value, Decimal) else value
            for name, value in patient.items()
            if value is not None
        }
        for patient in cohort
    ]
