"""A comparison's cells, laid out as the paper's Table 2."""

from collections.abc import Callable, Sequence
from statistics import mean

from bcct_app.grading.evidence import either
from bcct_app.jobs.models import State
from bcct_app.reports.blocks import Table
from bcct_app.training.comparison import METHODS, RATIOS
from bcct_app.training.models import Cell, Run
from bcct_app.training.plan import Method
from bcct_app.training.report import wording
from bcct_app.training.report.verdict import missed
from bcct_app.training.runs import measures_title
from bcct_app.training.shapes import CellFigures


class Comparison:
    def __init__(self, run: Run) -> None:
        self.cells = list(run.cells.select_related("job"))
        self.done = [cell for cell in self.cells if cell.figures]
        self.failed = [cell for cell in self.cells if _state(cell) == State.FAILED]
        self.is_running = any(cell.job and not cell.job.is_finished for cell in self.cells)
        self.has_exclusions = any(cell.drops_excluded for cell in self.cells)

    @property
    def patients(self) -> str:
        """As the paper's "59/60"."""
        counts = {_figures(cell)["patients"] for cell in self.done}
        return " / ".join(f"{count:,}" for count in sorted(counts))

    @property
    def data_changed(self) -> bool:
        """Whether cells that should have shared a cohort did not."""
        cohorts = {(cell.drops_excluded, _figures(cell)["digest"]) for cell in self.done}
        return len(cohorts) > len({drops for drops, _ in cohorts})

    @property
    def finding(self) -> str:
        if not (cells := [cell for cell in self.done if not cell.drops_excluded]):
            return ""
        best = max(cells, key=lambda cell: _figures(cell)["accuracy"]["value"])
        accuracy = _figures(best)["accuracy"]
        close = sum(_figures(cell)["accuracy"]["value"] >= accuracy["low"] for cell in cells) - 1
        blind = missed(_figures(best))
        but = f", but it almost never recognises {either(blind)}" if blind else ""
        leader = "The most accurate"
        if len(self.done) < len(self.cells):
            leader = "The most accurate so far"
        return (
            f"{leader} is "
            f"{Method(best.method).label} on {_heading(best.features)}, at "
            f"{wording.percent(accuracy)}{but}.{_rivals(close, len(cells) - 1)} "
            "Always giving the commonest grade would be "
            f"right for {_figures(best)['commonest_share']:.0%}."
        )

    @property
    def tables(self) -> list[Table]:
        return [
            self._table("Error rate: lower is better", lambda f: 1 - f["accuracy"]["value"], True),
            self._table("Weighted kappa: higher is better", lambda f: f["weighted_kappa"]["value"]),
        ]

    def _table(
        self, caption: str, figure: Callable[[CellFigures], float | None], timed: bool = False
    ) -> Table:
        def shown(cell: Cell) -> str:
            if not cell.figures:
                return _state(cell).label
            return wording.formatted(figure(cell.figures), "z.2f")

        feature_sets = list(dict.fromkeys(tuple(cell.features) for cell in self.cells))
        rows = []
        for method in METHODS:
            own = [cell for cell in reversed(self.cells) if cell.method == method]
            folded = any(cell.figures and not cell.figures["leaves_one_out"] for cell in own)
            row = [f"{method.label} (10 folds)" if folded else method.label]
            for features in feature_sets:
                row.append(" / ".join(shown(c) for c in own if tuple(c.features) == features))
            if timed:
                row.append(self._time(method))
            rows.append(row)
        header = ["Method", *map(_heading, feature_sets)]
        if timed:
            header.append("Training time")
        return Table(caption, header, rows)

    def _time(self, method: Method) -> str:
        """Relative to oSVM, on the problems that both have finished."""
        seconds = {
            (cell.method, tuple(cell.features), cell.drops_excluded): _figures(cell)["seconds"]
            for cell in self.done
        }
        pairs = [
            (own, seconds[key])
            for (name, *problem), own in seconds.items()
            if name == method and (key := (Method.OSVM, *problem)) in seconds
        ]
        if not pairs:
            return wording.UNDEFINED
        ratio = mean(own for own, _ in pairs) / mean(osvm for _, osvm in pairs)
        return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.1f}"


def _rivals(close: int, others: int) -> str:
    if not close:
        return " No other lies within that interval." if others else ""
    which = f"Of the {others} others, {close}" if others > 1 else "The other"
    verb, luck = ("lie", "their order") if close > 1 else ("lies", "its place")
    return f" {which} {verb} within that interval, so {luck} may be luck."


def _state(cell: Cell) -> State:
    return State(cell.job.state) if cell.job else State.QUEUED


def _figures(cell: Cell) -> CellFigures:
    """Of a cell that is done."""
    assert cell.figures
    return cell.figures


def _heading(features: Sequence[str]) -> str:
    if features[0] not in RATIOS:
        return measures_title(features)
    if len(features) > len(RATIOS):
        return f"{len(RATIOS)} ratios, Scar and Colour"
    return f"{len(RATIOS)} ratios"
