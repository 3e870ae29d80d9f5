from bcct_app.follow_up import endings, schedules
from tests.factories import ACTOR, DAY
from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/follow-up/": CLINICIANS,
    "/follow-up/?show=left_out": CLINICIANS,
    "/follow-up/patients.csv": DATA_MANAGERS,
    "/follow-up/schedules/": DATA_MANAGERS,
    "/follow-up/schedules/new/": DATA_MANAGERS,
    "/follow-up/schedules/{schedule}/": DATA_MANAGERS,
    "/follow-up/schedules/{schedule}/remove/": DATA_MANAGERS,
    "/patients/{patient}/follow-up/end/": CLINICIANS,
    "/patients/{patient}/follow-up/resume/": CLINICIANS,
}


def objects(world):
    endings.end_follow_up(actor=ACTOR, patient=world["patient"], reason="moved_away", date=DAY)
    return {"schedule": schedules.add_schedule(actor=ACTOR)}
