from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/imports/": CLINICIANS,
    "/imports/template/": CLINICIANS,
    "/imports/{import}/": CLINICIANS,
    "/imports/{import}/progress/": CLINICIANS,
    "/imports/{import}/rows-to-correct/": CLINICIANS,
    "/imports/{import}/columns/3/keep/": DATA_MANAGERS,
    "/imports/{import}/discard/": CLINICIANS,
    "/imports/{import}/undo/": CLINICIANS,
    "/export/": DATA_MANAGERS,
    "/patients/{patient}/export/": DATA_MANAGERS,
}
