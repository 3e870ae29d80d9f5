from tests.routes import CLINICIANS

TABLE = {
    "/patients/{patient}/side-by-side/": CLINICIANS,
    "/patients/{patient}/side-by-side.pdf": CLINICIANS,
}
