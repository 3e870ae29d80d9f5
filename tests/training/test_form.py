import pytest

from bcct_app.patients.models import Assessment, Visit
from bcct_app.training.models import Run
from tests.factories import assess
from tests.training import cohorts

TRAIN = "/admin/models/train/"
USUAL = {"method": "osvm", "features": ["lbc"], "sources": ["import"], "costs": "equal", "h": "100"}


def test_the_form_opens_with_the_papers_measures_and_who_qualifies(cohort, data_manager):
    page = data_manager.get(TRAIN)
    assert page.context["form"]["features"].value() == ["lbc", "scar", "colour"]
    assert "40 patients</strong> to train on" in page.text
    assert 'value="unr"' not in page.text


def test_an_empty_installation_is_told_what_to_do(data_manager):
    assert "and there are none. Import or record more" in data_manager.get(TRAIN).text


def test_the_count_follows_the_form(cohort, data_manager):
    counted = data_manager.post(TRAIN + "census/", USUAL | {"exclude": " S001\r\n\r\nS002"}).text
    assert "38 patients</strong> to train on, and 2 excluded" in counted
    counted = data_manager.post(TRAIN + "census/", USUAL | {"sources": ["panel"]}).text
    assert "40 with a reference grade from a source that does not count" in counted


@pytest.mark.parametrize(
    ("change", "field", "message"),
    [
        ({"features": []}, "features", "Choose at least one measure"),
        ({"C": "0"}, "C", "C must be between 0.001 and 10,000"),
        ({"h": "many"}, "h", "h must be a number"),
        ({"cost_poor": "2"}, "costs", "Give all four grades a cost"),
        ({"exclude": "S001\nnobody"}, "exclude", "No patient has the identifier nobody"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, "until", "before the first"),
        ({"sources": ["panel"]}, "__all__", "there are none"),
    ],
)
def test_a_bad_choice_gets_a_message_at_its_field(cohort, data_manager, change, field, message):
    form = data_manager.post(TRAIN, USUAL | change).context["form"]
    assert message in form.errors[field][0]
    assert not Run.objects.exists()


def test_training_again_starts_from_the_same_choices(cohort, data_manager):
    costs = {"cost_excellent": "2,5", "cost_good": "1", "cost_fair": "1", "cost_poor": "3"}
    choices = {"C": "0,5", "s": "2", "exclude": "S003", "refine_thresholds": "on", **costs}
    data_manager.post(TRAIN, USUAL | choices)
    run = cohorts.finished(Run.objects.get()).run

    form = data_manager.get(f"{TRAIN}{run.public_id}/").context["form"]
    data_manager.post(TRAIN, {each.name: each.value() for each in form if each.value()})

    again = Run.objects.exclude(pk=run.pk).get()
    assert (again.plan, again.excluded) == (run.plan, run.excluded)
    assert (form.has_settings, form.has_filters, len(run.excluded)) == (True, True, 1)
    assert run.model.definition["parameters"] == {
        "C": 0.5,
        "h": 100,
        "s": 2,
        "refine_thresholds": True,
        "costs": {"excellent": 2.5, "good": 1, "fair": 1, "poor": 3},
    }


def test_a_measure_that_few_graded_patients_have_is_offered_but_not_ticked(cohort, data_manager):
    Assessment.objects.update(scar=None, colour=None)
    Visit.objects.filter(patient__identifier__lt="S030").update(panel_colour=1)
    assess(grade="good")

    page = data_manager.get(TRAIN)

    assert page.context["form"]["features"].value() == ["lbc", "colour"]
    assert 'value="scar"' in page.text
