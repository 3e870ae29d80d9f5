from datetime import date
from itertools import permutations

import pytest

from bcct_app.audit.models import Detail, Event
from bcct_app.clinical.harris import GRADES
from bcct_app.core.models import Conflict
from bcct_app.exchange.models import ImportedRow
from bcct_app.exchange.undoing import undo_import
from bcct_app.patients import entries
from bcct_app.patients.actions.assessments import correct_assessment, withdraw_assessment
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Assessment, Patient, Source, Term, Visit
from bcct_app.photographs.models import Purpose
from tests import factories
from tests.exchange.files import command, load, stored, text
from tests.factories import ACTOR, DAY, assess, register
from tests.panels.factories import panel, rate
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db

FILE = text(
    "id,date,operator,lbc,bra,scar,colour,grade,surgeon,surgery_date",
    f"P1,{DAY},,4.2,2.5,0,0,poor,Costa,2021-01-01",
    f"P1,{DAY},second,1.5,,0,0,,,",
    "P1,2025-01-01,,1.5,,0,0,fair,,",
    "NEW-1,2025-01-01,,1.5,,0,0,good,Costa,",
    "NEW-1,2025-01-01,second,1.5,,0,0,good,,",
)


@pytest.fixture
def before(monkeypatch):
    monkeypatch.setattr(entries, "CHUNK", 2)
    assess(grade="good", source=Source.CLINICIAN, surgeon="Silva", surgery_date=date(2022, 1, 1))
    return stored()


@pytest.fixture
def run(before):
    return load(FILE, update=True)


def newcomer():
    return Assessment.objects.get(visit__patient__identifier="NEW-1", operator="")


def test_undoing_restores_what_was_changed_and_removes_what_was_added(before, run):
    assert len(stored()) == 5
    undo_import(actor=ACTOR, run=run)
    assert stored() == before
    assert (Patient.objects.count(), Visit.objects.count()) == (1, 1)
    assert list(map(str, Term.objects.all())) == ["Silva"]
    assert Event.objects.filter(action="assessment.removed").count() == 4
    with pytest.raises(Conflict, match="undone already"):
        undo_import(actor=ACTOR, run=run)


def test_a_patient_who_is_removed_leaves_nothing_for_erasure_to_miss(run):
    assert "NEW-1" in str(list(Detail.objects.values()))
    undo_import(actor=ACTOR, run=run)
    assert "NEW-1" not in str(list(Detail.objects.values()))
    assert not ImportedRow.objects.exists()


def test_imports_are_undone_latest_first(before, run):
    later = load(text("id,date,lbc", "NEW-1,2025-01-01,2.5"), update=True)
    with pytest.raises(Conflict, match="edited"):
        undo_import(actor=ACTOR, run=run)
    undo_import(actor=ACTOR, run=later)
    undo_import(actor=ACTOR, run=run)
    assert stored() == before


@pytest.mark.parametrize(
    "since",
    [
        lambda it: correct_assessment(
            actor=ACTOR, assessment=it, revision=it.revision, values={"lbc": 2}, reason="Slip"
        ),
        lambda it: withdraw_assessment(actor=ACTOR, assessment=it, revision=1, reason="Slip"),
        lambda it: Visit.objects.filter(pk=it.visit_id).update(panel_scar=1.5),
        lambda it: photograph("NEW-1", assessed_on=it.visit.date),
        lambda it: assess("NEW-1", assessed_on=it.visit.date, operator="third"),
        lambda it: merge_patients(
            actor=ACTOR, duplicate=it.visit.patient, into=assess("P9").visit.patient, reason="Same"
        ),
    ],
    ids=["corrected", "withdrawn", "scored by a panel", "photographed", "added to", "merged"],
)
def test_later_work_on_one_row_keeps_the_whole_import(run, since):
    since(newcomer())
    now = stored()
    with pytest.raises(Conflict, match="cannot be undone"):
        undo_import(actor=ACTOR, run=run)
    assert stored() == now


def test_an_import_that_a_model_was_trained_on_stays():
    rows = (f"S{n},{0.5 + n / 10},{GRADES[n // 8]}" for n in range(32))
    run = load(text("id,lbc,grade", *rows))
    command("train", "--method", "osvm", "--features", "lbc")
    with pytest.raises(Conflict, match="trained on"):
        undo_import(actor=ACTOR, run=run)


def test_only_rating_that_came_after_an_import_stands_in_its_way():
    visit = assess().visit
    photograph("P1", consents=list(Purpose), assessed_on=DAY)
    correction = text("id,date,lbc", f"P1,{DAY},2.5")
    run = load(correction, update=True)
    rate(panel(visit), visit, "GGGG")
    with pytest.raises(Conflict, match="rated"):
        undo_import(actor=ACTOR, run=run)
    undo_import(actor=ACTOR, run=load(correction.replace(b"2.5", b"3.5"), update=True))
    assert stored()[0]["lbc"] == 2.5


def test_a_patient_who_has_had_another_visit_stays_with_it(run):
    assess("NEW-1")
    undo_import(actor=ACTOR, run=run)
    (hers,) = (each for each in stored() if each["patient_id"] == "NEW-1")
    assert hers["assessed_on"] == DAY
    assert hers["surgeon"] == "Costa"


@pytest.mark.parametrize("was_known", [False, True])
def test_undoing_never_gives_a_grade_to_a_later_visit_that_had_none(was_known):
    if was_known:
        assess(assessed_on=date(2020, 1, 1), surgeon="Silva")
    run = load(text("id,date,lbc,side,surgeon", "P1,2021-01-01,1.5,both,Costa"), update=True)
    assess()
    undo_import(actor=ACTOR, run=run)
    latest = stored()[-1]
    assert (latest["treated_side"], latest.get("predicted")) == ("both", None)
    assert latest["surgeon"] == ("Silva" if was_known else "Costa")


def test_erasure_takes_her_former_values_and_the_rest_can_still_be_undone(run):
    assert "Silva" in str(list(ImportedRow.objects.values()))
    erase_patient(actor=ACTOR, patient=Patient.objects.get(identifier="P1"))
    assert "Silva" not in str([*ImportedRow.objects.values(), *Detail.objects.values()])
    undo_import(actor=ACTOR, run=run)
    assert not Patient.objects.exists()


def test_erasure_takes_her_former_values_from_a_row_that_has_moved_to_another_patient(run):
    row = Assessment.objects.get(visit__patient__identifier="P1", visit__date=DAY, operator="")
    correct_assessment(
        actor=ACTOR,
        assessment=row,
        revision=row.revision,
        values={"patient_id": "P9"},
        reason="Hers",
    )
    assert "Silva" in str(list(ImportedRow.objects.values()))
    erase_patient(actor=ACTOR, patient=Patient.objects.get(identifier="P1"))
    assert "Silva" not in str(list(ImportedRow.objects.values()))


def test_grades_that_a_model_learnt_with_another_operators_measures_stay():
    load(text("id,operator,lbc", *(f"S{n},first,{0.5 + n / 10}" for n in range(32))))
    run = load(text("id,grade", *(f"S{n},{GRADES[n // 8]}" for n in range(32))))
    command("train", "--method", "osvm", "--features", "lbc")
    with pytest.raises(Conflict, match="trained on"):
        undo_import(actor=ACTOR, run=run)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_undoing_every_import_in_any_order_leaves_nothing(order):
    header = "id,date,visit,lbc,surgeon"
    runs = [
        load(text(header, "A,2023-01-01,year 1,1.5,Costa", "B,2023-01-01,year 1,1.5,Costa")),
        load(text(header, "A,2024-01-01,year 2,1.5,Costa", "C,2024-01-01,year 2,1.5,Costa")),
        load(text(header, "A,2025-01-01,year 3,1.5,", "B,2025-01-01,year 3,1.5,")),
    ]
    for number in order:
        undo_import(actor=ACTOR, run=runs[number])
        assert not Patient.objects.filter(visits=None).exists()
    assert (Patient.objects.count(), Term.objects.count()) == (0, 0)


def test_a_patient_who_was_there_before_two_imports_is_as_she_was_once_both_are_undone():
    register("A")
    first = load(text("id,date,lbc,surgeon", "A,2023-01-01,1.5,Costa"))
    second = load(text("id,date,lbc", "A,2024-01-01,1.5"))
    undo_import(actor=ACTOR, run=first)
    assert str(Patient.objects.get().surgeon) == "Costa"
    undo_import(actor=ACTOR, run=second)
    assert Patient.objects.get().surgeon is None


@pytest.mark.parametrize("was_there", ["", "good"])
def test_undoing_leaves_what_an_assessment_that_was_reinstated_meanwhile_gave(was_there):
    first = assess(operator="first", grade="poor", patient_opinion="poor")
    factories.withdraw(first)
    other = assess(operator="other", grade=was_there)
    file = text("id,date,operator,lbc,grade,patient_opinion", f"P1,{DAY},second,1.5,poor,poor")
    run = load(file, update=True)
    factories.reinstate(first)
    undo_import(actor=ACTOR, run=run)
    assert Visit.objects.values_list("grade", "patient_opinion").get() == (
        was_there or "poor",
        "poor",
    )
    factories.withdraw(other)
    assert Visit.objects.get().grade == "poor"
