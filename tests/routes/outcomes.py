from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/outcomes/": CLINICIANS,
    "/outcomes/report.pdf": CLINICIANS,
    "/outcomes/tables.csv": CLINICIANS,
    "/outcomes/patients/": CLINICIANS,
    "/outcomes/patients.csv?figure=all": DATA_MANAGERS,
    "/outcomes/compare/": CLINICIANS,
    "/outcomes/compare/report.pdf": CLINICIANS,
    "/outcomes/compare/tables.csv": CLINICIANS,
    "/outcomes/compare/patients/": CLINICIANS,
    "/outcomes/compare/patients.csv": DATA_MANAGERS,
    "/outcomes/compare/report.zip": DATA_MANAGERS,
    "/outcomes/compare/baseline/": CLINICIANS,
    "/outcomes/compare/baseline/report.pdf": CLINICIANS,
    "/outcomes/compare/baseline/tables.csv": CLINICIANS,
    "/outcomes/compare/baseline/patients/": CLINICIANS,
    "/outcomes/compare/baseline/patients.csv": DATA_MANAGERS,
    "/outcomes/bcct-core/": CLINICIANS,
    "/outcomes/bcct-core/report.pdf": CLINICIANS,
    "/outcomes/bcct-core/tables.csv": CLINICIANS,
    "/assessments/{assessment}/report.pdf": CLINICIANS,
}
