"""A simple model of what the record should hold. It shares no code with the product."""

from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

GRADES = ("excellent", "good", "fair", "poor")
# The two models that the histories put in use, in their order.
MODELS = [{"plbc": 10.0}, {"lbc": 1.0, "scar": 0.5}]
THRESHOLDS = (1.05, 2.05, 3.05)


class Entry(NamedTuple):
    name: str  # Kept in the assessment's notes, by which it is found wherever it goes.
    key: tuple[str, date, str]  # Of its visit.
    operator: str
    measures: dict[str, float]
    given: dict[str, str]  # The grade and the opinion that come with it.
    variables: dict[str, float]  # Of her, or of the visit.


@dataclass(eq=False)
class Woman:
    identifier: str
    exists_only_by_imports: bool
    mastectomy: date | None = None
    variables: dict[str, float] = field(default_factory=dict)

    def __str__(self):
        return self.identifier


@dataclass(eq=False)
class Visit:
    woman: Woman
    day: date
    label: str
    is_imported: bool = False
    photographs: int = 0
    verdict: str = ""
    panel_scar: int | None = None
    variables: dict[str, float] = field(default_factory=dict)

    def __str__(self):
        return " ".join(map(str, self.key))

    @property
    def key(self):
        return self.woman.identifier, self.day, self.label


@dataclass(eq=False)
class Assessment:
    name: str
    visit: Visit
    operator: str
    measures: dict[str, float]
    given: dict[str, str]
    is_withdrawn: bool = False

    def __str__(self):
        return f"{self.name} on {self.visit}"

    @property
    def predicted_grade(self):
        mastectomy = self.visit.woman.mastectomy
        if self.is_withdrawn or (mastectomy and mastectomy <= self.visit.day):
            return None
        inputs = dict(self.measures)
        if self.visit.panel_scar is not None:
            inputs["scar"] = self.visit.panel_scar
        weights = next(model for model in MODELS if model.keys() <= inputs.keys())
        score = sum(weight * inputs[name] for name, weight in weights.items())
        return GRADES[bisect_left(THRESHOLDS, score)]

    def correct_length(self, lbc):
        if lbc != self.measures["lbc"]:
            self.measures = {"lbc": lbc, "scar": self.measures["scar"]}


@dataclass(eq=False)
class Import:
    run: object
    created: list[Assessment] = field(default_factory=list)
    measures_before: dict[Assessment, dict[str, float]] = field(default_factory=dict)

    def __str__(self):
        return " and ".join(map(str, [*self.created, *self.measures_before]))


def pool(holder, variables):
    """The product has to have refused any step that would lose a value."""
    for name, value in variables.items():
        assert holder.variables.setdefault(name, value) == value


class Record:
    def __init__(self):
        self.women: list[Woman] = []
        self.visits: list[Visit] = []
        self.assessments: list[Assessment] = []
        self.imports: list[Import] = []

    def woman(self, identifier, *, is_imported=False):
        for woman in self.women:
            if woman.identifier == identifier:
                return woman
        self.women.append(Woman(identifier, is_imported))
        return self.women[-1]

    def stored_visit(self, key):
        return next((visit for visit in self.visits if visit.key == key), None)

    def visit(self, key, *, is_imported=False):
        identifier, day, label = key
        if not self.stored_visit(key):
            woman = self.woman(identifier, is_imported=is_imported)
            self.visits.append(Visit(woman, day, label, is_imported))
        return self.stored_visit(key)

    def visits_of(self, woman):
        return [visit for visit in self.visits if visit.woman is woman]

    def on(self, visit):
        return [each for each in self.assessments if each.visit is visit]

    def live_on(self, visit):
        return [each for each in self.on(visit) if not each.is_withdrawn]

    def live(self, key, operator):
        on_visit = self.live_on(self.stored_visit(key))
        return next((each for each in on_visit if each.operator == operator), None)

    def may_hold(self, visit, name):
        """A panel's grade, or else a value that came with one of its live assessments."""
        if name == "grade" and visit.verdict:
            return {visit.verdict}
        given = {each.given[name] for each in self.live_on(visit)}
        return given - {""} or {""}

    def enter(self, entry, *, is_imported=False):
        visit = self.visit(entry.key, is_imported=is_imported)
        assessment = Assessment(entry.name, visit, entry.operator, entry.measures, entry.given)
        self.assessments.append(assessment)
        for name, value in entry.variables.items():
            pool(visit if name.startswith("visit_") else visit.woman, {name: value})
        return assessment

    def import_entries(self, run, entries):
        imported = Import(run)
        self.imports.append(imported)
        for entry in entries:
            assessment = self.live(entry.key, entry.operator)
            if assessment is None:
                created = self.enter(entry, is_imported=True)
                imported.created.append(created)
                if created.visit.verdict not in ("", entry.given["grade"]):
                    created.given["grade"] = ""  # The import warns that it leaves this out.
            elif assessment.measures["lbc"] != entry.measures["lbc"]:
                imported.measures_before[assessment] = assessment.measures
                assessment.correct_length(entry.measures["lbc"])

    def mend(self, assessment, name, old, new):
        """A mended value stays with those that gave it, and a cleared one goes from all."""
        if old == new:
            return
        live = self.live_on(assessment.visit)
        givers = [each for each in live if old and each.given[name] == old]
        for each in (givers or [assessment]) if new else live:
            each.given[name] = new

    def move(self, assessment, key):
        """It takes its visit along, unless another assessment needs that where it is."""
        visit = assessment.visit
        if key == visit.key:
            return
        is_same_woman = key[0] == visit.woman.identifier
        needing = self.live_on(visit) if is_same_woman else self.on(visit)
        if needing == [assessment]:
            self._relocate(visit, key)
        else:
            assessment.visit = self.visit(key)

    def merge(self, duplicate, into):
        into.mastectomy = into.mastectomy or duplicate.mastectomy
        pool(into, duplicate.variables)
        for visit in self.visits_of(duplicate):
            self._relocate(visit, (into.identifier, visit.day, visit.label))
        self.women.remove(duplicate)

    def erase(self, woman):
        self.women.remove(woman)
        self.visits = [visit for visit in self.visits if visit.woman is not woman]
        self.assessments = [each for each in self.assessments if each.visit.woman is not woman]

    def undo(self, imported):
        self.imports.remove(imported)
        for assessment, measures in imported.measures_before.items():
            assessment.measures = measures
        leaving = [each for each in imported.created if each in self.assessments]
        self.assessments = [each for each in self.assessments if each not in leaving]
        for visit in {each.visit for each in leaving}:
            if not self.on(visit) and not visit.photographs:
                self.visits.remove(visit)
        for woman in {each.visit.woman for each in leaving}:
            visits = self.visits_of(woman)
            if woman.exists_only_by_imports and not visits:
                self.women.remove(woman)
            elif not all(visit.is_imported for visit in visits):
                woman.exists_only_by_imports = False

    def _relocate(self, visit, key):
        is_new = self.stored_visit(key) is None
        target = self.visit(key)
        if is_new:
            target.is_imported = visit.is_imported
        target.photographs += visit.photographs
        pool(target, visit.variables)
        target.verdict = target.verdict or visit.verdict
        if target.panel_scar is None:
            target.panel_scar = visit.panel_scar
        for each in self.on(visit):
            each.visit = target
        self.visits.remove(visit)
