"""Setting flat values beside what is stored, for one assessment or thousands, without writing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sized
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from bcct_app.audit.trail import Actor
from bcct_app.patients import centres, fields, operation_dates
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Assessment, Patient, Source, Variable, Visit

# As many rows as are compared and stored together: a few queries' worth, and little memory.
CHUNK = 900

_OF_PATIENT = frozenset({*fields.TREATMENT, *fields.OPERATIONS})
_TREATMENT_DATES = frozenset({"surgery_date", "radiotherapy_end", *fields.OPERATIONS})

VisitKey = tuple[str, date | None, str]
Rows = TypeVar("Rows", bound=Sized)


@dataclass
class Entry:
    """What storing one flat assessment would do. A record that is None would be created."""

    values: FlatRecord
    source: Source  # Of its reference grade.
    patient: Patient | None
    visit: Visit | None
    assessment: Assessment | None
    stored: FlatRecord  # The flat values of whichever of the three exist.
    changes: FlatRecord  # The new value of each of those that differs.
    others: list[Assessment]  # The visit's other live assessments.

    @property
    def visit_key(self) -> VisitKey:
        return visit_key(self.values)

    @property
    def written_to_patient(self) -> FlatRecord:
        """The patient's fields that this entry would write."""
        return about_patient(self.changes if self.patient else self.values)

    @property
    def before(self) -> FlatRecord:
        return fields.as_stored(self.changes, self.stored)

    @property
    def overwritten(self) -> FlatRecord:
        """The stored values that would be lost, as against blanks that would be filled."""
        return fields.filled({**self.before, "grade_source": ""})

    def change_source(self, visit: Visit) -> None:
        """Make the visit's grade count as this entry's source's, though the grade stays."""
        self.stored["grade_source"] = visit.grade_source
        self.values["grade_source"] = self.changes["grade_source"] = self.source.value

    def check_dates(self) -> None:
        """The dates of her treatment have to be in order, whichever of them are stored already."""
        if self.values.keys().isdisjoint(_TREATMENT_DATES):
            return
        written = self.written_to_patient
        if written.keys().isdisjoint(_TREATMENT_DATES):
            return
        dates = fields.pick(self.stored | self.values, ("surgery_date", "radiotherapy_end"))
        surgery = dates.get("surgery_date")
        fields.check_treatment(Patient(**dates))
        operation_dates.check_new_operations(fields.pick(written, fields.OPERATIONS), surgery)
        if self.patient and "surgery_date" in written:
            later = operation_dates.with_dates(self.patient, self.values)
            operation_dates.check_new_surgery(surgery, (day for _, day in later))


class Stored:
    """Everything that is stored about some patients, read in a fixed number of queries."""

    def __init__(self, actor: Actor, identifiers: Collection[str], *, lock: bool = False) -> None:
        patients = (
            Patient.objects.visible_to(actor).filter(identifier__in=identifiers).order_by("pk")
        )
        if lock:
            patients = patients.select_for_update()
        patients = patients.prefetch_related(*fields.LISTED, "operations")
        self.patients = {patient.identifier: patient for patient in patients}
        self.in_use_elsewhere = centres.in_use_elsewhere(actor, identifiers)
        by_pk = {patient.pk: patient for patient in self.patients.values()}

        self.visits: dict[VisitKey, Visit] = {}
        self.visits_of: dict[str, list[Visit]] = defaultdict(list)  # By her identifier.
        for visit in Visit.objects.visible_to(actor).filter(patient__in=by_pk):
            visit.patient = by_pk[visit.patient_id]
            self.visits_of[visit.patient.identifier].append(visit)
            self.visits[visit.patient.identifier, visit.date, visit.label] = visit
        visits = {visit.pk: visit for visit in self.visits.values()}

        self.assessments: dict[int, list[Assessment]] = defaultdict(list)  # By their visit's key.
        for each in Assessment.objects.visible_to(actor).filter(visit__patient__in=by_pk):
            each.visit = visits[each.visit_id]
            self.assessments[each.visit_id].append(each)

    def compare(self, values: Values, source: Source) -> Entry:
        """`values` are clean and spelt as the lists have them. A name left out is left alone."""
        patient, visit = self.patients.get(values["patient_id"]), self.visits.get(visit_key(values))
        assessment = self.live(values)
        stored = {}
        if patient:
            stored = fields.patient_values(patient) | operation_dates.stored_dates(patient, values)
        if assessment:
            stored |= fields.assessment_values(assessment)
        elif visit:
            stored |= {name: getattr(visit, name) for name in fields.JUDGEMENTS}
            stored |= visit.variables or {}
        given = fields.pick(values, stored) if stored else {}
        if patient:
            given |= fields.variables_in(values, Variable.Level.PATIENT)
        if visit:
            given |= fields.variables_in(values, Variable.Level.VISIT)
        if assessment:
            changes = fields.corrections(given, stored)
        else:
            changes = fields.differing(given, stored)
        on_visit = self.assessments[visit.pk] if visit else []
        others = [each for each in on_visit if each != assessment and not each.withdrawn_at]
        entry = Entry(dict(values), source, patient, visit, assessment, stored, changes, others)
        if visit and visit.is_confirmed_by(values.get("grade"), source):
            entry.change_source(visit)
        return entry

    def compare_patient(self, values: Values) -> Entry:
        """For values that are only about her, as a roster gives them."""
        patient, stored, changes = self.patients.get(values["patient_id"]), {}, {}
        if patient:
            stored = fields.patient_values(patient) | operation_dates.stored_dates(patient, values)
            changes = fields.differing(values, stored)
        return Entry(dict(values), Source.IMPORT, patient, None, None, stored, changes, [])

    def live_of(self, identifier: str) -> list[Assessment]:
        """All her assessments that stand."""
        hers = []
        for visit in self.visits_of.get(identifier, ()):
            hers += [each for each in self.assessments[visit.pk] if not each.withdrawn_at]
        return hers

    def live(self, values: Values) -> Assessment | None:
        """The assessment with the identity that is among these values."""
        return next((each for each in self._twins(values) if not each.withdrawn_at), None)

    def withdrawn(self, values: Values) -> list[Assessment]:
        return [each for each in self._twins(values) if each.withdrawn_at]

    def _twins(self, values: Values) -> list[Assessment]:
        visit = self.visits.get(visit_key(values))
        if visit is None:
            return []
        operator = values.get("operator", "")
        return [each for each in self.assessments[visit.pk] if each.operator == operator]


def about_patient(values: Values) -> FlatRecord:
    """Her treatment, later operations and variables."""
    return fields.pick(values, _OF_PATIENT) | fields.variables_in(values, Variable.Level.PATIENT)


def visit_key(values: Values) -> VisitKey:
    return values["patient_id"], values.get("assessed_on"), values.get("visit", "")


def in_chunks(by_patient: Mapping[str, Rows]) -> Iterator[dict[str, Rows]]:
    """About CHUNK rows at a time, with no patient split between two chunks."""
    chunk, size = {}, 0
    for identifier, rows in by_patient.items():
        chunk[identifier] = rows
        size += len(rows)
        if size >= CHUNK:
            yield chunk
            chunk, size = {}, 0
    if chunk:
        yield chunk
