"""A row of every kind, such that each role that may open its page can do so."""

import pkgutil
from importlib import import_module

from bcct_app.accounts import users
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.audit.trail import Named
from bcct_app.cohorts.selection import Selection
from bcct_app.exchange import uploads
from bcct_app.patients.actions import later_operations
from bcct_app.patients.models import Term
from bcct_app.training import comparison
from tests import routes
from tests.accounts.people import person
from tests.factories import ACTOR, DAY, variable
from tests.panels import factories as panels
from tests.training import cohorts

CLINICIAN = Named("user:clinician")  # Who sees only their own imports and jobs.


MODULES = [
    import_module(f"tests.routes.{module.name}")
    for module in pkgutil.iter_modules(routes.__path__)
    if not module.name.startswith("_")
]


def addresses(people):
    """Every table's addresses, leading to real rows, with who may open each."""
    world = build(people)
    table = {}
    for module in MODULES:
        rows = world | (module.objects(world) if hasattr(module, "objects") else {})
        ids = {name: getattr(row, "public_id", row) for name, row in rows.items()}
        table |= {address.format(**ids): who for address, who in module.TABLE.items()}
    return table


def build(people):
    cohorts.store(cohorts.synthetic_rows((4, 4, 4, 4)))
    run = cohorts.train().run
    compared = comparison.start_comparison(actor=CLINICIAN, selection=Selection())

    visit = panels.visit("P1", surgeon="Ames")
    finished = panels.rated_and_finished(visit, "GGGG")
    sitting = panels.panel(panels.visit("P2"), opened=False)
    for each in people:
        seat = panels.raters.add_rater(actor=ACTOR, panel=sitting, name=str(each), user=each)
    panels.open_next(sitting)

    invitation, link = users.create_invitation(actor=ACTOR, role="rater")
    content = b"patient_id,lbc\nP3,1.5\nP4,none\n"
    return {
        "patient": visit.patient,
        "visit": visit,
        "assessment": visit.assessments.get(),
        "photograph": visit.photographs.get(),
        "operation": later_operations.add_operation(
            actor=ACTOR, patient=visit.patient, procedure="revision", date=DAY
        ),
        "variable": variable("Fibrosis", "visit", categories=["Mild", "Marked"]),
        "term": Term.objects.get(name="Ames"),
        "import": uploads.upload(actor=CLINICIAN, name="a.csv", content=content),
        "panel": finished,
        "case": finished.cases.get(),
        "sitting": sitting,
        "seat": seat,
        "run": run,
        "model": run.model.name,
        "comparison": compared,
        "job": compared.cells.first().job,
        "user": person("colleague"),
        "invitation": invitation,
        "token": link.split("/")[-2],
        "key": ApiKey.objects.first(),
    }
