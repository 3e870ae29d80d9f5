"""Whether each patient whom a reply shows has that on her trail."""

import re

from PIL import Image

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.patients.models import FormerIdentifier, Patient
from bcct_app.photographs.models import Photograph
from bcct_app.studies.models import Reading
from tests.routes._walking import TO_PATIENT, ids_in, middle_of

_CELL = re.compile(r'(r|ref|sqref)="[A-Z]+\d+[^"]*"')  # In a workbook, "P1" is a cell.


class Witness:
    """It knows the stored patients by their identifiers, their rows' ids and their pictures."""

    def __init__(self):
        self.last_event = Event.objects.latest("pk").pk
        self.patients = Patient.objects.in_bulk()
        self.names = {each.identifier: key for key, each in self.patients.items()}
        self.names |= dict(FormerIdentifier.objects.values_list("identifier", "patient"))
        self.name = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, self.names))})(?![\w-])")
        self.owners = {}
        for model, to in TO_PATIENT.items():
            # A reading's id hides her from its observer, whose sight of the picture is recorded.
            if hasattr(model, "public_id") and model is not Reading:
                rows = model.objects.values_list("public_id", f"{to}pk")
                self.owners |= {public_id.hex: key for public_id, key in rows}
        self.pictured = {}
        for each in Photograph.objects.select_related("visit"):
            with Image.open(each.file.path) as image:
                self.pictured.setdefault(middle_of(image), set()).add(each.visit.patient_id)

    def unrecorded(self, reply, request):
        """Ask before the request is rolled back. What the request itself said is no news."""
        if reply.status in (301, 302):
            return set()
        shown = {self.names[name] for name in self._names_in(reply.text) - self._names_in(request)}
        shown |= {self.owners.get(each) for each in ids_in(reply.text) - ids_in(request)} - {None}
        missed = {self.patients[key].identifier for key in shown if not self._is_recorded(key)}
        for colour, owners in self.pictured.items():
            if reply.shows_picture(colour) and not any(map(self._is_recorded, owners)):
                missed.add("a picture")
        return missed

    def _names_in(self, text):
        return set(self.name.findall(_CELL.sub("", text)))

    def _is_recorded(self, key):
        return trail.about([self.patients[key].public_id]).filter(pk__gt=self.last_event).exists()
