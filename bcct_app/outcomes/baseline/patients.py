"""The patients behind a change from baseline, for the page and for a file."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bcct_app.audit.trail import Actor
from bcct_app.outcomes import listing
from bcct_app.outcomes.baseline.endpoint import Endpoint
from bcct_app.outcomes.baseline.pairing import REASONS, Change
from bcct_app.outcomes.rows import flat_values
from bcct_app.patients.fields import LISTED
from bcct_app.patients.models import Patient
from bcct_app.reports.blocks import Cell, Link, Table

_COLUMNS = (
    *("patient_id", *LISTED, "surgery_date", "measure", "model"),
    *("baseline_assessed_on", "baseline_visit", "assessed_on", "visit", "months_since_surgery"),
    *("baseline", "later", "change", "from_panel", "why_missing"),
    *("revision", "mastectomy", "synthetic_data"),
)
_DECIMALS = 10  # Further digits are floating-point error.


def table(actor: Actor, changes: Sequence[Change], show: Callable[[float], str]) -> Table:
    keys = [change.result.patient.pk for change in changes]
    patients = Patient.objects.visible_to(actor).in_bulk(keys)

    def cells(change: Change) -> Iterator[Cell]:
        result = change.result
        yield Link(result.patient.identifier, patients[result.patient.pk].get_absolute_url())
        for visit in (result.earlier, result.visit):
            yield listing.title(visit) if visit else ""
        if change.values:
            yield from map(show, (*change.values, change.amount))
        else:
            yield from ("", "", f"Missing, with {REASONS[result.missing]}")
        yield listing.operations(result)

    header = ["Patient", "Baseline visit", "Later visit", "Baseline", "Later", "Change"]
    rows = [list(cells(each)) for each in changes if each.result.patient.pk in patients]
    return Table("In order of identifier", [*header, "Later operation"], rows, is_numeric=False)


def rows(endpoint: Endpoint, changes: Sequence[Change]) -> Iterator[list[Any]]:
    yield list(_COLUMNS)
    for change in sorted(changes, key=lambda each: each.result.patient.identifier):
        values = flat_values(change.result)
        values |= {"measure": endpoint.name, "model": endpoint.model and endpoint.model.name}
        if first := change.result.earlier:
            values |= {"baseline_assessed_on": first.date, "baseline_visit": first.label}
        if change.values:
            numbers = [round(each, _DECIMALS) for each in (*change.values, change.amount)]
            values |= dict(zip(("baseline", "later", "change"), numbers, strict=True))
            values["from_panel"] = " ".join(change.from_panel)
        yield [values.get(name) for name in _COLUMNS]
