import io
import json

import pytest
from django.core.management import CommandError, call_command

from bcct_app.audit.models import Event
from bcct_app.clinical import landmarks
from bcct_app.clinical.harris import GRADES
from bcct_app.patients.models import Patient
from benchmarks._torsos import Conditions, View
from tests.exchange.files import command
from tests.photographs.torsos import RED_AND_SCARRED, torso

pytestmark = pytest.mark.django_db


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return str(path)

    return save


def lines(*arguments):
    return [json.loads(line) for line in command("measure", *arguments).out.splitlines()]


def test_each_picture_gets_a_line_and_nothing_is_stored(saved, stored_files):
    events = Event.objects.count()
    wall = torso(Conditions(view=View.WALL))
    found, blank = lines(saved("clinic/a.jpg", torso().jpeg), saved("wall.jpg", wall.jpeg))
    assert list(found) == ["file", "landmarks", "doubts", "measures", "predicted_grade", "model"]
    assert (found["file"], found["doubts"]) == ("a.jpg", [])
    assert found["measures"]["lbc"] == pytest.approx(
        landmarks.measures(torso().marking)["lbc"], abs=0.5
    )
    assert found["measures"]["skin_de"] < 2
    assert found["predicted_grade"] in GRADES
    assert found["model"] == "two-cohort-outlines-1"
    assert (blank["landmarks"], blank["measures"], blank["predicted_grade"]) == ({}, {}, None)
    assert blank["doubts"][0].startswith("Could not find")
    assert (Patient.objects.count(), stored_files(), Event.objects.count()) == (0, [], events)


def test_known_landmarks_are_kept_and_the_rest_is_proposed(saved):
    picture = torso(RED_AND_SCARRED)
    known = {name: picture.marking[name] for name in (*landmarks.ANCHORS, "scar_line")}
    known |= {"tilt_degrees": 1.5, "scale_cm": 20}
    (line,) = lines(saved("a.jpg", picture.jpeg), "--landmarks", saved("k.json", {"a.jpg": known}))
    assert known.items() <= line["landmarks"].items()
    assert line["landmarks"].keys() >= {*landmarks.CONTOURS}
    assert line["measures"]["scar_de"] == pytest.approx(picture.colours["scar_de"], rel=0.3)


def test_with_a_nipple_missing_it_gives_the_rest_and_no_measure(saved):
    (line,) = lines(saved("a.jpg", torso(Conditions(missing_nipple="image_left")).jpeg))
    assert "image_right_nipple" in line["landmarks"]
    assert "image_left_nipple" not in line["landmarks"]
    assert (line["measures"], line["predicted_grade"]) == ({}, None)
    assert any("her right nipple" in doubt for doubt in line["doubts"])


def test_with_proposals_off_it_measures_only_what_is_given(saved, settings):
    settings.PROPOSALS = False
    paths = [saved(name, torso().jpeg) for name in ("a.jpg", "b.jpg")]
    given, bare = lines(*paths, "--landmarks", saved("k.json", {"a.jpg": torso().marking}))
    assert "skin_de" in given["measures"]
    assert bare["landmarks"] == {}


def test_an_unreadable_file_fails_the_command_but_not_the_other_pictures(saved):
    paths = [saved("notes.jpg", b"Dear colleague"), "missing.jpg", saved("a.jpg", torso().jpeg)]
    out = io.StringIO()
    with pytest.raises(CommandError, match=r"notes.jpg: This file is not.*\nmissing.jpg: "):
        call_command("measure", *paths, stdout=out, stderr=io.StringIO())
    grades = [json.loads(line)["predicted_grade"] for line in out.getvalue().splitlines()]
    assert [bool(grade) for grade in grades] == [False, False, True]


@pytest.mark.parametrize(
    ("known", "refusal"),
    [
        (b"{", "is not JSON"),
        ([], "names none of these pictures"),
        ({"folder/a.jpg": {}}, "without its folder"),
        ({"a.jpg": {"nose": [1, 2]}}, "a.jpg: Landmarks may hold only"),
        ({"a.jpg": {"image_size": [10, 10]}}, "image_size is not this picture's"),
    ],
)
def test_landmarks_that_cannot_be_used_are_refused(saved, known, refusal):
    with pytest.raises(CommandError, match=refusal):
        lines(saved("a.jpg", torso().jpeg), "--landmarks", saved("k.json", known))


def test_landmarks_are_not_put_on_two_pictures_of_one_name(saved):
    paths = [saved(f"{folder}/a.jpg", torso().jpeg) for folder in ("one", "two")]
    with pytest.raises(CommandError, match="Two pictures are named a"):
        lines(*paths, "--landmarks", saved("k.json", {"a.jpg": {}}))
