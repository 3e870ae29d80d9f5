"""A report on one page, in the words that a surgeon needs."""

from collections.abc import Iterator
from dataclasses import replace

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, Family, listed
from bcct_app.reports.blocks import Block, Section, Table, Text
from bcct_app.training.report import accuracy, wording
from bcct_app.training.report.document import Report
from bcct_app.training.shapes import Agreement

IN_PLAIN_WORDS = {
    Family.RATIO: "asymmetry",
    Family.HISTOGRAM: "differences in colour, as BCCT.core measures them",
    Family.COLOUR: "differences in colour, measured on the photograph",
}


def title(report: Report) -> str:
    return f"Summary: {report.model.title}"


def sections(report: Report) -> list[Section]:
    """It names no patient, so it can be handed round."""
    parts = [
        Section("finding", "In short", [*_finding(report)]),
        Section("right", "How often it is right", [*_how_often(report)]),
    ]
    if warnings := report.warnings_from(replace(report.verdict, gives_remedies=False)):
        parts.append(Section("cautions", "Cautions", [Text(each) for each in warnings]))
    return parts


def as_pdf(report: Report) -> bytes:
    from bcct_app.reports import pdf

    rows = [[section] for section in sections(report)]
    return pdf.render_sheet(title=title(report), rows=rows, footer=report.byline)


def _finding(report: Report) -> Iterator[Block]:
    yield from report.opening()
    yield Text(report.verdict.against_active)
    families = [MEASURES[name].family for name in report.model.features]
    seen = listed(dict.fromkeys(IN_PLAIN_WORDS.get(each, each.lower()) for each in families))
    unseen = ", each by a model that had not seen her" if report.is_training else ""
    yield Text(
        f"It grades from {seen}. It was tested against the reference grades of "
        f"{wording.patients(report.figures['patients'])} here{unseen}. The grade supports "
        "clinical judgement and does not replace it."
    )
    yield Text(
        "Weighted kappa is agreement with the reference grade, from 0 for guessing to 1 for "
        "perfect. A near miss counts for something.",
        "hint",
    )


def _how_often(report: Report) -> Iterator[Block]:
    figures = report.figures
    columns = {"This model": figures["model"]}
    active = figures["active"]
    if active and active["models"] != [report.model.name] and not active["this_model"]:
        columns["In use at the time"] = active
    columns[f"Always {Grade(figures['commonest']['grade']).label}"] = figures["commonest"]
    cells = [_shares(agreement) for agreement in columns.values()]
    rows = [[label, *(column[label] for column in cells)] for label in cells[0]]
    yield Table("Share of patients (95% intervals)", ["The grade was", *columns], rows)
    yield accuracy.confusion(figures["model"])


def _shares(agreement: Agreement) -> dict[str, str]:
    matrix = agreement["confusion"]
    total = sum(map(sum, matrix))
    off = [
        (abs(reference.rank - given.rank), matrix[reference.rank][given.rank] / total)
        for reference in GRADES
        for given in GRADES
    ]
    return {
        "Exactly right": wording.percent(agreement["accuracy"]),
        "One grade off": f"{sum(share for steps, share in off if steps == 1):.0%}",
        "Two or more off": f"{sum(share for steps, share in off if steps > 1):.0%}",
        "On the right side of Good and Fair": wording.percent(agreement["two_way_accuracy"]),
    }
