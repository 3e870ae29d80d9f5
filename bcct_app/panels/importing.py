"""Storing ratings that were gathered elsewhere, all or none."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.panels import pairs, quorum, raters, rounds, setup
from bcct_app.panels.locks import UNENDED, lock_panel
from bcct_app.panels.models import MOST_CASES, Case, Panel, Rater, Rating, Round, State
from bcct_app.panels.sheets import Entry, Sheet
from bcct_app.patients import lookalikes
from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.patients.models import Term, Visit
from bcct_app.spreadsheets import Fault, Refused, refuse_faults


@dataclass
class Summary:
    """Counts alone: it must not tell what anyone answered in an open round."""

    new_cases: int = 0
    new_raters: list[str] = field(default_factory=list)
    ratings: dict[int, int] = field(default_factory=dict)  # Stored, by round.
    updated: int = 0  # Of those, the ones that an earlier file had also given.
    already_stored: int = 0  # In closed rounds.
    not_asked: int = 0  # Of cases that an earlier round had settled.
    # By round, the cases that it leaves with fewer ratings than a consensus needs.
    thinly_rated: dict[int, int] = field(default_factory=dict)
    opened: list[int] = field(default_factory=list)
    closed: list[int] = field(default_factory=list)


@transaction.atomic
def import_ratings(
    *, actor: trail.Actor, panel: Panel, sheet: Sheet, dry_run: bool = False
) -> Summary:
    """Into the open round, or the rounds that the file names. Raises Refused.

    A panel takes its cases from the file for as long as it takes any. A file may open rounds, and
    close one that it opened to go on to the next. The last is left open.
    """
    if sheet.scale != panel.scale:
        raise Refused("This file was read for another kind of panel.")
    entries = sheet.entries()
    summary = _Import(actor, lock_panel(panel, *UNENDED), sheet).run(entries)
    after = {"panel": panel.name, "ratings": sum(summary.ratings.values())}
    trail.record(actor=actor, action="ratings.imported", subject=panel, after=after)
    transaction.set_rollback(dry_run)
    return summary


class _Import:
    def __init__(self, actor: trail.Actor, panel: Panel, sheet: Sheet) -> None:
        self.actor, self.panel, self.sheet = actor, panel, sheet
        self.takes_cases = panel.takes_cases
        self.withdrawn = set(panel.cases.exclude(withdrawn_at=None).values_list("visit", flat=True))
        self.baseline_label = pairs.baseline_label(panel)
        self.summary = Summary()
        self.faults: list[Fault] = []
        self.raters = {Term.key_for(rater.name): rater for rater in panel.raters.all()}

    def run(self, entries: list[Entry]) -> Summary:
        cases = self._cases({entry.row: entry for entry in entries}.values())
        by_round = defaultdict(list)
        default = None if "round" in self.sheet.keys else self._usual_round()
        for entry in entries:
            by_round[entry.keys.get("round", default)].append((entry, cases[entry.row]))
        for number in sorted(by_round):
            self._store(self._round(number), by_round[number])
            refuse_faults(list(dict.fromkeys(self.faults)))
        return self.summary

    def _cases(self, rows: Iterable[Entry]) -> dict[int, Case]:
        """By row."""
        rows = list(rows)
        lock_patients_where(visits__panel_cases__panel=self.panel)
        own = {case.visit_id: case for case in self.panel.cases.live().select_related("visit")}
        known: dict[str, list[Visit]] = defaultdict(list)
        if self.sheet.has_case_numbers:
            known.update({str(case.number): [case.visit] for case in own.values()})
        else:
            names = {entry.keys["patient_id"] for entry in rows}
            if len(names) > MOST_CASES:
                raise Refused(f"The file has more patients than a panel's {MOST_CASES:,} cases.")
            named = Visit.objects.visible_to(self.actor).filter(patient__identifier__in=names)
            for visit in named.select_related("patient"):
                known[visit.patient.identifier].append(visit)
        visits = {e.row: self._visit(e, known[e.keys["patient_id"]], own) for e in rows}
        refuse_faults(self.faults)

        found = {row: visit for row, visit in visits.items() if visit}
        if self.takes_cases:
            new = setup.add_cases(actor=self.actor, panel=self.panel, visits={*found.values()})
            own |= {case.visit_id: case for case in new}
            self.summary.new_cases = len(new)
        return {row: own[visit.pk] for row, visit in found.items()}

    def _visit(self, entry: Entry, hers: list[Visit], own: dict[int, Case]) -> Visit | None:
        day, label = entry.keys.get("assessed_on"), Term.key_for(entry.keys.get("visit", ""))
        fitting = [
            v for v in hers if day in (None, v.date) and label in ("", Term.key_for(v.label))
        ]
        if self.baseline_label and not (day or label):
            fitting = [v for v in fitting if v.label != self.baseline_label] or fitting
        before_panel = [visit for visit in fitting if visit.pk in own]
        withdrawn = [visit for visit in fitting if visit.pk in self.withdrawn]
        choice = before_panel or (fitting if self.takes_cases and not withdrawn else [])
        if len(choice) > 1 and {"assessed_on", "visit"} <= self.sheet.keys.keys():
            # With both columns there, an empty cell means a visit without a date or a label.
            exact = [v for v in choice if (v.date, Term.key_for(v.label)) == (day, label)]
            choice = exact or choice
        if len(choice) == 1:
            return choice[0]
        if choice:
            fault = "Several of her visits fit. Say which in a column headed assessed_on or visit."
        elif withdrawn:
            fault = "This visit was withdrawn from the panel. Leave it out."
        elif fitting:
            fault = "This visit is not among the panel's cases, which were fixed when it started."
        elif hers:
            fault = "She has no visit with that date and label."
        elif self.sheet.has_case_numbers:
            fault = "The panel has no case with that number."
        elif namesake := lookalikes.namesake(self.actor, entry.keys["patient_id"]):
            fault = f"No patient has that identifier. {namesake.hint}"
        else:
            fault = "No visit is stored under that identifier. Import or photograph her first."
        self._fault(entry, "patient_id", fault)
        return None

    def _usual_round(self) -> int:
        if current := self.panel.open_round:
            return current.number
        if self.panel.state == State.DRAFT:
            return 1
        raise Refused("No round is open. Open the next, or give the file a column headed round.")

    def _round(self, number: int) -> Round:
        if existing := self.panel.rounds.filter(number=number).first():
            return existing
        current = self.panel.open_round
        if current and current.number in self.summary.opened:
            rounds.close_round(actor=self.actor, round=current)
            self.summary.closed.append(current.number)
        try:
            opened = rounds.open_round(actor=self.actor, panel=self.panel, number=number)
        except ValidationError as refusal:
            cause = f"The file has ratings for round {number}, which cannot be opened."
            raise Refused(f"{cause} {refusal.messages[0]}") from None
        self.summary.opened.append(number)
        return opened

    def _store(self, round: Round, entries: list[tuple[Entry, Case]]) -> None:
        stored = {(each.case_id, each.rater_id): each for each in round.ratings.all()}
        settled = self.panel.cases.filter(agreed_in__lt=round.number)
        not_asked = set(settled.values_list("pk", flat=True))
        rows: dict[tuple[int, int], Entry] = {}
        ratings = []
        for entry, case in entries:
            if case.pk in not_asked:
                self.summary.not_asked += 1
                continue
            rater = self._rater(entry)
            old = stored.get((case.pk, rater.pk))
            if (first := rows.setdefault((case.pk, rater.pk), entry)) is not entry:
                if first.answers != entry.answers:
                    self._fault(entry, "rater", f"Row {first.row} has other answers for this case.")
            elif round.closed_at:
                self.summary.already_stored += 1
                if not (old and entry.answers.items() <= old.answers.items()):
                    self._fault(entry, "rater", f"{round} is closed, and this would change it.")
            elif old and not old.is_imported:
                # Even if the two agree, or trying files would reveal the answer.
                self._fault(
                    entry, "rater", "They have rated this case here. Leave their rating out."
                )
            else:
                self.summary.updated += bool(old)
                answers = (old.answers if old else {}) | entry.answers
                ratings.append(
                    Rating(round=round, case=case, rater=rater, is_imported=True, **answers)
                )
        Rating.objects.bulk_create(
            ratings,
            update_conflicts=True,
            unique_fields=["round", "case", "rater"],
            update_fields=list(self.panel.scale.questions),
        )
        if ratings:
            self.summary.ratings[round.number] = len(ratings)
        if not round.closed_at and (thin := quorum.thinly_rated(round)):
            self.summary.thinly_rated[round.number] = thin

    def _rater(self, entry: Entry) -> Rater:
        name = entry.keys["rater"]
        if (key := Term.key_for(name)) not in self.raters:
            try:
                self.raters[key] = raters.add_rater(actor=self.actor, panel=self.panel, name=name)
            except ValidationError as refusal:
                raise Refused(str(Fault(entry.row, "rater", name, refusal.messages[0]))) from None
            self.summary.new_raters.append(self.raters[key].name)
        return self.raters[key]

    def _fault(self, entry: Entry, key: str, message: str) -> None:
        column = self.sheet.keys[key].title if key in self.sheet.keys else key
        self.faults.append(Fault(entry.row, column, entry.keys[key], message))
