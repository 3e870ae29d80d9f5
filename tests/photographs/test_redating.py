from datetime import date

from django.urls import reverse

from bcct_app.audit.models import Event
from bcct_app.patients.models import Visit
from bcct_app.photographs.models import Photograph
from tests.factories import DAY, assess, fresh
from tests.photographs.factories import photograph


def redate(client, of, **data):
    usual = {"assessed_on": "2024-03-14", "reason": "A slip", "revision": of.revision}
    return client.post(reverse("redate_visit", args=[of.public_id]), usual | data)


def confirm(response):
    return {"confirmed": response.context["form"].confirmation}


def test_a_visit_of_photographs_alone_can_be_given_another_date_and_label(clinician):
    visit = photograph(assessed_on=date(2023, 3, 14)).visit
    her = visit.patient.get_absolute_url()
    assert reverse("redate_visit", args=[visit.public_id]) in clinician.get(her).text
    assert redate(clinician, visit, visit="year 1").url == her
    assert Visit.objects.values_list("date", "label").get() == (DAY, "year 1")
    assert "14 Mar 2023 → 14 Mar 2024" in clinician.get(f"{her}history/").text
    assert "Someone else changed" in redate(clinician, visit, visit="year 2").text


def test_joining_another_visit_waits_for_confirmation(clinician):
    measured, stray = assess(visit="year 1").visit, photograph().visit
    assert "already has a visit" in redate(clinician, stray, visit="year 2").text
    response = redate(clinician, stray, visit="Year 1")
    assert "become one" in response.text
    assert Visit.objects.count() == 2
    redate(clinician, stray, visit="Year 1", **confirm(response))
    assert Photograph.objects.get().visit == Visit.objects.get() == measured


def test_a_refused_join_changes_nothing(clinician):
    assess(visit="year 1", grade="good")
    other = assess(grade="poor", operator="b").visit
    asked = redate(clinician, other, visit="year 1")
    response = redate(clinician, other, visit="year 1", **confirm(asked))
    assert (
        "reference grade is Poor for 14 Mar 2024, but Good for 14 Mar 2024, year 1."
        in response.text
    )
    assert Visit.objects.count() == 2
    assert not Event.objects.filter(action="visit.corrected").exists()


def test_its_assessments_are_graded_again(clinician):
    assessment = assess(surgery_date=date(2022, 1, 1))
    redate(clinician, assessment.visit, assessed_on="2021-03-14")
    assert assessment.prediction
    assert fresh(assessment).prediction is None
    assert fresh(assessment).revision > assessment.revision
