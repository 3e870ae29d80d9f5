"""The result, her page, side by side and the PDFs tell one story of a pair of visits."""

import io
import re
from datetime import date

import pytest
from django.urls import reverse
from pypdf import PdfReader

from tests.factories import assess, use_only_the_published_rule
from tests.factories import model as add_model
from tests.pages.cameras import NEAR, YEAR_1, YEAR_2, YEAR_3, marked
from tests.pages.forms import words
from tests.photographs.conftest import stored_files  # noqa: F401

pytestmark = pytest.mark.django_db

SHAPE_ALONE = {"scar": None, "colour": None}  # For porto-lbc-1, cut at 0.637, 2.21 and 4.31.
VERDICT = re.compile(r"(?:No clear change|Possibly \w+|Better|Worse)(?: in shape)?")


def tellings(client, assessment):
    her = assessment.visit.patient.get_absolute_url()
    told = {
        "result": words(client.get(assessment.get_absolute_url())),
        "her page": words(client.get(her)),
        "side by side": words(client.get(f"{her}side-by-side/")),
    }
    pdf = client.get(reverse("assessment_pdf", args=[assessment.public_id]), {"course": "yes"})
    for number, page in enumerate(PdfReader(io.BytesIO(pdf.getvalue())).pages, start=1):
        told[f"PDF, page {number}"] = " ".join(page.extract_text().split())
    assert len(told) == 5
    return told


def verdicts(told):
    return {VERDICT.search(text)[0] for text in told.values()}


def test_an_older_visit_with_fewer_measures_hides_a_worse_scar_nowhere(clinician):
    assess(assessed_on=YEAR_1, **SHAPE_ALONE)
    assess(assessed_on=YEAR_2)
    told = tellings(clinician, assess(assessed_on=YEAR_3, scar=3))
    assert verdicts(told) == {"Worse"}
    assert re.search("Good 14 Mar 2023 then Fair 14 Mar 2024", told["her page"])
    assert "may not match the change above it" in told["her page"]


def test_a_grade_that_turns_within_error_is_no_clear_change_and_is_rounded_alike(clinician):
    marked(NEAR, YEAR_1, 2.1, stored=False)
    told = tellings(clinician, assess(assessed_on=YEAR_2, lbc=2.24, **SHAPE_ALONE))
    assert verdicts(told) == {"No clear change in shape"}
    for text in told.values():
        assert "2.24 cm" in text  # 2.2 would be Good.


def test_an_operator_who_lacks_the_models_measures_is_averaged_in_nowhere(clinician):
    use_only_the_published_rule()
    add_model({"bra": 1.0}, position=1)
    assess(assessed_on=YEAR_1)
    assess(assessed_on=YEAR_2, operator="a", lbc=5, **SHAPE_ALONE)
    told = tellings(clinician, assess(assessed_on=YEAR_2, operator="b"))
    assert verdicts(told) == {"No clear change"}
    for name in ("result", "side by side", "PDF, page 2"):
        assert "1.2 cm 1.2 cm" in told[name]


def test_her_page_takes_no_visit_of_the_same_day_for_her_last(clinician):
    assess(assessed_on=YEAR_1, lbc=5)
    assess(assessed_on=YEAR_2, visit="morning")
    told = tellings(clinician, assess(assessed_on=YEAR_2, visit="afternoon"))
    assert "Fair 14 Mar 2022 then Good 14 Mar 2023 Better." in told["her page"]
    assert not VERDICT.search(told.pop("side by side"))  # Of her latest two, both on that day.
    assert verdicts(told) == {"Better"}


def test_side_by_side_says_when_it_passes_over_a_typed_visit(clinician):
    marked(NEAR, YEAR_1, stored=False)
    assess(assessed_on=date(2022, 9, 9))
    her = marked(NEAR, YEAR_2, stored=False).visit.patient.get_absolute_url()
    assert "She was also seen between these." in words(clinician.get(f"{her}side-by-side/"))
