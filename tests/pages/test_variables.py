from bcct_app.patients.models import Assessment
from tests.factories import assess, correct, fresh
from tests.pages.forms import ENTRY, NEW, PREVIEW, confirmed, correction, words


def test_the_forms_say_nothing_of_variables_until_one_is_defined(clinician, age):
    assert "More about this visit" not in clinician.get(NEW).text


def test_a_visits_value_is_entered_shown_corrected_and_cleared(clinician, fibrosis):
    assert "<details>\n    <summary>More about this visit" in clinician.get(NEW).text
    saved = clinician.post(NEW, ENTRY | {"visit_fibrosis": "Mild"}, follow=True)
    assert "Fibrosis Mild" in words(saved)
    assessment = Assessment.objects.get()
    her_page = assessment.visit.patient.get_absolute_url()
    assert "Fibrosis Mild" in words(clinician.get(her_page))

    address = f"{assessment.get_absolute_url()}correct/"
    assert '<option value="Mild" selected>' in clinician.get(address).text
    for value in ("Marked", ""):
        clinician.post(address, correction(assessment, visit_fibrosis=value))
    history = words(clinician.get(f"{her_page}history/"))
    assert "Fibrosis: Mild → Marked" in history
    assert "Fibrosis: Marked → blank" in history


def test_a_wrong_value_stops_the_save_but_not_the_preview(clinician, fibrosis):
    form = ENTRY | {"visit_fibrosis": "Gone"}
    assert "Good" in clinician.post(PREVIEW, form).text
    assert "<details open>\n    <summary>More about" in clinician.post(NEW, form).text
    assert not Assessment.objects.exists()


def test_hers_are_entered_with_her_treatment_and_changing_one_needs_a_reason(administrator, age):
    page = assess().visit.patient.get_absolute_url()

    def edit(revision, value, **more):
        form = {"patient_id": "P1", "revision": revision, "patient_age": value, **more}
        return words(administrator.post(f"{page}edit/", form, follow=True))

    assert "Age must be at least 18 years" in edit(1, "6")
    assert "Age 61.5 years" in edit(1, "61,5")
    assert "Give a reason" in edit(2, "62")
    assert "Age 62 years" in edit(2, "62", reason="A slip")
    assert "Age: 61.5 years → 62 years" in words(administrator.get(f"{page}trail/"))
    assert b"Age: 61.5 \xe2\x86\x92 62" in administrator.post(f"{page}trail/").getvalue()


def test_redating_one_of_several_says_that_the_visits_values_stay(clinician, fibrosis):
    assess("0012", operator="bea")
    assessment = assess("0012", visit_fibrosis="Mild")
    address = f"{assessment.get_absolute_url()}correct/"
    form = correction(assessment, assessed_on="2023-01-01", visit_fibrosis="Mild")
    assert "These stay on the visit" in words(clinician.post(address, form))
    assert "Correction saved" in words(confirmed(clinician, address, form))
    assert fresh(correct(assessment, lbc=2)).visit.variables is None


def test_the_merge_page_shows_both_values_and_the_way_out(clinician, age):
    page = assess("A", patient_age=61).visit.patient.get_absolute_url()
    assess("B", operator="bea", patient_age=62)
    compared = words(clinician.post(f"{page}merge/", {"into": "B", "reason": "One woman"}))
    for said in ("Age 61 years", "Age 62 years", "Put these right first"):
        assert said in compared
