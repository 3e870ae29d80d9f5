from tests.routes import ADMINISTRATORS

TABLE = {
    "/patients/{patient}/everything/": ADMINISTRATORS,
    "/patients/{patient}/keep/": ADMINISTRATORS,
    "/admin/retention/": ADMINISTRATORS,
}
