"""The world of `_world.py` as another centre's, marked in every field, beside a centre of ours."""

import re
from dataclasses import dataclass, replace

from django.db.models import CharField, F, Value
from django.db.models.functions import Cast, Concat
from PIL import ImageColor

from bcct_app.accounts.keys import create_key
from bcct_app.cohorts.selection import Selection
from bcct_app.exchange.models import Import
from bcct_app.jobs.models import Job
from bcct_app.panels.models import Panel
from bcct_app.patients import fields, identifiers
from bcct_app.patients.actions import later_operations, merging
from bcct_app.patients.models import Assessment, Patient, Removal, Term, Visit
from bcct_app.photographs.models import Purpose
from bcct_app.training.models import Case, Exclusion, Run
from tests.accounts.people import person
from tests.factories import ACTOR, DAY, assess, correct, correct_her, register, term
from tests.panels import factories as panels
from tests.photographs.factories import photograph
from tests.routes import SIGNED_IN, _world
from tests.routes._walking import TO_PATIENT, UUID, ids_in, rows_of

THEIRS, OURS = "SECRET", "OURS"  # Each is in every text of its centre's patients.
THEIR_PICTURE, OUR_PICTURE = ImageColor.getrgb("tan"), ImageColor.getrgb("teal")
OUR_CENTRE = f"{OURS} centre"
TYPED = "THEIRS-1"  # The identifier of one more of theirs, for requests that name her.


@dataclass
class TwoCentres:
    table: dict  # Each address, leading to their rows and then to ours, with who may open it.
    theirs: list  # The keys of their patients.
    their_ids: set
    ours: Patient

    def secrets_in(self, reply, address):
        """An id that was in the address is no news."""
        found = set(re.findall(rf"(?i){THEIRS}[ -]\w+", reply.text))
        found |= ids_in(reply.text) & self.their_ids - ids_in(address)
        if reply.shows_picture(THEIR_PICTURE):
            found.add("her picture")
        return found

    def remove_theirs(self):
        Patient.objects.filter(pk__in=self.theirs).delete()
        Removal.objects.exclude(centre_key=Term.key_for(OUR_CENTRE)).delete()
        Term.objects.filter(name__startswith=THEIRS).delete()


def build():
    create_key(actor=ACTOR, name="theirs", scope="write")
    table = _world.addresses([person(role, role) for role in sorted(SIGNED_IN)])
    trained_on = Patient.objects.filter(identifier__in=["S000", "S015"])
    trained_on.update(centre=term("centre", OUR_CENTRE), arm=term("arm", f"{OURS} second arm"))
    their_visit = _mark_as_theirs(Patient.objects.exclude(pk__in=trained_on))
    our_rows, shared_panel = _add_ours(their_visit)
    _name_everyone_in_runs()

    theirs = list(Patient.objects.exclude(centre__name=OUR_CENTRE).values_list("pk", flat=True))
    models = {}
    for model, rows in rows_of(theirs).items():
        models |= {row["public_id"].hex: model for row in rows if "public_id" in row}
    for removal in Removal.objects.exclude(centre_key=Term.key_for(OUR_CENTRE)):
        models[removal.public_id.hex] = Removal
        table[f"/api/v1/patients/{removal.public_id}/"] = table["/api/v1/patients/"]
        table[f"/fhir/Patient/{removal.public_id}"] = table["/fhir/Patient"]
    for each in (
        *Term.objects.filter(name__startswith=THEIRS),
        *Panel.objects.exclude(pk=shared_panel.pk),
        *Import.objects.all(),
    ):
        models[each.public_id.hex] = type(each)

    def as_ours(found):
        row = our_rows.get(models.get(found[0].replace("-", "")))
        return str(row.public_id) if row else found[0]

    table |= {UUID.sub(as_ours, address): who for address, who in table.items()}
    return TwoCentres(table, theirs, set(models), our_rows[Patient])


def _mark_as_theirs(patients):
    keys = list(patients.values_list("pk", flat=True))
    listed = {kind: term(kind, f"{THEIRS} {kind}") for kind in fields.LISTED}
    for patient in Patient.objects.filter(pk__in=keys):
        columns = identifiers.columns(f"{THEIRS}-{patient.pk}")
        Patient.objects.filter(pk=patient.pk).update(**columns, **listed)
    visits = Visit.objects.filter(patient__in=keys)
    visits.update(label=Concat(Value(f"{THEIRS} label"), F("label")))
    for label in set(visits.values_list("label", flat=True)):
        term("visit", label)
    Assessment.objects.filter(visit__in=visits).update(
        operator=Concat(Value(f"{THEIRS} operator"), Cast("pk", CharField())),
        notes=f"{THEIRS} notes",
    )
    Import.objects.update(file_name=f"{THEIRS} file")
    Job.objects.filter(requested_by__startswith="key:").update(title=f"{THEIRS} job")

    names = {kind: each.name for kind, each in listed.items()}
    visit = panels.visit(TYPED, visit=f"{THEIRS} label", **names)
    # Her former identifier looks like one of ours, and a patient with no centre is not ours either.
    duplicate = register("ours 1", centre=names["centre"])
    merging.merge_patients(actor=ACTOR, duplicate=duplicate, into=visit.patient, reason="One")
    assess(f"{THEIRS}-nowhere", grade="poor")
    return visit


def _add_ours(their_visit):
    """One row of each kind. An assessment has moved to her from theirs, and one from her."""
    names = {kind: f"{OURS} {kind}" for kind in fields.LISTED}
    occasion = {"patient_id": f"{OURS}-1", "visit": f"{OURS} label"}
    assessment = assess(**occasion, **names, treated_side="left", notes=f"{OURS} notes")
    visit, patient = assessment.visit, assessment.visit.patient
    picture = photograph(**occasion, colour="teal", consents=list(Purpose))
    correct_her(patient, surgery_date=DAY.replace(year=2020))

    other = f"{THEIRS}-moved"
    arriving = assess(other, visit=f"{THEIRS} label", centre=f"{THEIRS} centre", operator="Bea")
    correct(arriving, **occasion)
    leaving = assess(**occasion, operator="Cleo")
    correct(leaving, patient_id=other, visit=f"{THEIRS} label")
    Removal.objects.filter(public_id__in=[arriving.public_id, leaving.public_id]).delete()

    shared = panels.panel(visit, their_visit)
    panels.rate(shared, visit, "GGGG")
    panels.rate(shared, their_visit, "FFFP")
    panels.finish(shared)
    operation = later_operations.add_operation(
        actor=ACTOR, patient=patient, procedure="revision", date=DAY.replace(year=2021)
    )
    rows = [patient, visit, assessment, picture, operation, shared, shared.cases.get(visit=visit)]
    assert {type(row) for row in rows} - TO_PATIENT.keys() == {Panel}
    return {type(row): row for row in rows}, shared


def _name_everyone_in_runs():
    """A report names those who were misgraded or excluded, and the surgeon who was chosen."""
    Case.objects.update(grades_off=2, contradicts=True)
    chosen = Selection(surgeon=f"{THEIRS} surgeon", centre=f"{THEIRS} centre")
    for run in Run.objects.all():
        run.stored_plan = replace(run.plan, selection=chosen).as_json()
        run.save()
        Exclusion.objects.bulk_create(
            Exclusion(run=run, patient=patient) for patient in Patient.objects.all()
        )
