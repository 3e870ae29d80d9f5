"""A change panel from its creation to its finish, and the wall between it and the Harris scale."""

import io
import re
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from PIL import Image

from bcct_app.panels import finishing, rating, results, showing
from bcct_app.panels.models import Panel, Rating
from bcct_app.patients.models import Assessment, Prediction, Visit
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import Purpose, View
from tests.api.clients import Api
from tests.api.rest.conformance import assert_conforms
from tests.factories import ACTOR, assess
from tests.panels.factories import (
    change_panel,
    close,
    compare,
    finish,
    open_next,
    pair,
    panel,
    seated,
    url,
    visit,
)
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


def test_a_data_manager_chooses_the_baseline_and_is_told_who_lacks_what(data_manager):
    baseline, later = pair("P1")
    alone = visit("P2", visit="year 2")
    record_consent(actor=ACTOR, patient=pair("P3")[0].patient, purpose="review", given=False)
    assess("P4", visit="baseline", assessed_on=date(2022, 1, 1))
    visit("P4", visit="year 2")
    pair("P5")
    visit("P5", visit="baseline", assessed_on=date(2022, 4, 1))
    rule = {"name": "Trial", "majority": "two_thirds", "fewest_ratings": 3, "most_rounds": 2}
    assert "Baseline is needed" in data_manager.post("/panels/new/change/", rule).text

    rule["baseline_label"] = "baseline"
    page = data_manager.post("/panels/new/change/", rule, follow=True)
    notes = [each.obstacle + each.caution for each in page.context["candidates"]]
    assert notes[0] == ""
    expected = ("no visit with", "not consented", "no view in common", "several visits")
    assert all(words in note for words, note in zip(expected, notes[1:], strict=True))

    trial = Panel.objects.get()
    address = url("choose_visits", trial)
    for wrong, cause in (alone, "no visit with"), (baseline, "not later than"):
        assert cause in data_manager.post(address, {"visits": [wrong.public_id]}).text
    data_manager.post(address, {"visits": [later.public_id]})
    assert (trial.cases.get().baseline, trial.cases.get().visit) == (baseline, later)


def test_a_baseline_may_be_a_visit_that_the_harris_scale_does_not_apply_to():
    baseline, later = pair(surgery_date=date(2022, 4, 1))
    assert not baseline.standing.is_graded
    assert showing.shown(change_panel(later)).get().baseline == baseline


def test_a_rater_sees_the_latest_takes_view_by_view_and_nothing_of_when_or_who():
    def take(label, year, view, colour):
        when = {"visit": label, "assessed_on": date(year, 5, 6)}
        return photograph("SECRET", view=view, colour=colour, consents=list(Purpose), **when).visit

    take("start", 2019, View.FRONT, "black")
    take("start", 2019, View.LEFT_SIDE, "blue")
    take("start", 2019, View.FRONT, "red")
    take("year nine", 2023, View.LEFT_SIDE, "white")
    take("year nine", 2023, View.RIGHT_SIDE, "black")
    trial = panel(take("year nine", 2023, View.FRONT, "lime"), baseline_label="start")
    ana = seated(trial)
    page = ana.get(url("rate_case", trial, 1, 1)).text

    assert re.findall(r"<strong>(\w+)</strong> · (\w+)", page) == [
        *(("Baseline", "Facing"), ("Later", "Facing"), ("Baseline", "Her"), ("Later", "Her"))
    ]
    colours = []
    for place in range(1, 5):
        sent = ana.get(url("rate_photograph", trial, 1, 1, place)).getvalue()
        colours.append(tuple(round(c / 255) for c in Image.open(io.BytesIO(sent)).getpixel((9, 9))))
    assert colours == [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]
    assert ana.get(url("rate_photograph", trial, 1, 1, 5)).status_code == 404
    pages = page + ana.get(url("rate", trial)).text
    assert not re.search(r"SECRET|\bstart\b|year nine|\b20(19|23)\b(?![\w-])|Excellent", pages)


def test_it_has_the_same_rounds_and_rule_and_its_consensus_reaches_her_page(clinician):
    (_, first), (_, second) = pair("P1"), pair("P2")
    trial = change_panel(first, second)
    compare(trial, first, "000")
    compare(trial, second, "012")
    close(trial)
    assert [each.verdict for each in results.of_cases(trial.cases.order_by("visit"))] == [
        *("Agreed in round 1", "No consensus")
    ]
    open_next(trial)
    assert [case.visit for case in showing.shown(trial)] == [second]
    compare(trial, second, "212")
    assert "Since her baseline" not in clinician.get(url("patient", first.patient)).text
    finish(trial)
    for later, words in (first, "no change"), (second, "marked change"):
        assert f">{words}</a>" in clinician.get(url("patient", later.patient)).text
    assert "Marked change" in clinician.get(url("patient_history", second.patient)).text
    assert (
        "Agreed in round 2" in clinician.get(url("panel_case", trial.cases.get(visit=second))).text
    )


def test_neither_finishing_nor_withdrawing_touches_a_visit_or_a_grade():
    later = [pair(name)[1] for name in ("P1", "P2")]
    for name in ("P1", "P2"):
        assess(name, visit="year 2", operator="Ana", grade="good")
    trial = change_panel(*later)
    compare(trial, later[0], "222")
    compare(trial, later[1], "012")

    def record():
        return [
            list(each.objects.order_by("pk").values()) for each in (Visit, Assessment, Prediction)
        ]

    before = record()
    finish(trial)
    assert record() == before
    for case in trial.cases.all():
        finishing.withdraw_case(actor=ACTOR, case=case, reason="A slip")
    assert record() == before


@pytest.mark.parametrize(
    ("is_change", "answers"),
    [
        (True, {"grade": "good"}),
        (True, {"change": "good"}),
        (False, {"change": "mild"}),
        (False, {"grade": "mild"}),
    ],
)
def test_a_panel_takes_no_answer_of_the_other_kind(is_change, answers):
    made = (change_panel if is_change else panel)(pair()[1])
    where = {"rater": made.raters.first(), "round": made.open_round, "case": made.cases.get()}
    with pytest.raises(ValidationError, match="Choose"):
        rating.save_rating(actor=ACTOR, answers=answers, **where)


def test_the_database_keeps_the_two_scales_apart():
    _, later = pair()
    trial = change_panel(later)
    compare(trial, later, "1")
    for rows, values in [
        (Rating.objects, {"grade": "good"}),
        (Rating.objects, {"change": "good"}),
        (Rating.objects, {"change": "", "scar": "mild"}),
        (trial.cases, {"written": {"grade": "good"}}),
        (trial.cases, {"baseline": later}),
    ]:
        with pytest.raises(IntegrityError), transaction.atomic():
            rows.update(**values)


def test_the_api_lists_it_only_when_asked_and_never_in_a_field_for_grades():
    _, later = pair()
    trial, api = change_panel(later), Api()
    compare(trial, later, "112")
    finish(trial)
    assert api.get("panels/").json()["results"] == []
    listed = api.get("panels/", kind="change")
    summary, cases = (api.get(f"panels/{trial.public_id}/{more}") for more in ("", "cases/"))
    assert_conforms(listed, summary, cases)
    assert [each["kind"] for each in listed.json()["results"]] == ["change"]
    assert (summary.json()["agreement"], summary.json()["change_agreement"]["cases"]) == (None, 1)
    (case,) = cases.json()["results"]
    assert [case[name] for name in ("grade", "scar", "colour", "votes")] == [None, None, None, []]
    assert case["change"] == "mild"
    assert case["change_votes"] == [
        {"round": 1, "none": 0, "mild": 2, "marked": 1, "cannot_assess": 0}
    ]
