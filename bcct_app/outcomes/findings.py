"""What was measured at each visit, by its operators and by a panel."""

from collections.abc import Collection, Sequence

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import SCORES
from bcct_app.cohorts.rows import by_last_column
from bcct_app.outcomes.subset import Subset
from bcct_app.patients.fields import filled
from bcct_app.patients.models import Assessment, Visit, model_inputs


class Findings:
    """These measures, at the visits of these patients. A visit is known by its key."""

    def __init__(self, actor: Actor, only: Subset, measures: Sequence[str]) -> None:
        self._columns = list(enumerate(measures))
        live = only.narrow(Assessment.objects.visible_to(actor)).live()
        self._entered = by_last_column(live.values_list(*measures, "visit"))

        self._panels: dict[int, dict[str, float]] = {}
        visits = only.narrow(Visit.objects.visible_to(actor))
        if scores := [name for name in SCORES if name in measures]:
            columns = [f"panel_{name}" for name in scores]
            scored = visits.exclude(**dict.fromkeys(columns))
            for visit, *values in scored.values_list("pk", *columns):
                self._panels[visit] = filled(dict(zip(scores, values, strict=True)))

    def panel(self, visit: int, names: Collection[str] = SCORES) -> dict[str, float]:
        if visit not in self._panels:
            return {}
        return {name: score for name, score in self._panels[visit].items() if name in names}

    def inputs(self, visit: int, from_panel: Collection[str] = SCORES) -> list[dict[str, float]]:
        """What each of its assessments has, with these of a panel's scores."""
        inputs = []
        for row in self._entered.get(visit, ()):
            inputs.append({name: row[at] for at, name in self._columns if row[at] is not None})
        if visit in self._panels:
            return [model_inputs(entered, self.panel(visit, from_panel)) for entered in inputs]
        return inputs
