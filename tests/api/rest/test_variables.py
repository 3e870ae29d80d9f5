import pytest

from tests.api.clients import ASSESSMENT, CASE, refusal
from tests.api.rest.conformance import assert_conforms

pytestmark = pytest.mark.usefixtures("age", "fibrosis")
BOTH = {"patient_age": 61, "visit_fibrosis": "Mild"}


def patch(api, address, **variables):
    return api.patch(address, {"variables": variables, "reason": "A slip"}, if_match="*")


def test_the_definitions_are_listed(api):
    listed, grades = api.get("variables/"), ["None", "Mild", "Marked"]
    assert_conforms(listed)
    assert [list(each.values()) for each in listed.json()["results"]] == [
        ["patient_age", "Age", "patient", [], "years", 18, 110, False, None],
        ["visit_fibrosis", "Fibrosis", "visit", grades, None, None, None, False, None],
    ]


def test_an_assessment_takes_and_gives_the_values_of_her_and_of_the_visit(api):
    created = api.post("assessments/", ASSESSMENT | {"variables": BOTH})
    patient = api.get(f"patients/{created.json()['patient']}/")
    assert_conforms(created, patient)
    assert created.json()["variables"] == BOTH
    assert patient.json()["variables"] == {"patient_age": 61}
    assert not BOTH.keys() & {*created.json(), *patient.json()}
    assert api.post("assessments/", ASSESSMENT | {"variables": BOTH}).status_code == 200


def test_a_change_reaches_a_system_that_keeps_a_copy_and_null_clears(api):
    stored = api.post("assessments/", ASSESSMENT | {"variables": BOTH}).json()
    twin = api.post("assessments/", ASSESSMENT | {"operator": "bea"}).json()
    changes = [
        (f"patients/{stored['patient']}/", {"patient_age": None}, {"visit_fibrosis": "Mild"}),
        (f"assessments/{twin['id']}/", {"visit_fibrosis": None}, {}),
    ]
    for step, (address, change, left) in enumerate(changes, 1):
        _, as_of = api.everything("assessments/")
        assert patch(api, address, **change).status_code == 200
        changed, _ = api.everything("assessments/", updated_since=as_of)
        assert [each["variables"] for each in changed] == [left, left]
        assert changed[0]["revision"] == stored["revision"] + step


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"variables": {"patient_age": "61"}}, "variables.patient_age"),
        ({"variables": {"visit_fibrosis": ["Mild"]}}, "variables.visit_fibrosis"),
        ({"variables": {"patient_weight": 61}}, "variables.patient_weight"),
        ({"variables": {"lbc": 9}}, "variables.lbc"),
        ({"variables": None}, "variables"),
        ({"patient_age": 61}, "patient_age"),
    ],
)
def test_a_fault_names_its_variable(api, body, field):
    assert refusal(api.post("assessments/", ASSESSMENT | body)) == (400, field)


def test_each_is_corrected_on_its_own_record_and_no_post_overwrites_it(api):
    stored = api.post("assessments/", ASSESSMENT | {"variables": BOTH}).json()
    hers, its = f"patients/{stored['patient']}/", f"assessments/{stored['id']}/"
    assert refusal(patch(api, its, patient_age=62)) == (400, "variables.patient_age")
    assert refusal(patch(api, hers, visit_fibrosis="None")) == (400, "variables.visit_fibrosis")
    again = api.post("patients/", {"patient_id": "P1", "variables": {"patient_age": 62}})
    assert refusal(again) == (409, "variables.patient_age")


def test_leaving_a_visit_warns_of_the_values_that_stay(api):
    stored = api.post("assessments/", ASSESSMENT | {"variables": BOTH}).json()
    twin = api.post("assessments/", ASSESSMENT | {"operator": "bea"}).json()
    reason = {"reason": "A slip"}
    moved = api.patch(f"assessments/{twin['id']}/", reason | {"visit": "Other"}, if_match="*")
    withdrawn = api.post(f"assessments/{stored['id']}/withdraw/", reason, if_match="*")
    for reply in (moved, withdrawn):
        assert "Fibrosis (Mild)" in " ".join(reply.json()["warnings"])


def test_grading_a_case_takes_no_variable(api):
    assert refusal(api.post("score/", CASE | {"variables": BOTH})) == (400, "variables")
