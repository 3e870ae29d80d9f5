"""What release 1.0.0 kept only in the audit trail, or on a panel's case, is recovered from there.

That release wrote `mistakes_in_1.0.0.sql`. Its patients are synthetic:

- SÃO100 has absorbed H-100, who had been entered as TYPO-1.
- WITHDRAWN had one assessment, with a clinician's Poor and her own Fair, which was withdrawn.
- TWO-OPERATORS was given the same by the operator "giver", and neither by "other".
- OVERRULED was given the same, and then Good by a panel.
- IMPORTED-OVER was given the same, which an import's assessment then replaced with Good and Good.
- RATED was given only the panel's Good.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.fixtures.processes import ROOT

CARRY_ON = """
import json
from bcct_app.exchange.undoing import undo_import
from bcct_app.panels.finishing import withdraw_case
from bcct_app.patients import lookalikes
from tests.factories import ACTOR, reinstate, withdraw

def held():
    visits = Visit.objects.exclude(patient__identifier="SÃO100")
    columns = ("patient__identifier", "grade", "grade_source", "patient_opinion")
    return {name: " ".join(filter(None, values)) for name, *values in visits.values_list(*columns)}

def found(text):
    return [each.identifier for each in Patient.objects.filter(lookalikes.search(ACTOR, text))]

facts = {"found": [found(text) for text in ("typo1", "H-100", "são")], "upgraded": held()}
reinstate(Assessment.objects.get(visit__patient__identifier="WITHDRAWN"))
withdraw(Assessment.objects.get(operator="giver"))
undo_import(actor=ACTOR, run=Import.objects.get())
for panel in Panel.objects.all():
    withdraw_case(actor=ACTOR, case=panel.cases.get(), reason="Wrong woman")
print(json.dumps(facts | {"later": held()}))
"""


def test_former_identifiers_and_who_gave_each_grade_are_known_after_the_upgrade(installation):
    (file := installation.data_dir / "bcct.sqlite3").unlink()
    with closing(sqlite3.connect(file)) as database:
        database.executescript(Path(__file__).with_name("mistakes_in_1.0.0.sql").read_text())
    installation.run("migrate", "--skip-checks")
    installation.environment["PYTHONPATH"] = str(ROOT)
    facts = json.loads(installation.python(CARRY_ON))

    assert facts["found"] == [["SÃO100"]] * 3
    assert facts["upgraded"] == {
        "WITHDRAWN": "",
        "TWO-OPERATORS": "poor clinician fair",
        "OVERRULED": "good panel fair",
        "IMPORTED-OVER": "good import good",
        "RATED": "good panel",
    }
    assert facts["later"] == {
        "WITHDRAWN": "poor clinician fair",
        "TWO-OPERATORS": "",
        "OVERRULED": "poor clinician fair",
        "IMPORTED-OVER": "poor clinician fair",
        "RATED": "",
    }
