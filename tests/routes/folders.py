from bcct_app.folders import batches
from tests.factories import ACTOR
from tests.routes import CLINICIANS

TABLE = {
    "/imports/folder/": CLINICIANS,
    "/imports/folder/names/": CLINICIANS,
    "/imports/folder/thumbnail/": CLINICIANS,
    "/imports/folder/file/": CLINICIANS,
    "/imports/folder/{batch}/forget/": CLINICIANS,
}


def objects(world):
    return {"batch": batches.start(ACTOR)}
