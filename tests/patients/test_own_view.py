"""Variables that the patient reports, and the line that sets her own view beside a grade."""

from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from bcct_app.api.rest.variables import VariableSerializer
from bcct_app.audit.models import Event
from bcct_app.exchange.exporting import codebook
from bcct_app.patients.models import Variable
from bcct_app.patients.variables import defined
from tests.factories import assess, fresh, reinstate, variable, withdraw

pytestmark = pytest.mark.django_db
LIST = "/admin/patients/variable/"


def markup(assessment, /, **context):
    return render_to_string("patients/own_view.html", {"visit": fresh(assessment).visit, **context})


def line(assessment, /, **context):
    """What shows before anything is unfolded."""
    return " ".join(strip_tags(markup(assessment, **context).split("</summary>")[0]).split())


def test_a_data_manager_marks_a_variable_as_hers_and_takes_that_back(data_manager):
    form = {"label": "Satisfaction", "level": "visit", "kind": "number"}
    data_manager.post(f"{LIST}new/", form | {"patient_reported": "on", "better": "higher"})
    stored = Variable.objects.get()
    assert (stored.patient_reported, stored.better) == (True, "higher")
    assert b"Visit, as she reports it" in data_manager.get(LIST).content

    assess(visit_satisfaction=70)
    data_manager.post(f"{LIST}{stored.public_id}/edit/", {"label": "Satisfaction"})
    stored.refresh_from_db()
    assert (stored.patient_reported, stored.better) == (False, "")
    edited = Event.objects.get(action="variable.edited")
    assert edited.detail.before == {"patient_reported": True, "better": "higher"}


def test_the_codebook_and_the_api_say_who_reports_it():
    pain = variable("Pain", "visit", patient_reported=True, better="lower")
    age = variable("Age")
    options = {"coded": False, "averaged": False, "has_one_model": True}
    hers, ours = codebook.describe([pain.name, age.name], defined(), **options)
    assert hers.origin.endswith("The patient reports it herself. Lower is better.")
    assert ours.origin.endswith("It never affects a grade.")
    listed = VariableSerializer(pain).data
    assert (listed["patient_reported"], listed["better"]) == (True, "lower")


@pytest.mark.parametrize("more", [{"better": "up"}, {"better": "lower", "categories": ["Mild"]}])
def test_only_a_number_is_better_higher_or_lower(more):
    with pytest.raises(ValidationError) as refusal:
        variable("Pain", **more)
    assert list(refusal.value.error_dict) == ["better"]


def test_the_line_has_her_opinion_and_only_what_she_reported():
    variable("Fibrosis", "visit")
    variable("<b>Pain", "visit", unit="mm", patient_reported=True)
    pain = Variable.objects.get(patient_reported=True).name
    assessment = assess(patient_opinion="fair", visit_fibrosis=2, **{pain: 0})
    assert line(assessment) == "Her view: Fair &lt;b&gt;Pain 0 mm"
    assert markup(assess("P2", visit_fibrosis=2)).strip() == ""


def test_scores_that_do_not_fit_are_folded_away_whole():
    labels = ["Pain", "Satisfaction with her breasts", "How well she feels in herself"]
    values = {variable(each, "visit", patient_reported=True).name: 7 for each in labels}
    assessment = assess(**values)
    assert line(assessment) == "Her view: Pain 7 Satisfaction with her breasts 7 1 more"
    assert line(assessment, brief=True) == "Her view: Pain 7 2 more"
    assert all(each in markup(assessment, brief=True) for each in labels)


def test_a_score_of_the_patient_stands_only_at_her_newest_visit_that_is_not_withdrawn():
    variable("Regret", patient_reported=True)
    newer, older = assess(patient_regret=3), assess(assessed_on=date(2022, 1, 1))
    assert (line(older), line(newer)) == ("", "Her view: Regret 3 (undated)")
    withdraw(newer)
    assert (line(older), line(newer)) == ("Her view: Regret 3 (undated)", "")


def test_her_view_leaves_and_returns_with_the_visits_assessments():
    variable("Pain", "visit", patient_reported=True)
    first, second = assess(patient_opinion="poor", visit_pain=4), assess(operator="B")
    withdraw(first)
    assert line(first, assessment=fresh(first)) == ""
    assert line(second, assessment=fresh(second)) == "Her view: Pain 4"
    withdraw(second)
    assert line(first) == ""
    reinstate(first)
    assert line(first) == "Her view: Poor Pain 4"
