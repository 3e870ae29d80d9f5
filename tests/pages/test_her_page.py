import re
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from bcct_app.follow_up.schedules import add_schedule
from bcct_app.grading import versions
from bcct_app.patients.actions.later_operations import add_operation
from tests import factories
from tests.factories import ACTOR, assess, register
from tests.pages.forms import words
from tests.panels import factories as panels
from tests.panels.factories import url
from tests.photographs.factories import photograph

MENU = re.compile(r'<nav id="her-menu".*?</nav>', re.DOTALL)


def page_of(client, assessment):
    return client.get(assessment.visit.patient.get_absolute_url())


def links(text):
    return set(re.findall(r'<a [^>]*href="([^"]*)"', text))


def test_the_newest_visit_is_first_and_the_older_and_undated_are_folded_away(clinician):
    for day in (date(2022, 1, 1), None, date(2025, 1, 1), date(2021, 1, 1), date(2023, 1, 1)):
        assessment = assess(assessed_on=day)
    visits = page_of(clinician, assessment).text.partition('id="visits"')[2]
    shown, folded = visits.split("<summary>2 more visits")
    assert re.findall("<h3>(.*)</h3>", shown) == ["1 Jan 2025", "1 Jan 2023", "1 Jan 2022"]
    assert re.findall("<h3>(.*)</h3>", folded) == ["1 Jan 2021", "Undated visit"]


def test_a_visit_has_its_grade_rounded_measures_and_her_view_but_no_models_name(clinician):
    assessment = assess(lbc=3.2998, operator="ana", grade="fair", patient_opinion="poor")
    response = page_of(clinician, assessment)
    assert "Good LBC 3.3 cm Scar 1 Colour 1 by ana Her view: Poor" in words(response)
    assert "Reference grade (imported): Fair" in words(response)
    name = assessment.prediction.model.name
    assert name in response.text
    assert name not in re.sub(r"<details.*?</details>", "", response.text, flags=re.DOTALL)


def test_her_treatment_is_one_line_and_an_empty_record_says_what_to_do(clinician):
    empty = words(clinician.get(register("A").get_absolute_url()))
    assert "Add her treatment" in empty
    assert "to start today's" in empty
    her = register("B", treated_side="left", surgery_date=date(2020, 3, 3), surgeon="Silva")
    add_operation(actor=ACTOR, patient=her, procedure="mastectomy", date=date(2022, 2, 2))
    line = "Left breast Surgery, 3 Mar 2020 Silva Mastectomy, 2 Feb 2022"
    assert line in words(clinician.get(her.get_absolute_url()))


def test_every_correction_is_in_the_menu_and_nowhere_else(clinician, administrator):
    withdrawn, assessment = assess(operator="bea"), assess(treated_side="left")
    factories.withdraw(withdrawn)
    visit = photograph().visit
    her = visit.patient
    add_operation(actor=ACTOR, patient=her, procedure="revision", date=date(2024, 6, 1))
    hers = ("edit_patient", "add_operation", "consent", "merge_patient", "patient_history", "mark")
    expected = {
        *(url(name, her) for name in hers),
        *(url(name, visit) for name in ("redate_visit", "add_to_visit")),
        *(url(name, assessment) for name in ("correct_assessment", "withdraw_assessment")),
        url("reinstate_assessment", withdrawn),
        url("remove_operation", her.operations.get()),
        url("assess", her, visit.public_id),
    }
    restricted = {url("trail", her), url("erase_patient", her)}

    page = page_of(administrator, assessment).text
    assert expected | restricted <= links(MENU.search(page)[0])
    assert not (expected | restricted) & links(MENU.sub("", page))
    assert links(page_of(clinician, assessment).text) & (expected | restricted) == expected


def test_measures_typed_now_join_todays_visit(clinician):
    earlier = assess()
    her = earlier.visit.patient

    def address():
        return re.search(r'href="([^"]*)">Type measures<', page_of(clinician, earlier).text)[1]

    assert address() == reverse("assess", args=[her.public_id])
    today = photograph(assessed_on=timezone.localdate(), visit="year 3").visit
    assert address() == url("assess", her, today.public_id)


def test_the_chart_is_also_told_in_words_with_what_it_leaves_out(clinician):
    assess(assessed_on=date(2020, 6, 1), surgery_date=date(2020, 1, 1), scar=2)
    assessment = assess()
    assert "Not on the chart" not in page_of(clinician, assessment).text
    assess(assessed_on=None)
    assess(assessed_on=date(2019, 1, 1))
    page = page_of(clinician, assessment).text
    assert "time. 1 Jun 2020: Fair, early. 14 Mar 2024: Good. Surgery: 1 Jan 2020." in page
    assert "Not on the chart: 2 visits" in page


def test_without_dates_the_scores_are_shown_in_place_of_a_chart(clinician):
    assess(assessed_on=None, visit="year 1")
    page = page_of(clinician, assess(assessed_on=None, visit="year 3")).text
    assert "course-chart" not in page
    assert '<details class="fold" open>' in page


def test_the_page_says_when_the_charts_grade_is_not_the_one_on_record(clinician):
    note = "differs from the one on record"
    first = assess(assessed_on=date(2023, 3, 3), lbc=2.5, scar=0, colour=0)
    assert note not in page_of(clinician, first).text
    assess(lbc=2.5, scar=None, colour=None)
    assert note in page_of(clinician, first).text


@pytest.mark.parametrize(("lbc", "is_said"), [(1.99, True), (2.05, True), (4, False)])
def test_a_change_of_grade_that_marking_could_explain_is_no_clear_change(clinician, lbc, is_said):
    factories.model(position=0)  # Good up to an LBC of 2 cm.
    assess(assessed_on=date(2023, 3, 3), lbc=1.95)
    assert ("No clear change" in page_of(clinician, assess(lbc=lbc)).text) == is_said


def test_a_withdrawn_assessment_leaves_the_chart_and_its_visit_asks_for_measures(clinician):
    assessment = assess()
    assert "course-chart" in page_of(clinician, assessment).text
    factories.withdraw(assessment)
    page = page_of(clinician, assessment).text
    assert "course-chart" not in page
    assert "Type its measures" in page


def test_one_visit_that_no_active_model_fits_any_longer_has_no_chart(clinician):
    assessment = assess()
    versions.set_active(actor=ACTOR, versions=[factories.model({"bra": 1.0})])
    assert "Over time" not in page_of(clinician, assessment).text


def test_users_text_stays_text_in_the_chart_and_the_menu(clinician):
    text = '"><i x="1">'
    page = page_of(clinician, assess(visit=text, operator=text, technique=text)).text
    assert "&quot;&gt;&lt;i x=" in page.partition("course-chart")[2].partition("</svg>")[0]
    assert "<i x=" not in page


def test_the_number_of_queries_does_not_grow_with_her_visits(clinician):
    add_schedule(actor=ACTOR)
    factories.variable("Satisfaction", "visit", patient_reported=True)
    factories.variable("Wellbeing", patient_reported=True)

    def queries_with(patient_id, count):
        baseline = panels.visit(patient_id, visit="baseline", assessed_on=date(2010, 1, 1))
        own = {"patient_opinion": "good", "visit_satisfaction": 70, "patient_wellbeing": 60}
        visits = [
            panels.visit(patient_id, assessed_on=date(2011 + year, 1, 1), **own)
            for year in range(count)
        ]
        graded, compared = panels.panel(*visits), panels.change_panel(*visits)
        for visit in visits:
            panels.rate(graded, visit, "GGGG")
            panels.compare(compared, visit, "111")
        panels.finish(graded)
        panels.finish(compared)
        panels.panel(*visits)
        clinician.get(baseline.patient.get_absolute_url())
        with CaptureQueriesContext(connection) as queries:
            page = clinician.get(baseline.patient.get_absolute_url()).text
        for said in ("From a panel's", "Since her baseline", "Before a panel", "Satisfaction"):
            assert page.count(said) == count
        return len(queries)

    assert queries_with("A", 1) == queries_with("B", 5)
