"""Reading one assessment from the cells of one row."""

import re
from collections.abc import Collection, Hashable, Mapping

from django.core.exceptions import ValidationError

from bcct_app.clinical.eligibility import Standing, says_before_surgery
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import NAME_LENGTH
from bcct_app.patients.terms import Lists
from bcct_app.spreadsheets import agreement, points, values, vocabulary
from bcct_app.spreadsheets.bcct_core import SCAR_DISTANCES
from bcct_app.spreadsheets.columns import EVENT, REPEAT, SETS, is_finding
from bcct_app.spreadsheets.results import Fault, Remarks
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.spreadsheets.wide import Group
from bcct_app.tables import cells

_STANDINGS = {each.value: each for each in Standing}
_POINTS = frozenset(points.COLUMNS)
_FORM = re.compile(r"(redcap_)?repeat[ _]instrument", re.IGNORECASE)
_NO_SCAR = "Scar distances that are all zero were not measured, and are left out."


class RowReader:
    """For one group of columns. Only a wide file has several."""

    def __init__(
        self,
        survey: Survey,
        group: Group,
        answers: Mapping[str, str],
        remarks: Remarks,
        lists: Lists,
    ) -> None:
        self.survey, self.group, self.remarks, self.lists = survey, group, remarks, lists
        columns = dict(group.columns)
        if EVENT in columns:
            columns.setdefault("visit", columns[EVENT])
        self.used = fields.pick(columns, {*fields.LABELS, *SETS, *survey.variables})
        self._steps = []
        self._categories: set[tuple[str, str]] = set()  # One may be called "Unknown".
        for name, column in self.used.items():
            if name in survey.variables:
                variable = survey.variables[name]
                convert = values.variable_converter(variable)
                self._categories.update((name, each.casefold()) for each in variable.categories)
            else:
                convert = values.converter(column, answers)
            self._steps.append((name, column.index, convert, MEASURES.get(name)))
        self._in_sets = self.used.keys() & SETS.keys()
        self._has_scar_distances = all(name in self.used for name in SCAR_DISTANCES)
        self._repeats: dict[Hashable, str] = {}  # The first of each REDCap form and identity.
        self._forms = [n for n, each in enumerate(survey.table.headers) if _FORM.fullmatch(each)]

    def read(self, number: int, row: list[str]) -> FlatRecord:
        """The row's clean values, or none if it has a fault or none of them is filled."""
        measures, typed, faults = {}, {}, {}
        for name, index, convert, measure in self._steps:
            cell = row[index]
            if cells.is_missing(cell) and (name, cell.casefold()) not in self._categories:
                continue
            try:
                value = convert(cell)
            except cells.BadCell as fault:
                faults[name] = str(fault)
                continue
            # Millions of cells are numbers already, and need only their measure's own rule.
            if measure and not measure.fault(value):
                measures[name] = value
            else:
                typed[name] = value
        if not (measures or faults) and all(name in fields.ENROLMENT for name in typed):
            return {}  # A study or a centre alone is a heading.
        if "patient_id" not in faults:
            typed = {"patient_id": "", **typed}  # So that a missing identifier is refused.
        if self.group.visit and self._has_visit({*measures, *typed}):
            typed.setdefault("visit", self.group.visit)
        try:
            clean = self._clean(typed, measures)
        except ValidationError as refusal:
            for name, messages in refusal.message_dict.items():
                faults[name] = " ".join(messages)
        if faults:
            self._note_faults(number, row, faults)
            return {}
        return self._complete(row, measures | clean)

    def _has_visit(self, given: Collection[str]) -> bool:
        return any(column.name in given for column in self.group.own)

    def _clean(self, typed: FlatRecord, measures: FlatRecord) -> FlatRecord:
        """A record has no fields of a set: points become a marking, and days stay as read."""
        in_sets = {name: typed.pop(name) for name in self._in_sets if name in typed}
        if marked := fields.pick(in_sets, _POINTS):
            try:
                typed |= measures | {"landmarks": points.as_marking(marked)}
            except cells.BadCell as fault:
                raise ValidationError({"landmarks": str(fault)}) from fault
        clean = fields.filled(fields.clean(typed, fields.LABELS, self.survey.variables))
        return clean | fields.pick(in_sets, in_sets.keys() - marked.keys())

    def _complete(self, row: list[str], clean: FlatRecord) -> FlatRecord:
        columns = self.group.columns
        if "grade_source" in columns and row[columns["grade_source"].index].lower() == "clinician":
            clean["grade_source"] = "clinician"
        if "standing" in columns:
            stated = _STANDINGS.get(row[columns["standing"].index].lower())
            if stated:
                clean["standing"] = stated
        if self._has_scar_distances and all(clean.get(name) == 0 for name in SCAR_DISTANCES):
            clean = fields.pick(clean, clean.keys() - SCAR_DISTANCES)
            self.remarks.warn(_NO_SCAR)
        self.survey.vocabulary.rename(clean, self.used)
        if REPEAT in columns and any(map(is_finding, clean)):
            self._set_repeat_apart(clean, row)
        return self.lists.respell(clean)

    def _set_repeat_apart(self, clean: FlatRecord, row: list[str]) -> None:
        """Each repeat of a form is an occasion. It needs a name only if nothing else tells it."""
        repeat = row[self.group.columns[REPEAT].index] or "1"
        has_own_label = "visit" in clean and "visit" in self.group.columns
        is_told = has_own_label or "assessed_on" in clean or "operator" in clean
        occasion = (agreement.identity(clean), *(row[index] for index in self._forms))
        if repeat == self._repeats.setdefault(occasion, repeat if is_told else "1"):
            return
        # A label such as "pre-op" has to stay as it is, or the visit would be graded.
        name = "operator" if says_before_surgery(clean.get("visit", "")) else "visit"
        clean[name] = f"{clean.get(name, '')} repeat {repeat}".strip()[-NAME_LENGTH:]

    def _note_faults(self, number: int, row: list[str], faults: Mapping[str, str]) -> None:
        for name, message in faults.items():
            if name not in self.used:
                self.remarks.add(Fault(number, fields.label_of(name), "", message))
        for name, column in self.used.items():
            if name not in faults:
                continue
            fault = Fault(number, column.title, row[column.index], faults[name])
            self.remarks.add(fault)
            if fault.value and vocabulary.may_be_own_value(
                fault.value, name, self.survey.variables
            ):
                meanings = vocabulary.meanings_of(fault.value, column, self.survey.variables)
                self.remarks.note_unknown(vocabulary.key(fault.value), fault, meanings)
