"""The sections on how often the model is right, and on whether its chances can be believed."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading import chances
from bcct_app.grading.models import ModelVersion
from bcct_app.reports.blocks import Block, Table, Text
from bcct_app.training.report import wording
from bcct_app.training.report.pictures import picture
from bcct_app.training.shapes import Agreement, RunFigures


def agreement(figures: RunFigures, name: str) -> Iterator[Block]:
    columns = {"This model": figures["model"]}
    if figures["without_excluded"]:
        columns["This model, excluded patients dropped"] = figures["without_excluded"]
    columns[f"Always {Grade(figures['commonest']['grade']).label}"] = figures["commonest"]
    active, base = figures["active"], figures.get("base")
    if base:
        columns[f"{base['models'][0]}, as it is"] = base
    if active and active["models"] not in ([name], base and base["models"]):
        columns[f"In use: {', '.join(active['models'])}"] = active
        if active["this_model"]:
            columns["This model, on those patients"] = active["this_model"]
    yield agreement_table(columns)
    yield Text(
        "Each patient counts once, however many assessments she has. Accuracy is how often the "
        "grade is exactly right. MAE is how many grades off it is on average, so lower is better. "
        "Weighted kappa is agreement beyond chance, from 0 for guessing to 1, with linear weights.",
        "hint",
    )
    if figures["without_excluded"]:
        yield Text(
            f"{wording.patients(figures['excluded'])} left out of training still count in this "
            "model's figures, since patients like them will come again. The paper drops such "
            "patients altogether, as the next column does, which is optimistic.",
            "hint",
        )
    yield confusion(figures["model"])


def confusion(agreement: Agreement) -> Table:
    """In whole patients, or in shares where a patient's assessments got different grades."""
    matrix = agreement["confusion"]
    is_whole = all(math.isclose(cell, round(cell), abs_tol=1e-6) for row in matrix for cell in row)
    rows: list[list[str]] = []
    for grade, row in zip(GRADES, matrix, strict=True):
        if is_whole:
            cells = [f"{round(cell):,}" for cell in row]
        else:
            cells = [f"{cell / sum(row):.0%}" if any(row) else wording.UNDEFINED for cell in row]
        rows.append([grade, *cells, wording.whole_patients(sum(row))])
    unit = "patients" if is_whole else "the share of each reference grade"
    return Table(
        f"Confusion matrix: {unit}, by the model's grade",
        ["Reference grade", *(f"Graded {grade.label}" for grade in GRADES), "Patients"],
        rows,
    )


def on_each_cohort(model: ModelVersion) -> Iterator[Block]:
    """The validation that came with a model that was fitted to two cohorts."""
    graders = {
        "held_out": "This model, on unseen patients",
        "from_other_cohort": "Fitted to the other cohort alone",
        "bcct_core": "Stored grades, taken to be BCCT.core's",
    }
    for cohort in model.summary.get("cohorts", ()):
        size = {"patients": cohort["patients"]}
        columns = {label: cohort[key] | size for key, label in graders.items()}
        yield agreement_table(columns, cohort["name"])
        yield Text(cohort["source"], "hint")


def agreement_table(
    columns: Mapping[str, Agreement], about: str = "Agreement with the reference grades"
) -> Table:
    cells = [_cells(agreement) for agreement in columns.values()]
    rows = []
    for label in cells[0]:
        rows.append([label, *(column[label] for column in cells)])
    return Table(f"{about} (95% intervals)", ["Figure", *columns], rows)


def _cells(agreement: Agreement) -> dict[str, str]:
    """One column of the table, by the label of each row."""
    cells = {
        "Patients": f"{agreement['patients']:,}",
        "Accuracy": wording.percent(agreement["accuracy"]),
        "MAE": wording.decimal(agreement["mae"]),
        "Weighted kappa": wording.decimal(agreement["weighted_kappa"]),
        "Excellent or Good against Fair or Poor": wording.percent(agreement["two_way_accuracy"]),
    }
    for grade in GRADES:
        cells[f"{grade.label} recognised"] = wording.percent(agreement["recall"][grade])
    return cells


def calibration(figures: RunFigures, summary: Mapping[str, Any]) -> Iterator[Block]:
    """`summary` is the one in the model's JSON."""
    bands = figures.get("reliability")
    if not bands:
        yield Text(
            "This model states no chances. They need a rule with ordered thresholds, "
            f"{chances.FEWEST_PATIENTS} patients, and {chances.FEWEST_IN_A_GRADE} in a grade."
        )
        return
    yield Text(
        "With each grade, this model states the chance of all four, to the nearest "
        f"{chances.rounding_step(summary['patients'])}%. If they can be believed, grades given a "
        "chance of 30% come true about 30% of the time."
    )
    counts = summary["patients_by_grade"]
    if few := [grade.label for grade in GRADES if counts[grade] < chances.FEWEST_IN_A_GRADE]:
        yield Text(
            f"The chance of {' and of '.join(few)} is withheld: a grade needs "
            f"{chances.FEWEST_IN_A_GRADE} training patients."
        )
    yield picture(
        "reliability",
        "The chances stated against how often they came true. The table below has the figures.",
        lambda: ([band["stated"] for band in bands], [band["observed"] for band in bands]),
    )
    yield Table(
        "Calibration, on patients that neither the model nor its chances were fitted to",
        ["Chance stated", "Patients", "Stated on average", "Came true"],
        [
            [
                f"{band['low']:.0%} to {band['high']:.0%}",
                f"{band['patients']:,}",
                f"{band['stated']:.0%}",
                f"{band['observed']:.0%}",
            ]
            for band in bands
        ],
    )
    yield Text("A patient has a chance of each grade, so she can be in several rows.", "hint")
