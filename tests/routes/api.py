from bcct_app.exchange.models import Import
from bcct_app.jobs.models import Job
from tests.routes import ANYONE, KEY, NOWHERE

_KEYED = """
    score/ score/batch/ removals/ variables/
    assessments/ assessments/{assessment}/
    assessments/{assessment}/withdraw/ assessments/{assessment}/reinstate/
    patients/ patients/{patient}/ patients/{patient}/operations/
    photographs/ photographs/{photograph}/ photographs/{photograph}/picture/
    photographs/{photograph}/proposal/ photographs/{photograph}/marking/
    imports/ imports/{own_import}/
    imports/{own_import}/check/ imports/{own_import}/confirm/ imports/{own_import}/undo/
    models/ models/{model}/ models/{model}/reports/ jobs/ jobs/{own_job}/
    panels/ panels/{panel}/ panels/{panel}/cases/
"""
TABLE = {f"/api/v1/{route}": KEY for route in ["", *_KEYED.split()]} | {
    "/api/v1": KEY,
    "/api": NOWHERE,
    "/api/": NOWHERE,
    "/api/v2/": NOWHERE,
    "/api/v1/schema/": ANYONE,
    "/api/v1/docs/": ANYONE,
}


def objects(world):
    """Keys see only the imports and jobs that a key started."""
    name = world["key"].actor_name
    return {
        "own_import": Import.objects.create(created_by=name).public_id,
        "own_job": Job.objects.create(title="A job", requested_by=name).public_id,
    }
