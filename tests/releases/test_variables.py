"""A unit that upgrades can define variables, and a backup keeps them."""

import json

from tests.releases.freeze import RELEASES, thaw

RECORD = """
from tests.factories import correct, correct_her, variable

variable("Age", unit="years")
variable("Fibrosis", "visit", categories=["Légère", "Marquée"])
assessment = Assessment.objects.live().earliest("pk")
correct(assessment, visit_fibrosis="Légère", bcct_core_grade="poor")
correct_her(assessment.visit.patient, patient_age=61.5)
"""
READ = """
import json

definitions = list(Variable.objects.values_list("name", "categories"))
graded = Assessment.objects.exclude(bcct_core_grade="").values_list("bcct_core_grade")
held = [list(model.objects.filter(variables__isnull=False).values_list("variables", flat=True))
        for model in (Patient, Visit)]
print(json.dumps([definitions, list(graded), held]))
"""


def test_variables_recorded_after_an_upgrade_come_back_from_a_backup(installation):
    thaw(RELEASES[0], installation)
    installation.run("migrate", "--skip-checks")
    installation.python(RECORD)
    backup = installation.folder / "backup.zip"
    installation.run("backup", backup)

    installation.run("restore", RELEASES[0] / "backup.zip", "--overwrite")
    assert json.loads(installation.python(READ)) == [[], [], [[], []]]
    installation.run("restore", backup, "--overwrite")
    assert json.loads(installation.python(READ)) == [
        [["patient_age", []], ["visit_fibrosis", ["Légère", "Marquée"]]],
        [["poor"]],
        [[{"patient_age": 61.5}], [{"visit_fibrosis": "Légère"}]],
    ]
