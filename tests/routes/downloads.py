from bcct_app.accounts.models import User
from bcct_app.downloads import sending
from bcct_app.jobs import queue
from bcct_app.outcomes.downloads import Figures
from tests.routes import CLINICIANS

# Any other clinician is told that it is not available.
TABLE = {
    "/downloads/{download}/": CLINICIANS,
    "/downloads/{download}/file/": CLINICIANS,
}


def objects(world):
    owner = User.objects.filter(groups__name="administrator").first()
    download = sending.ask_for(Figures(owner, "outcomes", "", "", "csv"))
    queue.work_on(download.job.pk)
    return {"download": download.job}
