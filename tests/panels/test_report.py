import csv
import io

import numpy as np
import pytest

from bcct_app.panels import document, exporting
from bcct_app.panels.importing import import_ratings
from bcct_app.panels.report import Report
from bcct_app.panels.sheets import Sheet
from bcct_app.reports.blocks import as_text
from ordinal.metrics import weighted_kappa
from tests.factories import ACTOR, assess
from tests.panels.factories import close, finish, open_next, panel, rate, visit

pytestmark = pytest.mark.django_db


def text(panel):
    return " ".join(as_text("", document.sections(Report(panel))).split())


def exported(panel, name):
    content = exporting.export(actor=ACTOR, panel=panel, name=name)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def delphi():
    """The published rule grades these Excellent, Good, Fair and Poor."""
    inputs = [{"scar": 0}, {"scar": 1}, {"scar": 2}, {"scar": 3, "lbc": 3}]
    visits = [visit(f"SECRET-{number}", **each) for number, each in enumerate(inputs)]
    made = panel(*visits)
    for each, grades in zip(visits, ["EEEG", "GGGG", "GGFF", "FFFP"], strict=True):
        rate(made, each, grades, scar="GGGG")
    close(made)
    open_next(made)
    rate(made, visits[2], "FFF")
    return made


@pytest.mark.parametrize(("majority", "agreed"), [("more_than_half", 44), ("two_thirds", 34)])
def test_real_ratings_give_the_reference_values_from_file_to_export(
    reference_dir, majority, agreed
):
    first_readings = {}
    for row in csv.reader((reference_dir / "data/agreement/anaesthesia.csv").open()):
        first_readings.setdefault((row[0], row[1]), ",".join(row))
    content = "\n".join(first_readings.values()).replace("item", "patient_id").encode()
    for number in range(1, 46):
        assess(str(number))
    made = panel(seats=0, opened=False, majority=majority)
    sheet = Sheet.from_file(content, answers={"grade_coding": "1=excellent"})
    import_ratings(actor=ACTOR, panel=made, sheet=sheet)
    close(made)
    figures = {
        row["statistic"]: float(row["value"])
        for row in exported(made, "statistics.csv")
        if (row["of"], row["question"]) == ("panel", "grade")
    }
    assert figures["cases_agreed"] == agreed
    assert (figures["fleiss_kappa"], figures["alpha"]) == pytest.approx(
        (0.58244, 0.81189), abs=5e-6
    )


def test_the_headline_is_from_round_one_whatever_follows(delphi):
    headline = Report(delphi).agreement()
    assert "Round 2 is open" in text(delphi)
    close(delphi)
    report = Report(delphi)
    assert report.agreement() == headline
    assert report.rounds == [(1, 4, 4, 3, 3), (2, 3, 1, 1, 4)]
    assert [each.case.visit.patient.identifier for each in report.dividing] == ["SECRET-2"]
    assert f"overall result is {headline.weighted_kappa.value:.2f} (" in text(delphi)
    assert "SECRET" not in text(delphi)


def test_a_raters_own_vote_is_left_out_of_their_consensus(delphi):
    (_, first), *_, (_, last) = Report(delphi).against_the_others
    # Without the first, the tied case is Fair. Without the last, it is Good.
    assert first[:3] == (4, 3, -0.25)
    assert last[:3] == (4, 1, 0.75)
    assert last.weighted_kappa.value == pytest.approx(weighted_kappa([1, 1, 2, 3], [0, 1, 1, 2]))


def test_the_model_meets_each_rater_on_the_same_cases_and_the_same_consensus(delphi):
    (figures,) = Report(delphi).models
    assert figures.against_panel[:2] == (3, 2)
    _, _, model = figures.beside_raters[-1]
    assert model.weighted_kappa.value == pytest.approx(weighted_kappa([0, 1, 2, 3], [0, 1, 1, 2]))

    delphi.cases.get(visit__patient__identifier="SECRET-0").visit.assessments.all().delete()
    _, own, model = Report(delphi).models[0].beside_raters[-1]
    assert own.cases == model.cases == 3
    assert "flatters" not in text(delphi)
    finish(delphi)
    assert "In 3 of the cases it was given a panel's own scar" in text(delphi)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("grades", "said"),
    [
        (["G", "P"], "Agreement cannot be measured"),
        (["GGG", "GGG"], "Agreement cannot be measured"),
        (["GG G", "PPP"], "overall result is 1.00."),
    ],
    ids=["one rater", "one grade", "total agreement"],
)
def test_degenerate_panels_are_reported_in_words(grades, said):
    visits = [visit("P1"), visit("P2")]
    made = panel(*visits, fewest_ratings=1)
    for each, letters in zip(visits, grades, strict=True):
        rate(made, each, letters)
    close(made)
    assert said in text(made)
    assert "nan" not in text(made) + str(exported(made, "statistics.csv"))
    assert np.isnan(Report(made).agreement("colour").alpha.value)


def test_the_cases_and_the_report_export(delphi):
    close(delphi)
    row = next(each for each in exported(delphi, "cases.csv") if each["patient_id"] == "SECRET-2")
    assert [row[name] for name in ("grade", "agreed_in_round", "scar")] == ["fair", "2", "1"]
    assert exporting.export(actor=ACTOR, panel=delphi, name="report.pdf").startswith(b"%PDF")
