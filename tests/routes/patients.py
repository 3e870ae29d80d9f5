from tests.routes import ADMINISTRATORS, CLINICIANS

TABLE = {
    "/patients/": CLINICIANS,
    "/patients/new/": CLINICIANS,
    "/patients/{patient}/": CLINICIANS,
    "/patients/{patient}/assess/": CLINICIANS,
    "/patients/{patient}/assess/{visit}/": CLINICIANS,
    "/patients/{patient}/edit/": CLINICIANS,
    "/patients/{patient}/operation/": CLINICIANS,
    "/patients/{patient}/history/": CLINICIANS,
    "/patients/{patient}/merge/": CLINICIANS,
    "/patients/{patient}/erase/": ADMINISTRATORS,
    "/operations/{operation}/remove/": CLINICIANS,
    "/assessments/new/": CLINICIANS,
    "/assessments/new/preview/": CLINICIANS,
    "/assessments/{assessment}/": CLINICIANS,
    "/assessments/{assessment}/correct/": CLINICIANS,
    "/assessments/{assessment}/preview/": CLINICIANS,
    "/assessments/{assessment}/move/": CLINICIANS,
    "/assessments/{assessment}/withdraw/": CLINICIANS,
    "/assessments/{assessment}/reinstate/": CLINICIANS,
}
