from collections import Counter
from datetime import date

import pytest
from django.core.management import call_command
from django.urls import reverse

from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs import queue
from bcct_app.patients.models import Assessment, Prediction
from bcct_app.patients.predictions import result_for
from bcct_app.patients.presenters import OUTDATED, Outcome
from bcct_app.training import activation
from tests.factories import ACTOR, assess, fresh, model, use_only_the_published_rule
from tests.training import cohorts

pytestmark = pytest.mark.django_db


@pytest.fixture
def stored():
    """What a model on LBC alone, cut at 1, 2 and 3, would do to each."""
    use_only_the_published_rule()
    return {
        "same": assess("A", lbc=1.5),
        "changed": assess("B", lbc=2.5),
        "gained": assess("C", lbc=0.5, scar=None),
        "never": assess("D", lbc=1.5, surgery_date=date(2024, 12, 1)),
    }


def grades():
    return list(Assessment.objects.order_by("pk").values_list("prediction__grade", flat=True))


def active_names():
    return [each.name for each in Grader.active().models]


def test_the_preview_counts_what_rescoring_then_does_and_stores_nothing(stored, data_manager):
    new, before = model(), grades()

    preview = data_manager.get(f"/admin/models/{new.name}/activate/", follow=True)

    assert "1 of 4 stored assessments would change grade" in preview.text
    assert "1 that has no grade would get one" in preview.text
    assert "It would grade no one: osvm-1 comes first" in preview.text
    assert (grades(), active_names()) == (before, ["published-rule"])

    data_manager.post(preview.redirect_chain[0][0], {"replacing": "published-rule"})
    cohorts.work()

    assert grades() == ["good", "fair", "excellent", None]
    assert preview.context["impact"].moves == Counter(zip(before, grades(), strict=True))
    for each in Assessment.objects.for_grading():
        assert (each.prediction and each.prediction.result) == result_for(each, Grader.active())
    assert activation.history()[0].actor == "user:data_manager"


def test_rolling_back_restores_the_grades_and_keeps_every_prediction(stored, data_manager):
    before = grades()
    activation.change_active_list(actor=ACTOR, models=[model()])
    cohorts.work()

    _, undo = data_manager.get("/models/").context["changes"][0]
    assert "1 would be left with no grade" in data_manager.get(undo).text
    data_manager.post(undo, {"replacing": "osvm-1"})
    cohorts.work()

    assert (grades(), active_names()) == (before, ["published-rule"])
    kept = stored["changed"].predictions.order_by("created_at")
    assert [each.grade for each in kept] == ["good", "fair", "good"]


def test_rescoring_raises_the_revision_only_where_the_prediction_is_new(stored):
    activation.change_active_list(actor=ACTOR, models=[*Grader.active().models, model()])
    cohorts.work()
    count = Prediction.objects.count()
    activation.change_active_list(actor=ACTOR, models=Grader.active().models)
    cohorts.work()

    raised = {name: fresh(each).revision - each.revision for name, each in stored.items()}
    assert raised == {"same": 0, "changed": 0, "gained": 1, "never": 0}
    assert Prediction.objects.count() == count
    assert Event.objects.filter(action="assessments.rescored").count() == 1


def test_rescoring_that_was_stopped_is_shown_and_can_be_finished(stored, data_manager, monkeypatch):
    job = activation.change_active_list(actor=ACTOR, models=[model()])
    batch = activation._rescore_batch
    with monkeypatch.context() as patch:
        patch.setattr(activation, "PATIENTS_PER_BATCH", 2)
        patch.setattr("bcct_app.jobs.attempts.SECONDS_BETWEEN_REPORTS", 0)
        patch.setattr(
            activation, "_rescore_batch", lambda *a: batch(*a) or queue.cancel(actor=ACTOR, job=job)
        )
        cohorts.work()
    assert grades() == ["good", "fair", None, None]

    page = data_manager.get("/models/")
    assert "did not finish" in page.text
    data_manager.post(page.context["unchanged"], {"replacing": "osvm-1"})
    cohorts.work()

    assert grades() == ["good", "fair", "excellent", None]
    assert "did not finish" not in data_manager.get("/models/").text


def test_the_list_can_be_reordered_and_a_model_deactivated(data_manager):
    names = active_names()
    last = data_manager.get("/models/").context["active"][2]
    data_manager.post(last["raised"], {"replacing": names})
    assert active_names() == [names[0], names[2], names[1], *names[3:]]

    first = data_manager.get("/models/").context["active"][0]
    data_manager.post(first["removed"], {"replacing": active_names()})
    assert active_names() == [names[2], names[1], *names[3:]]


def test_a_change_made_from_a_stale_page_is_refused():
    seen = active_names()
    theirs = model(position=0)
    with pytest.raises(Conflict, match="Someone else changed the active models"):
        activation.change_active_list(actor=ACTOR, models=[model()], replacing=seen)
    assert active_names() == [theirs.name, *seen]


def test_a_model_that_cannot_grade_is_refused_with_the_reason(data_manager):
    crossed, before = model(thresholds=(2, 1, 3)), active_names()
    address = f"/admin/models/active/?model={crossed.name}"

    response = data_manager.post(address, {"replacing": before}, follow=True)

    assert "cannot be activated. Its thresholds cross" in response.text
    assert active_names() == before
    assert data_manager.get("/admin/models/active/?model=no%00such").status_code == 404


def test_every_models_page_opens_for_a_clinician(clinician):
    for each in ModelVersion.objects.all():
        assert each.rule.formula in clinician.get(f"/models/{each.name}/").text
    assert "Deactivate" not in clinician.get("/models/").text


def test_the_pages_say_so_until_regrading_is_done_and_then_it_is_confirmed(stored, data_manager):
    new, seen = model(), stored["changed"]
    pages = ["/", "/patients/", seen.visit.patient.get_absolute_url(), seen.get_absolute_url()]
    pages += ["/models/", reverse("export")]
    job = activation.change_active_list(actor=ACTOR, models=[new])
    for page in pages:
        assert "are being graded again" in data_manager.get(page).text, page
    assert OUTDATED in Outcome(fresh(seen)).warnings

    cohorts.work()

    for page in pages:
        assert "graded again" not in data_manager.get(page).text, page
    job.refresh_from_db()
    confirmation = data_manager.get(job.result_url).context["confirmation"]
    assert confirmation.startswith(f"Now active: {new.name}. No longer active: published-rule.")


def test_a_stopped_regrading_is_disclosed_to_clinicians_and_in_an_export(stored, clinician, capsys):
    queue.cancel(actor=ACTOR, job=activation.change_active_list(actor=ACTOR, models=[model()]))
    assert "did not finish" in clinician.get("/patients/").text
    call_command("export_assessments")
    assert "did not finish" in capsys.readouterr().err
