from bcct_app.audit import trail
from bcct_app.audit.models import Event
from tests.factories import ACTOR
from tests.routes import ADMINISTRATORS, DATA_MANAGERS

TABLE = {
    "/admin/": DATA_MANAGERS,
    "/admin/accounts/apikey/": ADMINISTRATORS,
    "/admin/accounts/invitation/": ADMINISTRATORS,
    "/admin/accounts/user/": ADMINISTRATORS,
    "/admin/jobs/job/": DATA_MANAGERS,
    "/admin/patients/term/": DATA_MANAGERS,
    "/admin/patients/term/new-centre/": DATA_MANAGERS,
    "/admin/patients/term/{term}/merge/": DATA_MANAGERS,
    "/admin/patients/variable/": DATA_MANAGERS,
    "/admin/patients/variable/new/": DATA_MANAGERS,
    "/admin/patients/variable/{variable}/edit/": DATA_MANAGERS,
    "/admin/patients/variable/{variable}/delete/": DATA_MANAGERS,
    "/admin/trail/": ADMINISTRATORS,
    "/admin/trail/{search}/": ADMINISTRATORS,
    "/patients/{patient}/trail/": ADMINISTRATORS,
}


def objects(world):
    trail.record_read(actor=ACTOR, action="patients.searched", read=[world["patient"].public_id])
    return {"search": Event.objects.latest("pk").pk}
