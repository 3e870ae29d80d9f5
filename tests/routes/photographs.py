from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/photographs/new/": CLINICIANS,
    "/photographs/preview/": CLINICIANS,
    "/photographs/{photograph}/": CLINICIANS,
    "/photographs/{photograph}/delete/": CLINICIANS,
    "/photographs/{photograph}/mark/": CLINICIANS,
    "/patients/{patient}/photographs/new/": CLINICIANS,
    "/patients/{patient}/consent/": CLINICIANS,
    "/patients/{patient}/mark/": CLINICIANS,
    "/visits/{visit}/photographs/": CLINICIANS,
    "/visits/{visit}/photographs/new/": CLINICIANS,
    "/visits/{visit}/correct/": CLINICIANS,
    "/assessments/new/mark/": CLINICIANS,
    "/assessments/{assessment}/mark/": CLINICIANS,
    "/assessments/{assessment}/mark/{photograph}/": CLINICIANS,
    "/assessments/{assessment}/unmark/": CLINICIANS,
    "/photographs/{photograph}/trace/": CLINICIANS,
    "/admin/proposals/": DATA_MANAGERS,
}
