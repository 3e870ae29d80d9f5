from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models

from bcct_app.core.models import Public, one_of
from bcct_app.grading.rule import Rule

FORMAT = 1
KINDS_WITH_A_RULE = ("osvm", "csvme", "fixed-margin", "herbrich")
KINDS = (*KINDS_WITH_A_RULE, "multiclass", "pairwise")


class Origin(models.TextChoices):
    PUBLISHED = "published", "Published"
    BUILT_IN = "built_in", "Built in"
    TRAINED = "trained", "Trained here"
    IMPORTED = "imported", "Imported"


class ModelVersion(Public):
    """A model as JSON, with no patient data. The database refuses to change or delete one."""

    name = models.SlugField(max_length=80, unique=True)  # What files and the API call it.
    title = models.CharField(max_length=200)
    origin = models.CharField(max_length=10, choices=Origin.choices)
    definition = models.JSONField()
    created_by = models.CharField(max_length=200, blank=True)

    class Meta:
        verbose_name = "model"
        constraints = [one_of("origin", Origin.values, name="model_origin")]

    def __str__(self) -> str:
        return self.title

    @property
    def features(self) -> list[str]:
        return [feature["name"] for feature in self.definition["features"]]

    @property
    def summary(self) -> dict[str, Any]:
        """Figures about its training cohort. The published rule has none."""
        return self.definition["summary"]

    @property
    def is_synthetic(self) -> bool:
        return self.summary.get("synthetic", False)

    @property
    def adapted_from(self) -> str:
        """The name of the model whose weights it kept, in the installation that adapted it."""
        return self.definition["parameters"].get("adapted_from", "")

    @cached_property
    def base(self) -> "ModelVersion | None":
        """The model that it was adapted from, if that was done here."""
        if self.origin != Origin.TRAINED or not self.adapted_from:
            return None
        return ModelVersion.objects.get(name=self.adapted_from)

    @property
    def has_rule(self) -> bool:
        return self.definition["rule"] is not None

    @property
    def caveat(self) -> str:
        """What every result from this model has to say about it."""
        if self.is_synthetic:
            return "Trained on synthetic data"
        if self.origin == Origin.TRAINED:
            return ""
        doubt = "Coding assumed" if self.origin == Origin.PUBLISHED else "Fitted elsewhere"
        return f"{doubt}, {self.record_here or 'not validated here'}"

    @property
    def record_here(self) -> "LocalRecord | None":
        return getattr(self, "local_record", None)

    @property
    def cannot_grade_because(self) -> str:
        """Empty for a model that may be activated."""
        if not self.flaw and self.is_synthetic and not settings.DEMO:
            return "It was trained on synthetic data, so it may grade only in the demonstration."
        return self.flaw

    @property
    def flaw(self) -> str:
        """Why its numbers could grade no one, in any installation."""
        if self.definition["kind"] not in KINDS_WITH_A_RULE:
            return "It has no single linear rule, so it serves only for comparison."
        if not self.has_rule:
            return "Its measures gave no rule: every patient would get the same grade."
        if not self.rule.is_ordered:
            return "Its thresholds cross, so some scores would have no one grade."
        if len(self.rule.possible_grades) == 1:
            return "It would give every patient the same grade, whatever her measures."
        return ""

    @cached_property
    def rule(self) -> Rule:
        return Rule.from_definition(self.definition)


class ActiveModel(models.Model):
    """A place in the ordered list of the models that grade patients."""

    version = models.OneToOneField(ModelVersion, models.PROTECT, related_name="activation")
    position = models.PositiveSmallIntegerField(unique=True)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"{self.position}. {self.version}"


class LocalRecord(models.Model):
    """The best evidence on how a model agrees with this unit's reference grades."""

    class Basis(models.TextChoices):
        """From the weakest to the strongest."""

        FLATTERED = "flattered", "Tested here with its own training patients"
        COMPARED = "compared", "Compared here with another model"
        EVALUATED = "evaluated", "Evaluated here"

    version = models.OneToOneField(ModelVersion, models.CASCADE, related_name="local_record")
    basis = models.CharField(max_length=10, choices=Basis.choices)
    patients = models.PositiveIntegerField()
    accuracy = models.FloatField()
    is_synthetic = models.BooleanField()
    measured_at = models.DateTimeField()

    def __str__(self) -> str:
        if self.is_synthetic:
            return "tested here only on synthetic patients"
        if self.basis == self.Basis.FLATTERED:
            return "tested here only on its own training patients"
        noun = "patient" if self.patients == 1 else "patients"
        return f"right for {self.accuracy:.0%} of {self.patients:,} {noun} here"

    @property
    def is_evidence(self) -> bool:
        return not self.is_synthetic and self.basis != self.Basis.FLATTERED
