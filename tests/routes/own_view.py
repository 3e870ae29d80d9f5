from tests.routes import CLINICIANS, DATA_MANAGERS

TABLE = {
    "/outcomes/own-view/": CLINICIANS,
    "/outcomes/own-view/report.pdf": CLINICIANS,
    "/outcomes/own-view/tables.csv": CLINICIANS,
    "/outcomes/own-view/patients/": CLINICIANS,
    "/outcomes/own-view/patients.csv": DATA_MANAGERS,
    "/outcomes/own-view/unhappy/": CLINICIANS,
    "/outcomes/sheet/": CLINICIANS,
    "/outcomes/sheet/sheet.pdf": CLINICIANS,
}
