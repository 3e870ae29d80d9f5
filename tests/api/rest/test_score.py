import pytest

from bcct_app.patients.models import Patient, Prediction
from tests.api.clients import CASE, refusal
from tests.factories import model


def test_it_grades_a_case_and_stores_nothing(api):
    answer = api.post("score/", CASE).json()
    assert answer["score"] == pytest.approx(0.33 * 1.2 + 1 + 0.31)
    assert (answer["predicted_grade"], answer["model"]) == ("good", "published-rule")
    assert answer["thresholds"] == [1.38, 2.52, 3.92]
    assert not Prediction.objects.exists()
    assert not Patient.objects.exists()


def test_a_wrong_field_is_named(api):
    for name, value in [
        ("color", 1),
        ("lbc", 99),
        ("lbc", 10**400),
        ("scar", "1"),
        ("scar", True),
        ("assessed_on", "03/04/2024"),
        ("assessed_on", "2024-02-30"),
        ("treated_side", ["left"]),
        ("landmarks", {"notch": 1}),
    ]:
        assert refusal(api.post("score/", CASE | {name: value})) == (400, name)


def test_it_says_why_there_is_no_grade(api):
    for case, why in [
        ({"scar": 1, "colour": 1}, "For a grade, add LBC."),
        (CASE | {"treated_side": "both"}, "Both breasts had been operated on"),
        (CASE | {"assessed_on": "2020-01-01", "surgery_date": "2021-01-01"}, "before the day of"),
    ]:
        response = api.post("score/", case)
        assert refusal(response) == (422,)
        assert why in response.json()["detail"]


def test_an_early_grade_and_one_that_ignores_the_scar_say_so(api):
    early = api.post("score/", CASE | {"surgery_date": "2024-01-01", "assessed_on": "2024-06-01"})
    assert early.json()["standing"] == "early"
    assert "under 12 months" in early.text
    assert "takes no account of Scar" in api.post("score/", {"lbc": 1.2, "scar": 3}).text


def test_a_batch_keeps_its_order_and_says_which_case_has_no_grade(api):
    cases = [CASE, {"scar": 1, "colour": 1}, {"lbc": 5, "scar": 3, "colour": 3}]
    good, none, poor = api.post("score/batch/", {"cases": cases}).json()["results"]
    assert [each["prediction"]["predicted_grade"] for each in (good, poor)] == ["good", "poor"]
    assert (none["prediction"], none["why_no_grade"]) == (None, "For a grade, add LBC.")


def test_a_batch_names_each_faulty_case_and_has_a_limit(api):
    faulty = api.post("score/batch/", {"cases": [CASE, {"color": 1}, {"lbc": -1}]})
    assert refusal(faulty) == (400, "cases.1.color", "cases.2.lbc")
    assert refusal(api.post("score/batch/", {"cases": [CASE, 3]})) == (400, "cases.1")
    assert refusal(api.post("score/batch/", {"cases": [CASE] * 1001})) == (400, "cases")


def test_a_newly_activated_model_grades_the_very_next_call(api):
    assert api.post("score/", CASE).json()["model"] == "published-rule"
    name = model(position=0).name
    assert api.post("score/", CASE).json()["model"] == name
