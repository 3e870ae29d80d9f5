import csv
import html
import io
import re
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from PIL import Image
from pypdf import PdfReader
from sklearn.metrics import cohen_kappa_score

from bcct_app.audit.models import Event
from bcct_app.clinical.agreement import icc
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.photographs import consent
from bcct_app.photographs.overlay import Layer
from bcct_app.studies import observers
from bcct_app.studies.models import Reading
from tests.factories import ACTOR, model
from tests.studies import factories as studies
from tests.studies.compared import PROPOSED, address, case_address, case_of, read_queue

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("error::RuntimeWarning")]

ANA = [0.5, 1.5, 2.5, 3.5, 1.8, 0.4]
BEN = [0.7, 1.5, 1.9, 3.9, 3.2, 0.3]


def words(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]+>", "", response.text)).split())


def rows(client, queue, name):
    content = client.get(address(queue, f"export/{name}.csv")).getvalue()
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def figure(client, queue, statistic, of, comparison="Between observers", pairs="all"):
    """Its cases, value and interval, as the statistics file has them."""
    (found,) = [
        row
        for row in rows(client, queue, "statistics")
        if (row["comparison"], row["pairs"], row["statistic"]) == (comparison, pairs, statistic)
        and row["of"].startswith(of)
    ]
    return [float(found[name] or "nan") for name in ("cases", "value", "low", "high")]


def test_two_observers_get_the_figures_of_their_readings(data_manager):
    queue = read_queue(ana=ANA, ben=BEN)
    differences = np.subtract(ANA, BEN)
    expected = icc(np.c_[ANA, BEN], groups=range(6))
    kappa = cohen_kappa_score(np.int_(ANA), np.int_(BEN), weights="linear")

    assert figure(data_manager, queue, "icc", "lbc") == pytest.approx([6, *expected[:3]])
    assert figure(data_manager, queue, "bias", "lbc")[1] == pytest.approx(differences.mean())
    upper = differences.mean() + 1.96 * differences.std(ddof=1)
    assert figure(data_manager, queue, "upper_limit", "lbc")[1] == pytest.approx(upper)
    assert figure(data_manager, queue, "weighted_kappa", "grade")[1] == pytest.approx(kappa)
    page = words(data_manager, address(queue))
    assert f"The grade is the same in 4 of 6 pairs (67%). Weighted kappa is {kappa:.2f}" in page
    assert "Differences are ana less ben" in page
    assert "graded by one model: Test model" in page
    assert "inflates" not in page
    assert "not blind" not in page


def test_intervals_take_a_patients_visits_together(data_manager):
    visits = [studies.visit(f"P{number // 2}", visit=f"V{number}") for number in range(6)]
    queue = read_queue(visits, ana=ANA, ben=BEN)
    expected = icc(np.c_[ANA, BEN], groups=[0, 0, 1, 1, 2, 2])
    assert figure(data_manager, queue, "icc", "lbc")[1:] == pytest.approx(expected[:3])
    assert "6 photographs of 3 patients" in words(data_manager, address(queue))


def test_a_repeat_counts_only_against_its_own_observers_first_reading(data_manager):
    queue = read_queue(ana=ANA, ben=ANA, repeats={"ana": [*BEN[:5], None]})
    assert figure(data_manager, queue, "icc", "lbc")[:2] == [6, 1]
    within = figure(data_manager, queue, "icc", "lbc", "ana, first reading against repeat")
    assert within[:2] == pytest.approx([5, icc(np.c_[ANA, BEN][:5]).value])
    (link,) = re.findall(r'href="([^"]+/of/[^"]+)"', data_manager.get(address(queue)).text)
    assert "First reading less Repeat" in words(data_manager, link)
    assert (
        Image.open(io.BytesIO(data_manager.get(f"{link}charts/asymmetry.png").content)).width > 1000
    )


def test_a_third_observer_who_drops_out_takes_no_case_from_the_others(data_manager):
    queue = read_queue(ana=ANA, ben=BEN, cy=[0.6, 1.2, 2.2], di=[])
    observers.set_taking_part(actor=ACTOR, observer=queue.observers.all()[2], taking_part=False)
    table = np.c_[ANA, BEN, [0.6, 1.2, 2.2, *[np.nan] * 3]]
    assert figure(data_manager, queue, "icc", "lbc")[:2] == pytest.approx([6, icc(table).value])
    assert figure(data_manager, queue, "bias", "lbc", "ana against cy")[:2] == pytest.approx(
        [3, 0.5 / 3]
    )
    page = words(data_manager, address(queue))
    assert f"the same in {4 + 3 + 2} of 12 pairs" in page
    assert "measured by ana, ben and cy." in page
    assert "cy (left)" in page


def test_a_shared_proposal_is_declared_and_the_other_pairs_get_their_own_figures(data_manager):
    accepted, moved = studies.marking(2.5, **PROPOSED), studies.marking(2.6, **PROPOSED)
    by_hand = np.c_[ANA + ANA[:4], BEN + BEN[:4]]
    ana = [accepted, accepted, accepted, studies.marking(ANA[0], **PROPOSED), *by_hand[1:, 0]]
    queue = read_queue(ana=ana, ben=[accepted, accepted, moved, *by_hand[:, 1]])
    page = words(data_manager, address(queue))
    assert "In 3 of 13 pairs both markings started from one proposal, which inflates" in page
    assert "Identical in every measure: 2 of those" in page
    found = figure(data_manager, queue, "icc", "lbc", pairs="no_shared_proposal")
    assert found[:2] == pytest.approx([10, icc(by_hand).value])


def test_a_repeat_from_the_proposal_is_declared_too(data_manager):
    accepted = [studies.marking(lbc, **PROPOSED) for lbc in ANA[:2]]
    page = words(data_manager, address(read_queue(ana=accepted, repeats={"ana": accepted})))
    assert "No photograph has been measured by two observers yet" in page
    assert "its repeat both started from the proposal" in page


def test_one_model_grades_both_sides_though_the_record_used_two(data_manager):
    no_scale = [studies.marking(lbc, scale_mark=None) for lbc in ANA]
    queue = read_queue(ana=ANA, ben=no_scale)
    ratio = model({"plbc": 1.0}, (0.04, 0.08, 0.12), position=1)
    assert {row["model"] for row in rows(data_manager, queue, "readings")} == {ratio.name}
    assert figure(data_manager, queue, "kappa", f"grade by {ratio.name}")[:2] == [6, 1]


def test_a_visit_without_a_harris_grade_counts_for_the_measures_alone(data_manager):
    visits = [studies.visit("P0", visit="pre-op"), studies.visit("P1")]
    queue = read_queue(visits, ana=[0.5, 1.5], ben=[3.5, 1.6])
    assert figure(data_manager, queue, "icc", "lbc")[0] == 2
    page = words(data_manager, address(queue))
    assert "the same in 1 of 1 pair " in page
    assert "Left out: 1 case to which the Harris scale does not apply" in page


def test_what_could_not_be_measured_is_counted_and_listed(data_manager):
    queue = read_queue(ana=[1, None, None], ben=[1.2, 2, None])
    page = words(data_manager, address(queue))
    assert "another could not in 1 case, and nobody has been able to measure 1 case" in page
    listed = data_manager.get(address(queue, "unmeasured/")).context["table"].rows
    assert [(str(row[0]), *row[2:]) for row in listed] == [
        ("P1", "ben", "ana"),
        ("P2", "Nobody", "ana, ben"),
    ]


def test_an_observer_who_can_open_records_is_named(data_manager):
    queue = read_queue(ana=[1])
    studies.read_all(studies.seated(queue, "dr-b", "clinician").observer)
    assert "can open patients' records: dr-b." in words(data_manager, address(queue))


def test_a_long_break_does_not_move_the_time_a_marking_takes(data_manager):
    queue = read_queue(ana=[1, 2, 3, None])
    for reading, seconds in zip(Reading.objects.order_by("read_at"), (9, 14, 9000, 1), strict=True):
        opened_at = F("read_at") - timedelta(seconds=seconds)
        Reading.objects.filter(pk=reading.pk).update(opened_at=opened_at)
    assert "A marking took a median of 14 seconds." in words(data_manager, address(queue))


def test_the_worst_are_differing_grades_then_split_cases_then_large_differences(data_manager):
    queue = read_queue(ana=[1.1, 1.1, 1.9, 0.9, None, 1.5], ben=[1.2, 1.9, 2.1, 2.1, 1, 1.5])
    cards = data_manager.get(address(queue, "worst/")).context["cards"]
    patients = [card.disagreement.case.visit.patient.identifier for card in cards]
    assert patients == ["P3", "P2", "P4", "P1", "P0"]


def test_a_turned_marking_stays_on_its_picture_and_shows_its_own_level():
    layer = Layer(0, studies.marking(tilt_degrees=10), point_size=0)
    assert layer.points == Layer(0, studies.marking(), point_size=0).points
    (x, y), (end_x, end_y) = layer.levels[0]
    assert (x, y) == pytest.approx((100, 250))
    assert np.degrees(np.arctan2(end_y - y, end_x - x)) == pytest.approx(-10, abs=0.1)


@pytest.mark.parametrize("purpose", ["care", "review"])
def test_withdrawn_consent_hides_the_picture_and_keeps_the_figures(data_manager, purpose):
    queue = read_queue(ana=[1], ben=[3])
    photograph = case_of(queue).photograph
    pages = [address(queue), address(queue, "worst/"), case_address(queue)]
    assert all(str(photograph.public_id) in data_manager.get(page).text for page in pages)
    her = photograph.visit.patient
    consent.record_consent(actor=ACTOR, patient=her, purpose=purpose, given=False)
    assert not any(str(photograph.public_id) in data_manager.get(page).text for page in pages)
    assert figure(data_manager, queue, "bias", "lbc")[:2] == [1, -2]


def test_an_erased_patient_goes_from_the_figures(data_manager):
    queue = read_queue(ana=ANA, ben=BEN)
    erase_patient(actor=ACTOR, patient=case_of(queue, "P5").photograph.visit.patient)
    expected = icc(np.c_[ANA, BEN][:5]).value
    assert figure(data_manager, queue, "icc", "lbc")[:2] == pytest.approx([5, expected])
    assert "P5" not in {row["patient_id"] for row in rows(data_manager, queue, "readings")}


def test_the_files_are_audited_and_only_the_readings_name_patients(data_manager):
    visits = [studies.visit("SECRET-1"), studies.visit("SECRET-2")]
    queue = read_queue(visits, ana=[1, 2], ben=[3, None], repeats={"ana": [1.5]})
    queue.observers.filter(name="ben").update(name="=ben<b>")
    pdf = PdfReader(io.BytesIO(data_manager.get(address(queue, "export/report.pdf")).getvalue()))
    text = " ".join(page.extract_text() for page in pdf.pages)
    assert "ana less =ben<b>" in text
    assert "First reading less Repeat" in text
    assert "SECRET" not in text
    assert sum(len(page.images) for page in pdf.pages) >= 4

    columns = ("patient_id", "observer", "repeat", "measured", "predicted_grade", "lbc")
    assert sorted(
        [row[name] for name in columns] for row in rows(data_manager, queue, "readings")
    ) == [
        ["SECRET-1", "'=ben<b>", "no", "yes", "fair", "3"],
        ["SECRET-1", "ana", "no", "yes", "excellent", "1"],
        ["SECRET-1", "ana", "yes", "yes", "good", "1.5"],
        ["SECRET-2", "'=ben<b>", "no", "no", "", ""],
        ["SECRET-2", "ana", "no", "yes", "good", "2"],
    ]
    assert Event.objects.filter(action="observer_agreement.exported").count() == 2


@pytest.mark.parametrize("ana", [[], [None], [2]])
def test_a_queue_with_no_pair_has_its_pages_and_files(data_manager, ana):
    queue = read_queue([studies.visit("P0")], ana=ana, ben=[])
    for rest in ("", "worst/", "unmeasured/", "export/report.pdf", "export/statistics.csv"):
        assert data_manager.get(address(queue, rest)).status_code == 200
    assert data_manager.get(case_address(queue)).status_code == 200
    for rest in ("charts/asymmetry.png", "of/between/", "export/other.csv"):
        assert data_manager.get(address(queue, rest)).status_code == 404


def test_a_data_manager_who_is_still_reading_is_kept_out(data_manager):
    queue = read_queue([studies.visit("P0")], ana=[])
    reader = studies.seated(queue, "mia", "data_manager")
    pages = ["", "worst/", "unmeasured/", "of/between/", "of/between/report.pdf"]
    pages += ["charts/asymmetry.png", "export/readings.csv"]
    urls = [address(queue, rest) for rest in pages]
    urls += [case_address(queue), f"{case_address(queue)}mark/"]
    assert {reader.get(url).status_code for url in urls} == {403}


def test_the_number_of_queries_does_not_grow_with_the_cases(data_manager):
    counts = []
    for cases in (3, 6):
        visits = [studies.visit(f"Q{cases}-{number}") for number in range(cases)]
        queue = read_queue(visits, ana=[1] * cases, ben=[3] * cases)
        data_manager.get(address(queue))
        with CaptureQueriesContext(connection) as queries:
            data_manager.get(address(queue))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_headline_says_when_the_lowest_icc_rests_on_fewer_cases(data_manager):
    def with_scales(*lengths):
        scaled = [studies.marking(lbc, scale_cm=cm) for lbc, cm in zip(ANA, lengths, strict=False)]
        return [*scaled, *(studies.marking(lbc, scale_mark=None, scale_cm=None) for lbc in ANA[3:])]

    queue = read_queue(ana=with_scales(20, 25, 30), ben=with_scales(30, 25, 20))
    said = words(data_manager, address(queue))
    assert ", on the 3 cases with that measure. This is from 6 photographs" in said
