"""A file for tests of real workers, which stays half written for as long as a test likes."""

from dataclasses import dataclass

from bcct_app.downloads.recipes import Recipe
from bcct_app.patients.models import Patient
from tests.fixtures.waiting import wait_for


@dataclass(frozen=True)
class Held(Recipe):
    title = "A held file"
    name = "held.txt"

    def is_long(self):
        return True

    def write(self, file, progress):
        for patient in Patient.objects.visible_to(self.user):
            file.write(patient.identifier.encode())
        file.flush()
        wait_for(lambda: progress(1, 2), "the job to be stopped", seconds=600)
