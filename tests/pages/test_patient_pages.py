import re
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit.models import Event
from bcct_app.patients.actions import erasure, later_operations, merging
from bcct_app.patients.models import Assessment, Patient, Visit
from tests import factories
from tests.factories import ACTOR, assess, fresh, register
from tests.pages.forms import ENTRY, NEW, PREVIEW, correction, value_of


def test_the_form_takes_commas_words_and_means_and_shows_the_reason(clinician):
    page = clinician.post(NEW, ENTRY | {"colour_mean": "0,5"}, follow=True).text
    assert Assessment.objects.get().measures == {"lbc": 1.2, "scar": 1, "colour": 0.5}
    for expected in ("differs slightly", "Score 1.55", "Coding assumed, not validated here"):
        assert expected in page
    assert page.count("clinical judgement") == 1


def test_excellent_is_a_score_of_zero_and_not_a_missing_one(clinician):
    clinician.post(NEW, ENTRY | {"lbc": "0", "scar_word": "0", "colour_mean": "0"})
    assert Assessment.objects.get().prediction.inputs == {"lbc": 0, "scar": 0, "colour": 0}


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("lbc", "99", "millimetres"),
        ("lbc", "-1", "without a sign"),
        ("lbc", "1_2", "must be a number"),
        ("lbc", "1,2.3", "must be a number"),
        ("lbc", "nan", "must be a number"),
        ("colour_mean", "4", "3 is Poor"),
        ("scar_mean", "2.5", "not both"),
        ("assessed_on", "2999-01-01", "in the future"),
    ],
)
def test_an_impossible_value_gets_a_message_at_its_field_and_nothing_is_lost(
    clinician, field, typed, message
):
    response = clinician.post(NEW, ENTRY | {field: typed, "notes": "kept <b>as typed"})
    [error] = response.context["form"].errors[field.removesuffix("_mean")]
    assert message in error
    assert (value_of(field, response), value_of("patient_id", response)) == (typed, "0012")
    assert "kept &lt;b&gt;as typed" in response.text
    assert not Patient.objects.exists()


def test_an_unusual_length_is_stored_only_once_that_very_value_is_confirmed(clinician):
    confirmed = value_of("confirmed", clinician.post(NEW, ENTRY | {"lbc": "13"}))
    clinician.post(NEW, ENTRY | {"lbc": "23", "confirmed": confirmed})
    assert not Assessment.objects.exists()
    clinician.post(NEW, ENTRY | {"lbc": "13", "confirmed": confirmed})
    assert Assessment.objects.get().lbc == 13


def test_an_identifier_that_differs_only_in_case_is_queried(clinician):
    assess("PT001")
    assert "there is a PT001" in clinician.post(NEW, ENTRY | {"patient_id": "pt001"}).text
    assert Patient.objects.count() == 1


def test_the_preview_grades_without_an_identifier_and_stores_nothing(clinician):
    assert "Score 1.71" in clinician.post(PREVIEW, ENTRY | {"patient_id": ""}).text
    assert not Patient.objects.exists()


def test_the_preview_does_not_fall_back_on_another_model_when_a_value_is_wrong(clinician):
    factories.model(position=1)
    page = clinician.post(PREVIEW, ENTRY | {"colour_mean": "9"}).text
    assert "between 0 and 3" in page
    assert "Score" not in page


def test_the_preview_knows_who_cannot_be_graded(clinician):
    assess("0012", treated_side="both")
    assert "needs an untreated breast" in clinician.post(PREVIEW, ENTRY).text


def test_a_clinicians_grade_counts_only_if_given_before_the_preview(clinician):
    seen = value_of("grade_when_seen", clinician.post(PREVIEW, ENTRY))
    response = clinician.post(NEW, ENTRY | {"grade": "good", "grade_when_seen": seen})
    assert "grade" in response.context["form"].errors

    seen = value_of("grade_when_seen", clinician.post(PREVIEW, ENTRY | {"grade": "fair"}))
    clinician.post(NEW, ENTRY | {"grade": "fair", "grade_when_seen": seen})
    visit = Assessment.objects.get().visit
    assert (visit.grade, visit.grade_source) == ("fair", "clinician")


def test_a_clinician_cannot_grade_a_visit_that_a_model_has_graded(clinician):
    assess("0012", operator="a colleague")
    response = clinician.post(NEW, ENTRY | {"grade": "good"})
    assert "already been shown" in response.context["form"].errors["grade"][0]


def test_a_clinician_cannot_add_a_grade_by_correcting(clinician):
    assessment = assess("0012")
    form = ENTRY | {"grade": "good", "reason": "Agree", "revision": assessment.revision}
    assert clinician.post(f"{assessment.get_absolute_url()}correct/", form).status_code == 302
    assert fresh(assessment).visit.grade == ""


def test_the_correction_form_shows_every_stored_digit(clinician):
    url = assess(lbc=1.2345678912, colour=1 / 3, sx2l=1e-05).get_absolute_url()
    response = clinician.get(f"{url}correct/")
    shown = [float(value_of(name, response)) for name in ("lbc", "colour_mean", "sx2l")]
    assert shown == [1.2345678912, 1 / 3, 1e-05]


def test_a_stale_correction_keeps_what_was_typed_and_says_what_to_do(clinician):
    assessment = assess("0012")
    url = f"{assessment.get_absolute_url()}correct/"
    form = ENTRY | {"reason": "Measured again", "revision": assessment.revision}
    clinician.post(url, form | {"lbc": "2"})
    response = clinician.post(url, form | {"lbc": "3"})
    assert "Open the latest version" in response.text
    assert (value_of("lbc", response), fresh(assessment).lbc) == ("3", 2)


def test_a_clash_with_a_stored_assessment_links_to_it(clinician):
    stored = assess("0012", lbc=3)
    assert stored.get_absolute_url() in clinician.post(NEW, ENTRY).text


def test_an_early_grade_is_marked_and_a_visit_before_surgery_shows_only_measures(clinician):
    early = assess("A", surgery_date=date(2023, 9, 1))
    assert "under 12 months" in clinician.get(early.get_absolute_url()).text
    page = clinician.get(assess("B", surgery_date=date(2024, 9, 1)).get_absolute_url()).text
    assert all(text in page for text in ("No grade", "before the day of surgery", "1.2 cm"))


def test_an_undated_visit_of_a_patient_with_a_mastectomy_carries_a_warning(clinician):
    assessment = assess(assessed_on=None)
    later_operations.add_operation(
        actor=ACTOR, patient=assessment.visit.patient, procedure="mastectomy", date=date(2024, 1, 1)
    )
    assert "only if the visit came first" in clinician.get(assessment.get_absolute_url()).text


def test_the_list_pages_and_makes_no_query_per_patient(clinician):
    def look(**query):
        with CaptureQueriesContext(connection) as queries:
            rows = clinician.get("/patients/", query).context["rows"]
        return [patient.identifier for patient, _ in rows], len(queries)

    assess("100%")
    _, queries_for_one = look()
    for number in range(30):
        assess(f"P{number:02}")
    assert look() == ([f"P{number:02}" for number in range(29, 4, -1)], queries_for_one)
    assert len(look(page=2)[0]) == 6


def test_a_merge_shows_both_records_before_it_happens(clinician):
    assess("A", operator="a")
    url = f"{assess('B').visit.patient.get_absolute_url()}merge/"
    form = {"into": "A", "reason": "One woman"}
    confirmed = value_of("confirmed", clinician.post(url, form))
    assert Patient.objects.count() == 2
    clinician.post(url, form | {"confirmed": confirmed})
    assert Patient.objects.get().identifier == "A"


def test_users_text_stays_text_on_every_page(clinician):
    text = '<i x="1">'
    assessment = assess(text, **dict.fromkeys(("visit", "operator", "notes", "surgeon"), text))
    her, it = assessment.visit.patient.get_absolute_url(), assessment.get_absolute_url()
    hers = [her + page for page in ("", "edit/", "history/", "merge/", "assess/")]
    for url in ("/", "/patients/", it, f"{it}correct/", f"{it}withdraw/", *hers):
        page = clinician.get(url).text
        assert "&lt;i x=" in page, url
        assert "<i x=" not in page, url


def test_a_move_to_another_patient_says_what_goes_along_and_waits_for_confirmation(clinician):
    assessment = assess("0012")
    url, form = f"{assessment.get_absolute_url()}correct/", correction(assessment, patient_id="013")
    response = clinician.post(url, form)
    assert "from 0012 to 013, a new patient" in response.text
    assert "The visit goes too, with any photographs" in response.text
    assert fresh(assessment).visit.patient.identifier == "0012"
    clinician.post(url, form | {"confirmed": value_of("confirmed", response)})
    assert fresh(assessment).visit.patient.identifier == "013"


def test_one_of_several_assessments_is_not_said_to_take_the_visit_along(clinician):
    assessment, _, _ = assess("0012"), assess("0012", operator="second"), assess("0013")
    form = correction(assessment, patient_id="0013")
    response = clinician.post(f"{assessment.get_absolute_url()}correct/", form)
    assert response.context["form"].queries == [
        "This moves the assessment from 0012 to 0013. If they are one woman, merge the records "
        "instead."
    ]


@pytest.mark.parametrize(("operators", "grade"), [([""], "poor"), (["", "second"], "good")])
def test_the_preview_of_a_new_date_is_the_grade_that_gets_saved(clinician, operators, grade):
    assessment, *_ = [assess("0012", operator=operator) for operator in operators]
    Visit.objects.update(panel_scar=3, panel_colour=3)
    url, form = assessment.get_absolute_url(), correction(assessment, assessed_on="2024-03-15")
    outcome = clinician.post(f"{url}preview/", form).context["form"].outcome
    clinician.post(f"{url}correct/", form)
    assert outcome.explanation.result.grade == fresh(assessment).prediction.grade == grade


def test_identifiers_that_differ_only_in_their_kind_of_space_are_one_patient(clinician):
    for typed in ("AB 12", "AB\N{NO-BREAK SPACE}12", "AB  12"):
        assert clinician.post(NEW, ENTRY | {"patient_id": typed}).status_code == 302
    assert Patient.objects.get().identifier == "AB 12"


def test_a_score_that_goes_unused_for_want_of_another_is_pointed_out(clinician):
    warning = "This grade takes no account of Scar. For one that does, add Colour."
    half_scored = ENTRY | {"scar_word": "2", "colour_mean": ""}
    assert warning in clinician.post(PREVIEW, half_scored).text
    page = clinician.post(NEW, half_scored, follow=True).text
    assert warning in page
    assert "2 (Fair)" in page
    assert "no account" not in clinician.post(PREVIEW, ENTRY).text
    factories.model(position=0)  # The unit prefers LBC alone, so adding Colour would not help.
    assert "takes no account of Scar.</p>" in clinician.post(PREVIEW, half_scored).text


def test_showing_a_patient_is_audited_but_is_not_in_her_history_of_changes(clinician):
    assessment = assess()
    her, it = assessment.visit.patient.get_absolute_url(), assessment.get_absolute_url()
    for url in ("/", "/patients/", her, f"{her}edit/", f"{her}merge/", it, f"{it}correct/"):
        clinician.get(url)
    events = Event.objects.filter(actor=clinician.user.actor_name)
    assert [
        events.filter(action=f"{name}.viewed").count() for name in ("patient", "assessment")
    ] == [3, 2]
    assert events.filter(action__in=("home.listed", "patients.listed")).count() == 2
    assert "viewed" not in clinician.get(f"{her}history/").text


@pytest.mark.parametrize(("stored", "typed"), [("year 1", ""), ("year 1", "1 yr"), ("", "year 1")])
def test_a_second_visit_on_one_day_is_made_only_once_confirmed(clinician, stored, typed):
    assess("0012", visit=stored, operator="a colleague")
    form = ENTRY | {"visit": typed}
    response = clinician.post(NEW, form)
    assert "already has a visit on 14 Mar 2024" in response.text
    assert Visit.objects.count() == 1
    clinician.post(NEW, form | {"confirmed": value_of("confirmed", response)})
    assert Visit.objects.count() == 2


def test_a_correction_is_queried_only_if_it_makes_a_second_visit_on_one_day(clinician):
    assessment, _ = assess("0012"), assess("0012", assessed_on=date(2024, 3, 15), visit="year 1")
    url = f"{assessment.get_absolute_url()}correct/"
    moved = correction(assessment, assessed_on="2024-03-15")
    assert "already has a visit on 15 Mar 2024" in clinician.post(url, moved).text
    assert clinician.post(url, correction(assessment, visit="year 2")).status_code == 302


def test_measures_can_be_typed_into_a_visit_that_has_none(clinician):
    patient = register("0012")
    visit = patient.visits.create(date=date(2023, 2, 1), label="year 1")
    page = clinician.get(patient.get_absolute_url()).text
    url = re.search(r'href="([^"]*)">Type its measures', page)[1]
    form = clinician.get(url)
    shown = {name: value_of(name, form) for name in ("patient_id", "assessed_on", "visit")}
    clinician.post(url, ENTRY | shown)
    assert Assessment.objects.get().visit == visit


def test_the_form_and_the_preview_say_when_a_panels_means_are_used_instead(clinician):
    assessment = assess("0012")
    visit, url = assessment.visit, assessment.get_absolute_url()
    assert "in place of" not in clinician.post(PREVIEW, ENTRY).text
    Visit.objects.update(panel_scar=2.5, panel_colour=0)
    for response in (
        clinician.get(f"{url}correct/"),
        clinician.get(f"{visit.patient.get_absolute_url()}assess/{visit.public_id}/"),
        clinician.post(f"{url}preview/", correction(assessment, assessed_on="2024-03-15")),
        clinician.post(PREVIEW, ENTRY),
    ):
        assert "(Scar 2.5, Colour 0) in place of" in response.text
    assert "in place of" not in clinician.post(PREVIEW, ENTRY | {"assessed_on": "2024-03-15"}).text


def test_a_new_identifier_that_looks_like_another_patients_is_queried(clinician):
    patient, _ = assess("T1").visit.patient, assess("T2")

    def rename(identifier, **more):
        patient.refresh_from_db()
        form = {"patient_id": identifier, "reason": "A slip", "revision": patient.revision}
        return clinician.post(f"{patient.get_absolute_url()}edit/", form | more)

    assert rename("t1").status_code == 302  # She is not her own look-alike.
    assert "Another patient has that identifier" in rename("T2").text
    response = rename("t2")
    assert "another patient is T2" in response.text
    assert not Patient.objects.filter(identifier="t2").exists()
    assert rename("t2", confirmed=value_of("confirmed", response)).status_code == 302
    assert rename("t2", treated_side="left").status_code == 302


def test_a_form_left_open_through_merges_keeps_its_typing_and_names_her_record(clinician):
    first, second, last = (register(name) for name in ("0012", "B", "C"))
    url = f"{first.get_absolute_url()}assess/"
    for duplicate, into in ((first, second), (second, last)):
        merging.merge_patients(actor=ACTOR, duplicate=duplicate, into=into, reason="One woman")
    response = clinician.post(url, ENTRY)
    assert "merged into C" in response.text
    assert (value_of("lbc", response), Patient.objects.count()) == ("1,2", 1)
    clinician.post(url, ENTRY | {"patient_id": "C"})
    assert Assessment.objects.get().visit.patient == last
    assert clinician.get(url).status_code == 404


def test_a_form_left_open_does_not_bring_back_an_erased_patient(clinician):
    patient = register("0012")
    url = f"{patient.get_absolute_url()}assess/"
    erasure.erase_patient(actor=ACTOR, patient=patient)
    assert "record was removed" in clinician.post(url, ENTRY).text
    assert not Patient.objects.exists()


def test_a_form_left_open_through_a_rename_queries_the_old_identifier(clinician):
    url = f"{register('0013').get_absolute_url()}assess/"
    assert "opened for 0013, but 0012 would be a new patient" in clinician.post(url, ENTRY).text
    assert Patient.objects.count() == 1


def test_her_history_rounds_long_numbers(clinician):
    patient = assess(scar=7 / 6).visit.patient
    assert "Scar: 1.1667" in clinician.get(f"{patient.get_absolute_url()}history/").text
