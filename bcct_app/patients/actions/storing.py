"""Storing, grading and auditing entries. One assessment and a whole file both come this way."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.db.models import F, Q

from bcct_app.audit import trail
from bcct_app.core.bulk import insert_all, unsaved
from bcct_app.core.models import Record
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields
from bcct_app.patients.actions import later_operations, records, visits
from bcct_app.patients.entries import Entry, VisitKey
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.predictions import point_to, records_changed, result_for
from bcct_app.patients.sync import stamp
from bcct_app.patients.terms import Lists

Row = TypeVar("Row", bound=Record)


def store(
    *, actor: trail.Actor, entries: Sequence[Entry], lists: Lists, reason: str = ""
) -> list[Assessment]:
    """Do what the entries say, in a fixed number of queries, and return each one's assessment.

    Call it in the transaction that compared them under lock. They must not contradict each other.
    """
    write = _Write(actor, lists, reason)
    patients = write.patients(entries)
    their_visits = write.visits(entries, patients)
    assessments = [write.assessment(entry, their_visits[entry.visit_key]) for entry in entries]
    write.save(list(patients.values()))
    return assessments


class _Write:
    """Makes every change in memory first: a row's grade depends on her other rows."""

    def __init__(self, actor: trail.Actor, lists: Lists, reason: str) -> None:
        self.actor, self.lists, self.reason = actor, lists, reason
        self.grader = Grader.active()
        self.events = trail.Batch(at=stamp())
        self.times = dict.fromkeys(("created_at", "updated_at"), self.events.at)
        self.new: dict[type[Record], list[Any]] = {Patient: [], Visit: [], Assessment: []}
        self.changed: dict[type[Record], set[Any]] = {model: set() for model in self.new}

    def patients(self, entries: Sequence[Entry]) -> dict[str, Patient]:
        found: dict[str, Patient] = {}
        treatments: dict[str, dict[str, Any]] = {}
        operations: dict[str, dict[str, Any]] = {}
        for entry in entries:
            identifier = entry.values["patient_id"]
            if identifier not in found:
                found[identifier] = entry.patient or unsaved(
                    Patient, identifier=identifier, **self.times
                )
            news = _among(fields.TREATMENT, entry.news_of_patient)
            treatments.setdefault(identifier, {}).update(news)
            if dates := _among(fields.OPERATIONS, entry.news_of_patient):
                operations.setdefault(identifier, {}).update(dates)
        for identifier, patient in found.items():
            self._treat(patient, treatments[identifier])
        if operations:
            self._operate([(found[identifier], dates) for identifier, dates in operations.items()])
        return found

    def visits(
        self, entries: Sequence[Entry], patients: Mapping[str, Patient]
    ) -> dict[VisitKey, Visit]:
        found: dict[VisitKey, Visit] = {}
        for entry in entries:
            identifier, day, label = key = entry.visit_key
            if key not in found:
                found[key] = entry.visit or unsaved(
                    Visit, patient=patients[identifier], date=day, label=label, **self.times
                )
                if not entry.visit:
                    self.new[Visit].append(found[key])
            news = _among(fields.OF_VISIT, entry.changes if entry.visit else entry.values)
            visits.set_judgements(found[key], news, source=entry.source)
            if entry.visit and news:
                self.changed[Visit].add(entry.visit)
        return found

    def assessment(self, entry: Entry, visit: Visit) -> Assessment:
        if assessment := entry.assessment:
            for name, value in fields.pick(entry.changes, fields.FINDINGS).items():
                setattr(assessment, name, value)
                self.changed[Assessment].add(assessment)
            action, after = "assessment.corrected", _without_patient(entry.changes)
            before = fields.pick(entry.before, after)
        else:
            findings = fields.pick(entry.values, _FINDINGS)
            operator = entry.values.get("operator", "")
            assessment = unsaved(
                Assessment, visit=visit, operator=operator, **findings, **self.times
            )
            point_to(assessment, result_for(assessment, self.grader))
            self.new[Assessment].append(assessment)
            action, after = "assessment.recorded", _without_patient(entry.values)
            before = _among(fields.OF_VISIT, fields.filled(entry.before))
        if after or not entry.assessment:
            trail.record(
                actor=self.actor,
                action=action,
                subject=assessment,
                patient=visit.patient,
                before=before,
                after=after,
                reason=self.reason,
                batch=self.events,
            )
        return assessment

    def save(self, patients: list[Patient]) -> None:
        known = [patient for patient in patients if patient.pk]
        for model, rows in self.changed.items():
            _update_all(model, list(rows))
        for model in (Patient, Visit):
            changed = model.objects.filter(pk__in=[row.pk for row in self.changed[model]])
            changed.update(revision=F("revision") + 1, updated_at=self.events.at)
        if known:
            # Before the new assessments are there, which are graded already and start at one.
            touched = (
                Q(visit__in=Visit.objects.filter(patient__in=self.changed[Patient]))
                | Q(visit__in=self.changed[Visit])
                | Q(pk__in=[row.pk for row in self.changed[Assessment]])
            )
            records_changed(known, Assessment.objects.filter(touched))
        for new in self.new.values():
            insert_all(new)
        insert_all([each.prediction for each in self.new[Assessment] if each.prediction])
        self.events.save()

    def _treat(self, patient: Patient, treatment: dict[str, Any]) -> None:
        before = fields.pick(fields.patient_values(patient), treatment) if patient.pk else {}
        for name, value in treatment.items():
            setattr(patient, name, self.lists.term(name, value) if name in fields.LISTED else value)
        fields.check_treatment(patient)
        if not patient.pk:
            self.new[Patient].append(patient)
            values = {"patient_id": patient.identifier, **treatment}
            records.audit_creation(self.actor, patient, values, batch=self.events)
        elif treatment:
            self.changed[Patient].add(patient)
            detail: dict[str, Any] = {"before": before, "after": treatment, "reason": self.reason}
            records.audit_change(self.actor, patient, batch=self.events, **detail)

    def _operate(self, changes: list[tuple[Patient, dict[str, Any]]]) -> None:
        """These are saved at once, with their patients, for her new visits to be graded by them."""
        self.changed[Patient].update(patient for patient, _ in changes if patient.pk)
        insert_all([patient for patient, _ in changes if not patient.pk])
        self.new[Patient] = [patient for patient in self.new[Patient] if not patient.pk]
        later_operations.set_dates(changes, actor=self.actor, reason=self.reason, batch=self.events)


_FINDINGS = frozenset(fields.FINDINGS)
_OF_PATIENT = frozenset((*fields.OF_PATIENT, *fields.OPERATIONS))
_EDITABLE: dict[type[Record], Sequence[str]] = {
    Patient: fields.TREATMENT,
    Visit: fields.OF_VISIT,
    Assessment: fields.FINDINGS,
}


def _among(names: Iterable[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _without_patient(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in _OF_PATIENT}


def _update_all(model: type[Row], rows: list[Row]) -> None:
    # An upsert: bulk_update builds a CASE for each value, which is many times slower.
    model._base_manager.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=_EDITABLE[model]
    )
