from tests.api.clients import ASSESSMENT, refusal


def test_sending_a_patient_again_fills_blanks_and_overwrites_nothing(api):
    created = api.post("patients/", {"patient_id": "007", "treated_side": "left"})
    filled = api.post("patients/", {"patient_id": "007", "surgery_date": "2020-01-02"})
    assert (created.status_code, filled.status_code) == (201, 200)
    assert (filled.json()["treated_side"], filled.json()["surgery_date"]) == ("left", "2020-01-02")
    clash = api.post("patients/", {"patient_id": "007", "treated_side": "right"})
    assert refusal(clash) == (409, "treated_side")
    assert refusal(api.post("patients/", {"patient_id": "8", "name": "Ana"})) == (400, "name")
    assert api.everything("patients/", patient_id="007")[0] == [filled.json()]
    assert api.everything("patients/", patient_id="7")[0] == []


def test_correcting_her_grades_her_again(api):
    stored = api.post("assessments/", ASSESSMENT | {"treated_side": "left"}).json()
    address = f"patients/{stored['patient']}/"
    etag, change = api.get(address)["ETag"], {"treated_side": "both"}
    assert refusal(api.patch(address, change | {"reason": None}, if_match=etag)) == (400, "reason")
    assert api.patch(address, change | {"reason": "Her notes"}, if_match=etag).status_code == 200
    assert refusal(api.patch(address, {"arm": "A"}, if_match=etag)) == (412,)
    assert api.get(f"assessments/{stored['id']}/").json()["prediction"] is None


def test_a_mastectomy_takes_the_grade_from_later_visits(api):
    stored = api.post("assessments/", ASSESSMENT).json()
    operation = {"procedure": "mastectomy", "date": "2023-05-06"}
    added = api.post(f"patients/{stored['patient']}/operations/", operation)
    assert added.json()["operations"] == [operation]
    after = api.get(f"assessments/{stored['id']}/").json()
    assert (after["prediction"], after["standing"]) == (None, "mastectomy")
