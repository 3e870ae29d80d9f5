from django.db import models

from bcct_app.core.models import Public
from bcct_app.patients.models import Patient
from bcct_app.patients.visibility import OfPatientQuerySet


class Extension(Public):
    """A decision to keep her record beyond the retention period, never altered.

    The latest stands, also of two merged records: at worst she is reviewed sooner.
    """

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    until = models.DateField()
    reason = models.TextField()

    objects = OfPatientQuerySet["Extension"].as_manager()

    def __str__(self) -> str:
        return f"Extension {self.public_id}"
