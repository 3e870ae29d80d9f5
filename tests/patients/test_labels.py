"""A visit whose label says that it came before surgery, through each door."""

from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.patients import preview
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.actions.term_merging import merge_terms
from tests.exchange.files import command
from tests.factories import ACTOR, assess, fresh, term


def test_it_is_neither_graded_nor_trained_on_until_the_label_is_corrected(clinician):
    before = assess(assessed_on=None, visit="Pre-op", grade="excellent")

    assert before.prediction is None
    assert "label says that it was before surgery" in clinician.get(before.get_absolute_url()).text
    assert Inclusion.take(Selection(), ["lbc"]).obstacles == {"not_gradable": 1}

    values = {"visit": "year 1"}
    correct_assessment(
        actor=ACTOR, assessment=before, revision=before.revision, values=values, reason="Wrong row"
    )
    assert fresh(before).prediction.grade == "good"


def test_a_label_merged_into_it_loses_its_grade_in_records_previews_and_files(db, tmp_path):
    stored = assess(assessed_on=None, visit="T0")
    assert stored.prediction

    merge_terms(actor=ACTOR, duplicate=term("visit", "T0"), into=term("visit", "pre-op"))

    assert fresh(stored).prediction is None
    assert preview.draft(ACTOR, {"patient_id": "new", "visit": "T0", "lbc": 1}).prediction is None
    (file := tmp_path / "new.csv").write_text("patient_id,visit,lbc\nnew,T0,1.5\n")
    assert "label says that it was before surgery" in command("score", file).err
