"""The unit's own variables, where they meet the rest of her record."""

from datetime import date

import pytest
from django.core.exceptions import ValidationError

from bcct_app.core.models import Conflict
from bcct_app.patients import leaving, variables
from bcct_app.patients.actions import steps, visits
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.variables import delete_variable, edit_variable
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Patient, Prediction, Visit
from tests.factories import ACTOR, DAY, assess, correct, correct_her, fresh, register, withdraw
from tests.patients.test_erasure import tables_holding

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("age", "fibrosis")]
EARLIER = date(2023, 1, 1)
MILD = {"visit_fibrosis": "Mild"}


def merge(duplicate, into):
    return merge_patients(
        actor=ACTOR, duplicate=duplicate.visit.patient, into=into.visit.patient, reason="One woman"
    )


def test_each_is_kept_at_its_own_level_and_none_affects_a_grade():
    plain, assessment = assess("plain"), assess(patient_age=61, **MILD)
    assert assessment.visit.patient.variables == {"patient_age": 61}
    assert assessment.visit.variables == MILD
    correct(assessment, visit_fibrosis="Marked")
    correct_her(assessment.visit.patient, patient_age=None)
    assert fresh(assessment).visit.patient.variables is None
    assert fresh(assessment).revision == assessment.revision + 2
    assert Prediction.objects.get(assessment=assessment).result == plain.prediction.result


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("patient_age", 17, "at least 18 years"),
        ("patient_age", 110.5, "at most 110 years"),
        ("patient_age", "61", "a number"),
        ("patient_age", True, "a number"),
        ("patient_age", float("nan"), "a number"),
        ("patient_age", 19610314, "six digits"),
        ("visit_fibrosis", "Ann Smith", "one of: None, Mild, Marked"),
        ("visit_weight", 61, "not a field"),
    ],
)
def test_a_value_outside_its_definition_is_refused(name, value, fault):
    with pytest.raises(ValidationError) as refusal:
        assess(**{name: value})
    assert fault in refusal.value.message_dict[name][0]


def test_a_second_assessment_may_repeat_a_value_but_not_overwrite_it():
    assess(patient_age=61, **MILD)
    assess(operator="bea", patient_age=61, visit_fibrosis=None)
    with pytest.raises(Conflict, match="Fibrosis is already recorded as Mild"):
        assess(operator="cat", visit_fibrosis="None")
    with pytest.raises(Conflict, match="Age is already recorded as 61 years"):
        register("P1", patient_age=62)


def test_a_merge_fills_blanks_from_either_record():
    merged = merge(assess("A", patient_age=61, **MILD), assess("B", operator="bea"))
    assert (merged.variables, merged.visits.get().variables) == ({"patient_age": 61}, MILD)


def test_values_that_differ_stop_a_merge():
    duplicate = assess("A", patient_age=61, **MILD)
    with pytest.raises(Conflict) as refusal:
        merge(duplicate, assess("B", operator="bea", patient_age=62, visit_fibrosis="None"))
    hers, visit = refusal.value.messages
    assert hers.startswith("Age is 61 years for A, but 62 years for B.")
    assert visit.startswith("Fibrosis is Mild for A (14 Mar 2024), but None for B (14 Mar 2024).")


def test_a_redated_visit_brings_its_values_unless_they_differ():
    def redate(assessment):
        visit, values = fresh(assessment).visit, {"assessed_on": DAY}
        return visits.redate_visit(
            actor=ACTOR, visit=visit, revision=visit.revision, values=values, reason="A slip"
        )

    assess()
    assert redate(assess(assessed_on=EARLIER, operator="bea", **MILD)).variables == MILD
    with pytest.raises(Conflict, match="Fibrosis is Marked"):
        redate(assess(assessed_on=EARLIER, operator="cat", visit_fibrosis="Marked"))


def test_a_visits_only_assessment_takes_the_visits_values_but_not_hers():
    assessment = assess("A", patient_age=61, **MILD)
    notes = " ".join(leaving.notes_on_moving(assessment))
    assert "stay on A: Age (61 years)" in notes
    assert "Fibrosis" not in notes
    visit = correct(assessment, patient_id="B").visit
    assert (visit.variables, visit.patient.variables) == (MILD, None)
    assert Patient.objects.get(identifier="A").variables == {"patient_age": 61}


def test_one_of_several_leaves_the_visits_values_and_says_so():
    staying, going = assess("A"), assess("A", operator="bea", **MILD)
    assert "stay on the visit (14 Mar 2024): Fibrosis (Mild)" in " ".join(
        leaving.notes_on_moving(going)
    )
    assert correct(going, patient_id="B", **MILD).visit.variables is None
    assert fresh(staying).visit.variables == MILD


def test_a_value_cannot_be_changed_in_the_same_correction_as_a_move():
    with pytest.raises(Conflict, match="Fibrosis belongs to the visit"):
        correct(assess(**MILD), assessed_on=EARLIER, visit_fibrosis="None")


def test_withdrawing_leaves_the_visits_values_and_says_so():
    assessment = assess(**MILD)
    assert "Fibrosis (Mild)" in " ".join(leaving.notes_on_withdrawing(assessment))
    withdraw(assessment)
    assert fresh(assessment).visit.variables == MILD


def test_a_visit_that_holds_only_a_variable_is_not_empty():
    visit = visits.open_visit(actor=ACTOR, patient=register("P1"), day=DAY, label="")
    write = Write(ACTOR)
    steps.set_variables(write, visit, MILD)
    write.save()
    visits.remove_if_empty(visit)
    assert Visit.objects.get().variables == MILD


def test_a_value_is_not_stored_if_its_definition_has_changed_since_it_was_checked():
    def store():
        write = Write(ACTOR)
        steps.change_patient(write, register("P1"), {"patient_age": 100.0})
        write.save()

    age = variables.defined()["patient_age"]
    edit_variable(actor=ACTOR, variable=age, maximum=90)
    with pytest.raises(Conflict, match="at most 90"):
        store()
    delete_variable(actor=ACTOR, variable=age)
    with pytest.raises(Conflict, match="deleted"):
        store()


def test_erasing_her_reaches_her_values_in_the_trail():
    duplicate = assess("A", patient_age=61.2345)
    correct_her(duplicate.visit.patient, patient_age=62.3456)
    patient = merge(duplicate, assess("B", assessed_on=EARLIER, visit_fibrosis="Marked"))
    traces = ("61.2345", "62.3456", '"visit_fibrosis": "Marked"')
    assert all("audit_detail" in tables_holding(trace) for trace in traces)
    erase_patient(actor=ACTOR, patient=patient)
    assert [table for trace in traces for table in tables_holding(trace)] == []
