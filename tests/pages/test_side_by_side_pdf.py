from datetime import date

import pytest

from bcct_app.audit.models import Event
from bcct_app.photographs.consent import record_consent
from tests.factories import ACTOR, assess, correct, withdraw
from tests.outcomes.cases import pdf_pages, pdf_text
from tests.pages.cameras import FAR, NEAR, YEAR_1, YEAR_2, assert_coincide, marked, where
from tests.photographs.conftest import stored_files  # noqa: F401
from tests.studies import factories as studies

pytestmark = pytest.mark.django_db

LATER_PEN = (0x0B, 0x5A, 0x94)


def hers(client, assessment, **query):
    return client.get(f"{assessment.visit.patient.get_absolute_url()}side-by-side.pdf", query)


def report(client, assessment, **query):
    return client.get(f"{assessment.get_absolute_url()}report.pdf", query).getvalue()


def printed_photographs(content):
    """From left to right, each with the width and height at which it is printed."""
    page, found, sizes = pdf_pages(content)[-1], [], []

    def visit(operator, operands, matrix, _):
        if operator == b"Do":
            found.append((matrix[4], page.images[operands[0]].image))
            sizes.append((matrix[0], matrix[3]))

    page.extract_text(visitor_operand_before=visit)
    placed = sorted(zip(found, sizes, strict=True), key=lambda each: each[0][0])
    return [(image, size) for (_, image), size in placed if len(where(image, (0, 255, 0)))]


def test_one_figure_from_two_places_coincides_in_print(clinician):
    marked(NEAR, YEAR_1)
    content = hers(clinician, marked(FAR, YEAR_2), photographs="yes").getvalue()
    (earlier, earlier_size), (later, later_size) = printed_photographs(content)
    assert earlier_size == later_size
    assert_coincide(earlier, later, LATER_PEN)
    assert Event.objects.filter(action="photograph.viewed").count() == 2


def test_photographs_need_asking_for_and_her_consent(clinician):
    marked(NEAR, YEAR_1, 1, surgery_date=date(2020, 1, 6))
    later = marked(FAR, YEAR_2, 2.5)
    response = hers(clinician, later)
    assert "P1" not in response["Content-Disposition"]
    (page,) = pdf_pages(content := response.getvalue())
    assert len(page.images) == 4  # The chart, each visit's outlines, and the two overlaid.
    assert "LBC 1.0 cm 2.5 cm +1.5 cm" in pdf_text(content)
    assert not printed_photographs(content)
    record_consent(actor=ACTOR, patient=later.visit.patient, purpose="care", given=False)
    assert not printed_photographs(hers(clinician, later, photographs="yes").getvalue())
    assert not Event.objects.filter(action="photograph.viewed")
    assert Event.objects.filter(action="side_by_side.downloaded").count() == 2


def test_a_missing_file_is_owned_up_to_and_the_longest_names_fit(clinician, stored_files):  # noqa: F811
    words = "<b>患 " * 20
    assess(assessed_on=None, visit=words)
    later = marked(FAR, YEAR_2, operator=words)
    assess(assessed_on=YEAR_2)
    stored_files()[0].unlink()
    content = hers(clinician, later, photographs="yes").getvalue()
    assert len(pdf_pages(content)) == 1
    assert all(part in pdf_text(content) for part in ("file is missing", "<b>", "order is unknown"))


def test_an_assessments_report_has_a_second_page_only_on_request(clinician):
    first, later = marked(NEAR, YEAR_1, stored=False), marked(FAR, YEAR_2, 3.2998, stored=False)
    correct(later, landmarks=later.landmarks | {"origin": "proposal"})
    assert len(pdf_pages(content := report(clinician, later))) == 1
    for part in ("LBC 3.3 cm", "Proposed on a photograph, and confirmed", "turned 12° to level"):
        assert part in pdf_text(content)
    _, second = pdf_pages(report(clinician, later, course="yes"))
    assert all(part in second.extract_text() for part in ("Patient P1", "+3.3 cm"))
    assert "no earlier visit" in pdf_text(report(clinician, first, course="yes"))
    withdraw(later)
    assert "+3.3 cm" not in pdf_text(report(clinician, later, course="yes"))


def test_an_observer_is_printed_no_marking_of_her_queue():
    marked(NEAR, YEAR_1, stored=False)
    later = marked(FAR, YEAR_2)
    observer = studies.seated(studies.queue(later.visit), role="clinician")
    _, second = pdf_pages(report(observer, later, course="yes"))
    assert "You are an observer" in second.extract_text()
    assert len(second.images) == 1
