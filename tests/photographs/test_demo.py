import pytest
from PIL import Image

from bcct_app.clinical import landmarks, plausibility
from bcct_app.demo import cohort
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment
from bcct_app.photographs import consent, demo, demo_courses
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.models import Purpose
from tests.factories import ACTOR, assess

pytestmark = pytest.mark.django_db

LENGTHS = ("lbc", "bra", "unr")


def test_a_drawing_has_the_measures_asked_for_throughout_the_demonstrations_cohort():
    for values in cohort(ModelVersion.objects.get(origin=Origin.PUBLISHED).rule):
        figure = Figure.measuring(
            **fields.pick(values, (*LENGTHS, "scar", "colour", "treated_side"))
        )
        marking = landmarks.clean_marking(figure.landmarks)
        measured = fields.pick(landmarks.measures(marking), LENGTHS)
        assert measured == pytest.approx(fields.pick(values, LENGTHS), abs=1e-3)
        assert not list(plausibility.queries(marking))


def test_visits_get_four_views_with_both_consents_once_and_keep_their_grades(stored_files):
    before = [assess(name, visit="year 1", bra=2.5, unr=2) for name in ("P1", "P2")]
    for _ in range(2):
        demo.prepare(actor=ACTOR)
    assert consent.viewable(Purpose.REVIEW).count() == len(stored_files()) == 8
    after = Assessment.objects.order_by("pk")
    assert [each.prediction for each in after] == [each.prediction for each in before]
    assert [bool(each.landmarks) for each in after] == [False, True]


def test_the_visits_to_compare_are_marked_where_they_are_drawn_at_several_sizes(clinician):
    for _ in range(2):
        demo_courses.prepare(actor=ACTOR)
    assessments = Assessment.objects.order_by("pk")
    for assessment, shot in zip(assessments, demo_courses.SHOTS, strict=True):
        marking = assessment.landmarks
        assert assessment.lbc == pytest.approx(shot.measures[0], abs=1e-3)
        assert not list(plausibility.queries(marking))
        with assessment.marked_on.photograph.file.open() as file:
            grey = Image.open(file).convert("L")
        assert all(grey.getpixel(tuple(marking[name])) < 90 for name in ("notch", "scale_mark"))
    her = assessment.visit.patient
    assert "revision of the treated" in clinician.get(f"{her.get_absolute_url()}side-by-side/").text
