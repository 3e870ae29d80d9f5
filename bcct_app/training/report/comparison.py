"""A comparison's advice, its leading models, and all its cells as the paper's Table 2."""

from collections.abc import Callable
from functools import cached_property
from statistics import mean

from django.urls import reverse

from bcct_app.jobs.models import State
from bcct_app.reports.blocks import Link, Table
from bcct_app.training import titles
from bcct_app.training.comparison import METHODS
from bcct_app.training.models import Cell, Run
from bcct_app.training.plan import ONLY_TO_COMPARE, Method
from bcct_app.training.report import wording
from bcct_app.training.report.advice import Advice, is_clear, objection
from bcct_app.training.shapes import Agreement, CellFigures, is_flattered

SHORTLISTED = 3


class Comparison:
    def __init__(self, run: Run, *, with_links: bool = False) -> None:
        """With links, each figure leads to the form that trains its model."""
        self.with_links = with_links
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

    @cached_property
    def ranked(self) -> list[Cell]:
        """The best first: those that could be advised, and then by weighted kappa."""
        with_a_rule = (cell for cell in self.done if cell.method not in ONLY_TO_COMPARE)
        cells = (cell for cell in with_a_rule if not cell.drops_excluded)
        return sorted(cells, key=_merit, reverse=True)

    @property
    def best(self) -> Cell | None:
        return self.ranked[0] if self.ranked else None

    @cached_property
    def advice(self) -> Advice | None:
        """None while it runs, and for a comparison that left out the models in use."""
        if self.is_running or self.data_changed or not self.best:
            return None
        challenge = _figures(self.best).get("challenge")
        if not challenge:
            return None
        name = _name(self.best)
        return Advice(challenge, name if is_clear(challenge) else f"the best other, {name},")

    @property
    def way_to_best(self) -> Link | None:
        if not self.best:
            return None
        return Link(
            "Adapt it" if self.best.method == Method.ADAPT else "Train it", _form(self.best)
        )

    @property
    def shortlist(self) -> Table | None:
        if not self.best:
            return None
        rows: list[list[str | Link]] = []
        if active := _figures(self.best).get("active"):
            notes = ["Fitted to these patients, which flatters it"] if is_flattered(active) else []
            if active["this_model"]:
                notes.append(f"It can grade only {wording.patients(active['patients'])}")
            rows.append(
                [f"In use: {', '.join(active['models'])}", *_main(active), ". ".join(notes)]
            )
        adapted = [cell for cell in self.ranked if cell.method == Method.ADAPT]
        trained = [cell for cell in self.ranked if cell.method != Method.ADAPT]
        for cell in (*adapted, *trained[:SHORTLISTED]):
            rows.append([self._linked(_name(cell), cell), *_main(_figures(cell)), self._note(cell)])
        header = ["Model", "Weighted kappa", "Exactly right", "Excellent or Good, or not", "Note"]
        return Table("The leading models (95% intervals)", header, rows, is_numeric=False)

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
            number = wording.formatted(figure(cell.figures), "z.2f")
            if _objection(cell):
                return f"{number} †"
            return f"{number} ★" if cell == self.best else number

        trained = [cell for cell in self.cells if cell.method != Method.ADAPT]
        feature_sets = list(dict.fromkeys(tuple(cell.features) for cell in trained))
        rows = []
        for method in METHODS:
            own = [cell for cell in reversed(trained) if cell.method == method]
            if not own:
                continue
            folded = any(cell.figures and not cell.figures["leaves_one_out"] for cell in own)
            row: list[str | Link] = [f"{method.label} (10 folds)" if folded else method.label]
            for features in feature_sets:
                pair = [cell for cell in own if tuple(cell.features) == features]
                row.append(self._linked(" / ".join(map(shown, pair)), pair[-1]))
            if timed:
                row.append(self._time(method))
            rows.append(row)
        header = ["Method", *map(titles.of_measures, feature_sets)]
        if timed:
            header.append("Training time")
        return Table(caption, header, rows)

    def _linked(self, text: str, cell: Cell) -> str | Link:
        return Link(text, _form(cell)) if self.with_links and cell.figures else text

    def _note(self, cell: Cell) -> str:
        if fault := _objection(cell):
            return f"† It {fault}"
        return "★ The best of those tried" if cell == self.best else ""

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


def _merit(cell: Cell) -> tuple[bool, bool, float]:
    figures = _figures(cell)
    is_advised = "challenge" in figures and is_clear(figures["challenge"])
    return is_advised, not _objection(cell), figures["weighted_kappa"]["value"] or 0


def _objection(cell: Cell) -> str:
    figures = _figures(cell)
    return objection(figures["challenge"]) if "challenge" in figures else ""


def _main(agreement: Agreement) -> list[str]:
    return [
        wording.decimal(agreement["weighted_kappa"]),
        wording.percent(agreement["accuracy"]),
        wording.percent(agreement["two_way_accuracy"]),
    ]


def _name(cell: Cell) -> str:
    if cell.method == Method.ADAPT:
        return f"{cell.plan.base} adapted to this unit"
    return f"{Method(cell.method).label} on {titles.of_measures(cell.features)}"


def _form(cell: Cell) -> str:
    return reverse("train", args=[cell.run.public_id], query={"cell": cell.pk})


def _state(cell: Cell) -> State:
    return State(cell.job.state) if cell.job else State.QUEUED


def _figures(cell: Cell) -> CellFigures:
    """Of a cell that is done."""
    assert cell.figures
    return cell.figures
