import pytest

from bcct_app.audit.models import Event
from bcct_app.clinical.measures import MEASURES
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import Purpose, View
from tests.factories import ACTOR, assess, withdraw
from tests.outcomes.cases import pdf_pages, pdf_text, seen
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


@pytest.fixture
def download(clinician, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path

    def download(assessment, **query):
        response = clinician.get(f"{assessment.get_absolute_url()}report.pdf", query)
        assert assessment.visit.patient.identifier not in response["Content-Disposition"]
        (page,) = pdf_pages(content := response.getvalue())
        return pdf_text(content), len(page.images)

    return download


def test_it_has_the_grade_its_model_the_earlier_visits_and_who_produced_it(download):
    seen("P1", 12, "fair", visit="first", scar=None)
    withdraw(seen("P1", 18, visit="mistaken"))
    seen("P1", 48, visit="future")
    text, pictures = download(assessment := seen("P1", 36, notes="Settled well"))
    for part in (
        *("Patient P1", "Predicted grade: Good", "LBC 1.2 cm", "Settled well", "by clinician"),
        *("Earlier visits", "first Good (porto-lbc-1) Fair (imported)", "different models"),
        *("0.33 LBC + 1.00 Scar + 0.31 Colour, cut at 1.38, 2.52, 3.92", "not validated here"),
    ):
        assert part in text
    assert not any(part in text for part in ("mistaken", "future", "ynthetic"))
    assert pictures == 1
    event = Event.objects.get(action="assessment.downloaded")
    assert event.patient == assessment.visit.patient.public_id


def test_an_undated_visit_is_not_called_earlier_and_a_withdrawn_one_has_no_grade(
    download, settings
):
    settings.DEMO = True
    seen("P1", None, visit="sometime")
    withdraw(assessment := seen("P1", 36))
    text, pictures = download(assessment)
    assert all(part in text for part in ("order is unknown", "sometime", "withdrawn", "SYNTHETIC"))
    assert "Predicted grade:" not in text
    assert pictures == 0


def test_photographs_need_asking_for_and_her_consent(download):
    assessment = assess()
    photograph()
    assert download(assessment)[1] == 1
    assert not Event.objects.filter(action="photograph.viewed")
    assert download(assessment, photographs="yes")[1] == 2
    assert Event.objects.filter(action="photograph.viewed").count() == 1
    record_consent(actor=ACTOR, patient=assessment.visit.patient, purpose=Purpose.CARE, given=False)
    text, pictures = download(assessment, photographs="yes")
    assert pictures == 1
    assert "no photograph that her consent allows" in text


def test_the_fullest_record_in_any_script_stays_on_one_page(download):
    words = "مريم שרה 患 กขค 😀 <b>x</b>"
    name = words + "患" * 70
    for months in range(12, 20):
        seen(name, months, visit=words * 4)
    values = dict.fromkeys(("visit", "operator", "surgeon", "technique"), words * 4)
    assessment = seen(
        name, 36, notes=f"{words}\n" * 75, **values, **dict.fromkeys(MEASURES, 1.2345)
    )
    for view, colour in zip(View, ("tan", "red", "blue", "grey"), strict=True):
        photograph(
            name, view=view, colour=colour, assessed_on=assessment.visit.date, visit=words * 4
        )
    text, pictures = download(assessment, photographs="yes")
    assert pictures == 5
    assert all(measure.label in text for measure in MEASURES.values())
    for part in ("[U+0E01]", "שרה", "<b>x</b>", "cannot be printed", "[shortened]", "5 of 8"):
        assert part in text
