from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/outcomes/": CLINICIANS,
    "/outcomes/report.pdf": CLINICIANS,
    "/outcomes/tables.csv": CLINICIANS,
    "/outcomes/patients/": CLINICIANS,
    "/outcomes/patients.csv": DATA_MANAGERS,
    "/outcomes/compare/": CLINICIANS,
    "/outcomes/compare/report.pdf": CLINICIANS,
    "/outcomes/compare/tables.csv": CLINICIANS,
    "/outcomes/compare/patients/": CLINICIANS,
    "/outcomes/compare/patients.csv": DATA_MANAGERS,
    "/outcomes/compare/report.zip": DATA_MANAGERS,
    "/assessments/{assessment}/report.pdf": CLINICIANS,
}
