from tests.routes import ANYONE, CLINICIANS, KEY, SIGNED_IN

TABLE = {
    "/": SIGNED_IN,
    "/health/": ANYONE,
    "/jobs/{job}/": CLINICIANS,
    "/jobs/{job}/progress/": CLINICIANS,
    "/jobs/{job}/cancel/": CLINICIANS,
    "/api/v1/score/": KEY,
}
