"""The sheet to show a patient."""

import random
import re
from collections import Counter

import pytest
from django.template.loader import render_to_string

from bcct_app.outcomes.own_view.pictogram import Pictogram, out_of_a_hundred
from bcct_app.outcomes.report.groups import SMALL_GROUP
from bcct_app.patients.models import Source
from tests.factories import register, withdraw
from tests.outcomes.cases import operate, pdf_pages, pdf_text, seen, term
from tests.pages.forms import words

SHEET = "/outcomes/sheet/"
TECHNIQUE = "<b>Round block"
GRADED = ["excellent"] * 10 + ["good"] * 10 + ["fair"] * 7 + ["poor"] * 3


def treat(name, months, grade="", **values):
    return seen(name, months, grade, **{"technique": TECHNIQUE, "centre": "Porto"} | values)


@pytest.fixture
def thirty(db):
    """Just enough. The first five are unhappy."""
    assert len(GRADED) == SMALL_GROUP
    return [
        treat(f"SECRET-{n}", 12 + n, grade, patient_opinion="fair" if n < 5 else "good")
        for n, grade in enumerate(GRADED)
    ]


def page_and_pdf(client, query=""):
    content = client.get(f"{SHEET}sheet.pdf{query}").getvalue()
    assert len(pdf_pages(content)) == 1
    return words(client.get(SHEET + query)), pdf_text(content)


def test_any_counts_become_exactly_a_hundred_and_none_moves_by_a_whole_figure():
    chance = random.Random(0)
    for _ in range(2000):
        counts = [chance.randrange(1, 60), *(chance.choice([0, 1, 7, 333]) for _ in range(3))]
        shares = out_of_a_hundred(counts)
        assert sum(shares) == 100
        assert all(abs(a - 100 * b / sum(counts)) < 1 for a, b in zip(shares, counts, strict=True))
    assert out_of_a_hundred([1, 1, 1, 0]) == [33, 33, 34, 0]


def test_a_rare_result_is_not_said_to_be_none():
    description = Pictogram([500, 499, 0, 1]).description
    assert description == "Of 100 women: 50 Excellent, 50 Good, 0 Fair, Under 1 Poor."


def test_the_page_and_the_pdf_say_the_same_and_name_nobody(thirty, clinician, settings):
    settings.DEMO = True
    operate("SECRET-29", "revision", 50)
    treat("SECRET-removed", 24, "good")
    operate("SECRET-removed", "mastectomy", 14)
    register("SECRET-unseen", technique=TECHNIQUE, centre="Lisbon")
    seen("SECRET-other", 24, "poor", technique="Another")
    query = f"?technique={term(TECHNIQUE)}"
    page, pdf = page_and_pdf(clinician, query)
    for text in (page, pdf):
        assert "SECRET" not in text
        assert re.search("33 Excellent.*33 Good.*24 Fair.*10 Poor", text)
        for sentence in (
            "rests on 30 women. They were treated at Porto. It leaves out 2 more",
            "Allowing for chance, 49 to 81 in 100",
            "Of all 32 treated, 1 (3 in 100) had another operation to correct the breast",
            "and 1 (3 in 100) later had it removed",
            "The picture lacks 1 of them",
            "Of the 30 who gave their own opinion, 25 (83 in 100) called",
            "assessed in 2019–2021. That was 12–41 months after surgery.",
            "For 30, the unit's records give the result",
            "It does not predict your result",
        ):
            assert sentence in text
    assert TECHNIQUE in pdf
    assert "Synthetic data" in pdf
    main = (
        clinician.get(SHEET + query).content.decode().partition("<main")[2].partition("</main")[0]
    )
    assert TECHNIQUE not in main
    assert re.findall(r'<a [^>]*href="([^"?]*)', main) == [f"{SHEET}sheet.pdf"]
    drawn = Counter(re.findall(r'<use href="#woman-(\w+)" x=', main))
    assert drawn == {"excellent": 33, "good": 33, "fair": 24, "poor": 10}


def test_one_woman_too_few_withholds_it_and_only_a_persons_late_grade_can_make_up_for_her(
    thirty, clinician
):
    withdraw(thirty[0])
    treat("predicted", 24)
    treat("early", 6, "good")
    treat("clinicians", 24, "good", source=Source.CLINICIAN)
    for text in page_and_pdf(clinician, "?grades=predicted&early=on"):
        assert "needs 30 women who were graded a year or more after treatment, and has 29" in text
        assert "Count clinicians' own grades, which would add 1." in text
        assert not re.search("Excellent|100", text)
    for text in page_and_pdf(clinician, "?clinicians=on"):
        assert "One clinician's judgement gave the result for 1." in text
        assert "Too few of the women gave their own opinion" in text
        assert "No further operation on the treated breast is recorded" in text


def test_it_takes_no_choice_that_it_does_not_state_and_keeps_to_a_centres_limit(
    thirty, limited, data_manager
):
    treat("far", 24, "poor", centre="Lisbon", surgeon="Dr One")
    assert "rests on 31 women" in words(data_manager.get(f"{SHEET}?surgeon={term('Dr One')}"))
    assert "rests on 30 women" in words(data_manager.get(f"{SHEET}?centre={term('Porto')}"))
    assert "and has 1." in words(limited("Lisbon").get(SHEET))
    beyond = f"?centre={term('Porto')}"
    assert "that choice no longer exists" in words(limited("Lisbon").get(SHEET + beyond))
    assert limited("Lisbon").get(f"{SHEET}sheet.pdf{beyond}").url == SHEET + beyond


def test_her_link_has_her_technique_chosen_and_nothing_else_of_hers(db):
    def address(patient):
        link = render_to_string("outcomes/sheet_link.html", {"patient": patient})
        return re.search('href="(.*)"', link)[1]

    assert address(register("A", technique=TECHNIQUE)) == f"{SHEET}?technique={term(TECHNIQUE)}"
    assert address(register("B")) == f"{SHEET}?unrecorded=on"


def test_all_techniques_together_are_never_passed_off_as_hers(thirty, clinician):
    for text in page_and_pdf(clinician, "?unrecorded=on"):
        assert "Your type of operation is not recorded, so this shows all types together." in text
        assert "this way" not in text
    assert "This shows all types of operation together." in words(clinician.get(SHEET))
    assert "all types" not in words(clinician.get(f"{SHEET}?technique={term(TECHNIQUE)}"))
    treat("rare", 24, "good", technique="Flap")
    assert "Too few results to show for Flap." in words(
        clinician.get(f"{SHEET}?technique={term('Flap')}")
    )
