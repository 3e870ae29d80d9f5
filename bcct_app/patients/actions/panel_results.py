"""Setting a panel's results on visits, and taking them back. The panel audits both."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction

from bcct_app.audit.trail import Actor
from bcct_app.patients.actions import judgements
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Visit


@transaction.atomic
def set_panel_results(*, actor: Actor, results: Mapping[Visit, Values]) -> None:
    """By the visit's field names. An empty grade is a verdict too: that the panel was divided.

    The caller holds the patients' locks, here and below.
    """
    write = Write(actor)
    for visit, values in results.items():
        _set(write, visit, values)
    judgements.overrule([visit for visit, values in results.items() if "grade" in values])
    write.save()


@transaction.atomic
def take_back_panel_results(
    *,
    actor: Actor,
    visit: Visit,
    remaining: Values,
    last_verdict_at: datetime | None,
    replaced: str,
) -> None:
    """Set what `remaining` holds: other panels' results, or blanks.

    The grades that came with its assessments count again, unless another panel's verdict overrules
    them. Where they differ, the one that this panel `replaced` returns.
    """
    write = Write(actor)
    _set(write, visit, remaining)
    judgements.restore_overruled(visit, since=last_verdict_at)
    if remaining.get("grade") == "":
        judgements.take_grade_from(list(visit.assessments.live()), visit, preferred=replaced)
    write.save()


def _set(write: Write, visit: Visit, values: Values) -> None:
    for name, value in values.items():
        setattr(visit, name, value)
    write.change(visit)
    write.concern(visit.patient)
