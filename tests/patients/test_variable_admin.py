import pytest

from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.exchange import uploads
from bcct_app.exchange.models import ImportedRow, SavedMapping
from bcct_app.exchange.undoing import undo_import
from bcct_app.patients.actions.variables import delete_variable, edit_variable
from bcct_app.patients.models import Variable, Visit
from tests.api.clients import ASSESSMENT, Api
from tests.exchange.files import load, text
from tests.factories import ACTOR, assess, correct, correct_her, fresh, variable
from tests.pages.forms import words
from tests.patients.test_erasure import tables_holding

LIST = "/admin/patients/variable/"
AGE = {"label": "Age", "unit": "years", "minimum": "18", "maximum": "110"}


def page(defined, action):
    return f"{LIST}{defined.public_id}/{action}/"


def test_a_data_manager_defines_one_and_sees_how_much_it_is_used(data_manager):
    form = AGE | {"level": "patient", "kind": "number"}
    assert data_manager.post(f"{LIST}new/", form).status_code == 302
    assess(patient_age=61)
    assert "Age patient_age Patient A number (years) 1 Delete" in words(data_manager.get(LIST))
    assert "identifies" in words(data_manager.post(f"{LIST}new/", form | {"label": "Surname"}))


def test_an_edit_keeps_the_name_and_is_in_the_trail(administrator, age):
    assess(patient_age=61)
    administrator.post(page(age, "edit"), AGE | {"label": "Age at surgery", "minimum": "61"})
    age.refresh_from_db()
    assert (age.name, age.label, age.minimum) == ("patient_age", "Age at surgery", 61)
    assert "Label: Age → Age at surgery" in words(administrator.get("/admin/trail/"))


@pytest.mark.parametrize(
    "change", [{"unit": "months"}, {"unit": ""}, {"minimum": "62"}, {"maximum": "60"}]
)
def test_a_number_is_not_edited_from_under_its_values(data_manager, age, change):
    assess(patient_age=61)
    form = data_manager.post(page(age, "edit"), AGE | change).context["form"]
    assert list(form.errors) == list(change)
    correct_her(assess().visit.patient, patient_age=None)
    assert data_manager.post(page(age, "edit"), AGE | change).status_code == 302


def test_categories_can_be_added_and_only_unused_ones_removed(data_manager, fibrosis):
    def edit(*categories):
        form = {"label": "Fibrosis", "categories": "\n".join(categories)}
        return data_manager.post(page(fibrosis, "edit"), form)

    assess(visit_fibrosis="Mild")
    assert "have to stay as they are: Mild" in words(edit("None", "Slight", "Marked"))
    assert "cannot become a number" in words(edit())
    edit("Mild", "Moderate")
    assert Variable.objects.get().categories == ["Mild", "Moderate"]


def test_a_data_manager_deletes_only_one_that_has_never_had_a_value(data_manager, age, fibrosis):
    correct(assess(visit_fibrosis="Mild"), visit_fibrosis=None)
    assert data_manager.post(page(age, "delete")).status_code == 302
    refused = data_manager.post(page(fibrosis, "delete"), {"name": fibrosis.name})
    assert "Only an administrator" in words(refused)
    assert list(Variable.objects.all()) == [fibrosis]


@pytest.mark.parametrize("level", ["patient", "visit"])
def test_names_stored_by_mistake_can_be_erased_from_every_table(administrator, age, level):
    slip = variable("Who", level, categories=["Zelda Quill", "Yara Quill"])
    assessment = assess(patient_age=61, **{slip.name: "Zelda Quill"})
    sent = ASSESSMENT | {"patient_id": "P2", "variables": {slip.name: "Yara Quill"}}
    Api().post("assessments/", sent, idempotency_key="first")
    load(
        text(f"patient_id,assessed_on,lbc,{slip.name}", "P1,2024-03-14,1.5,Yara Quill"), update=True
    )
    assessment = fresh(assessment)
    uploads.upload(actor=ACTOR, name="Quill.csv", content=b"patient_id,lbc\nP4,1.5\n")
    assert len(list(tables_holding("Quill"))) == 6
    events = Event.objects.count()

    assert "Nothing was deleted" in words(administrator.post(page(slip, "delete"), {"name": "Who"}))
    assert administrator.post(page(slip, "delete"), {"name": slip.name}).status_code == 302

    assert list(tables_holding("Quill")) == []
    assert Event.objects.count() == events + 3  # Its own, and one for each patient.
    assert ImportedRow.objects.get().before == {"lbc": 1.2}
    after = fresh(assessment)
    assert after.visit.patient.variables == {"patient_age": 61}
    assert (after.prediction, after.revision) == (assessment.prediction, assessment.revision + 1)
    history = words(administrator.get(f"{after.visit.patient.get_absolute_url()}history/"))
    for kept in ("Age: blank → 61 years", "LBC: 1.2 cm", "Values removed with their variable"):
        assert kept in history


def test_erasing_a_visits_variable_leaves_each_visit_its_other_values(fibrosis):
    variable("Pain", "visit")
    given = [{"visit_pain": 1}, {"visit_pain": 2}, {"visit_pain": 1}, {}]
    holding = [assess(f"P{n}", visit_fibrosis="Mild", **each) for n, each in enumerate(given)]
    untouched = assess("P0", visit="later", visit_pain=3)
    before = [(each, each.visit.revision) for each in map(fresh, holding)]
    delete_variable(actor=ACTOR, variable=fibrosis, erasing=True)
    for (was, revision), values in zip(before, given, strict=True):
        now = fresh(was)
        assert now.visit.variables == (values or None)
        assert (now.revision, now.visit.revision) == (was.revision + 1, revision + 1)
        assert now.updated_at == now.visit.patient.updated_at > was.updated_at
    assert Visit.objects.filter(variables__isnull=True).count() == 1
    assert fresh(untouched).revision == untouched.revision


def test_erasing_one_reaches_a_rosters_notes_and_the_mappings_that_read_it(db):
    slip = variable("Who", categories=["Zelda Quill", "Yara Quill"])
    assess(patient_who="Zelda Quill")
    load(text("patient_id,arm,patient_who", "P1,Boost,Yara Quill"), update=True)
    for choice in ("patient_who", "patient_whole_dose"):
        SavedMapping.objects.create(columns={"#2": choice}, answers={})
    assert "exchange_importedpatient" in tables_holding("Quill")
    delete_variable(actor=ACTOR, variable=slip, erasing=True)
    assert list(tables_holding("Quill")) == []
    assert SavedMapping.objects.get().columns == {"#2": "patient_whole_dose"}


def test_undoing_an_import_restores_values_unless_their_variable_no_longer_takes_them(
    age, fibrosis
):
    assessment = assess(patient_age=100)
    header = "patient_id,assessed_on,lbc,patient_age,visit_fibrosis"
    run = load(text(header, "P1,2024-03-14,1.2,61,Mild"), update=True)
    edit_variable(actor=ACTOR, variable=age, maximum=90)
    with pytest.raises(Conflict, match="at most 90"):
        undo_import(actor=ACTOR, run=run)
    edit_variable(actor=ACTOR, variable=age, maximum=110)
    undo_import(actor=ACTOR, run=run)
    visit = fresh(assessment).visit
    assert (visit.patient.variables, visit.variables) == ({"patient_age": 100}, None)
