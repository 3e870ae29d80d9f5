"""What a unit defines for itself: the entries of its lists, and its own variables."""

from django.db import models

from bcct_app.core.models import Public
from bcct_app.patients import identifiers

NAME_LENGTH = 100
VARIABLE_NAME_LENGTH = 28  # Stata allows 32, and a row for each patient adds the visit.
UNIT_LENGTH = 20


class Term(Public):
    """An entry in a managed list. Spellings that differ only in case or spacing are one term."""

    class Kind(models.TextChoices):
        SURGEON = "surgeon"
        TECHNIQUE = "technique"
        ARM = "arm", "Trial arm"
        STUDY = "study"
        CENTRE = "centre"
        VISIT = "visit", "Visit label"

    kind = models.CharField("list", max_length=10, choices=Kind.choices)
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(editable=False)
    # The keys of entries merged into this one, so that an old file still finds it.
    merged_keys = models.JSONField(default=list, editable=False)

    class Meta:
        verbose_name = "list entry"
        verbose_name_plural = "surgeons, studies, centres and other lists"
        ordering = ["kind", "key"]
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_spelling")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_for(name: str) -> str:
        return identifiers.term_key(name)


class Variable(Public):
    """A number or a category that the unit has chosen to record. It never affects a grade."""

    class Level(models.TextChoices):
        PATIENT = "patient"
        VISIT = "visit"

    class Better(models.TextChoices):
        HIGHER = "higher", "Higher is better"
        LOWER = "lower", "Lower is better"

    # In flat records, files and the API. It starts with its level, and never changes.
    name = models.CharField(max_length=VARIABLE_NAME_LENGTH, unique=True, editable=False)
    label = models.CharField(max_length=NAME_LENGTH)
    categories = models.JSONField(default=list, blank=True)  # A number has none.
    unit = models.CharField(max_length=UNIT_LENGTH, blank=True)
    minimum = models.FloatField(null=True, blank=True)
    maximum = models.FloatField(null=True, blank=True)
    patient_reported = models.BooleanField(default=False)
    # Questionnaires run either way. It is said beside the figures, and nothing is judged by it.
    better = models.CharField(max_length=10, blank=True, choices=Better.choices)

    class Meta:
        verbose_name = "own variable"
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label

    @property
    def level(self) -> "Variable.Level":
        return self.Level(self.name.partition("_")[0])

    def in_words(self, value: str | float) -> str:
        if isinstance(value, str):
            return value
        return f"{value:.15g} {self.unit}".strip()
