"""Every write locks its panel, and then any patients that it concerns, always in that order."""

from bcct_app.core.models import Conflict
from bcct_app.panels.models import Panel, State

UNENDED = (State.DRAFT, State.RUNNING)

_REFUSALS = {
    State.DRAFT: "This panel has not started. Open its first round.",
    State.RUNNING: "This panel has started, so its rule is fixed.",
    State.FINISHED: "This panel has finished, so it cannot be changed. Start another.",
    State.ABANDONED: "This panel was abandoned, so it cannot be changed. Start another.",
}


def lock_panel(panel: Panel, *states: State) -> Panel:
    """A fresh copy that no one else can change, provided that it is in one of these states."""
    try:
        panel = Panel.objects.select_for_update().get(pk=panel.pk)
    except Panel.DoesNotExist:
        raise Conflict("This panel has just been deleted.") from None
    if panel.state not in states:
        raise Conflict(_REFUSALS[State(panel.state)])
    return panel
