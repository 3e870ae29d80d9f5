"""A report, and the patients behind it, as files."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.utils import formats, timezone

from bcct_app.audit import trail
from bcct_app.audit.wording import actor_in_words
from bcct_app.core.filenames import download_name
from bcct_app.grading import portable
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.report import Report
from bcct_app.patients import showing
from bcct_app.reports import blocks
from bcct_app.reports.blocks import Section, Text
from bcct_app.tables import csv_lines


def footer(actor: trail.Actor) -> str:
    when = formats.date_format(timezone.localtime(), "j M Y, H:i T")
    who = actor_in_words(actor.actor_name)
    produced = f"Produced with BCCT on {when} by {who}"
    if settings.DEMO:
        return f"SYNTHETIC DATA. {produced}"
    return produced


def as_pdf(actor: trail.Actor, title: str, sections: Iterable[Section]) -> bytes:
    from bcct_app.reports import pdf

    return pdf.render(title=title, sections=sections, footer=footer(actor))


def as_csv(actor: trail.Actor, title: str, sections: Iterable[Section]) -> bytes:
    return _csv([*blocks.as_rows(title, sections), [], [footer(actor)]], is_data=False)


def export_rows(*, actor: trail.Actor, report: Report, results: Sequence[Result]) -> bytes:
    """A row for each patient, the missing too. The export is audited."""
    trail.record_read(
        actor=actor,
        action="outcomes.exported",
        after={"patients": len(results)},
        read=showing.ids_of(actor, (each.patient.pk for each in results)),
    )
    return _csv(report.rows(results), is_data=True)


def export_bundle(*, actor: trail.Actor, report: Report) -> bytes:
    """The PDF with its rows and model, all from one reading of the database."""
    model = report.question.model
    assert model
    files = {
        download_name("patients", "csv"): export_rows(
            actor=actor, report=report, results=report.results
        ),
        download_name("model", "json"): portable.export_model(actor=actor, model=model).encode(),
    }
    digests = [
        Text(f"SHA-256 of {title}: {hashlib.sha256(content).hexdigest()}", "hint")
        for title, content in files.items()
    ]
    sections = [*report.sections(), Section("files", "The files behind this report", digests)]
    files[download_name("report", "pdf")] = as_pdf(actor, report.title, sections)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as bundle:
        for title, file in files.items():
            bundle.writestr(title, file)
    return content.getvalue()


def _csv(rows: Iterable[Sequence[Any]], *, is_data: bool) -> bytes:
    # Without the byte order mark, Excel misreads accents.
    return "".join(csv_lines(rows, is_data=is_data)).encode("utf-8-sig")
