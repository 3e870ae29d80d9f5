import secrets

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse
from django.utils.crypto import salted_hmac

from bcct_app.core.models import Public, one_of
from bcct_app.exchange.shapes import ReviewSummary
from bcct_app.jobs.models import Job
from bcct_app.jobs.models import State as JobState
from bcct_app.patients.models import Assessment, Patient
from bcct_app.patients.visibility import OfAssessmentQuerySet, OfPatientQuerySet


class State(models.TextChoices):
    PENDING = "pending", "Not imported yet"
    STORED = "stored", "Imported"
    UNDONE = "undone", "Undone"


class Import(Public):
    """That a file was imported. Only the file's name could identify a patient: see `erasure`."""

    created_by = models.CharField(max_length=200)
    file_name = models.CharField(max_length=255, blank=True)
    state = models.CharField(max_length=10, choices=State.choices, default=State.PENDING)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    new = models.PositiveIntegerField(default=0)
    unchanged = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    left_out = models.PositiveIntegerField(default=0)
    added_terms = models.JSONField(default=list)  # Their primary keys.
    mapping = models.ForeignKey(
        "SavedMapping",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        db_column="habit_id",
    )

    class Meta:
        constraints = [one_of("state", State.values, name="import_state")]

    def __str__(self) -> str:
        return f"Import {self.public_id}"

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.public_id])

    @property
    def is_busy(self) -> bool:
        return bool(self.job and not self.job.is_finished)

    @property
    def failure(self) -> str:
        """Why the last job on it failed, if it did."""
        return self.job.message if self.job and self.job.state == JobState.FAILED else ""


class Upload(models.Model):
    """Everything about an import that could identify someone. It is kept for a day at most."""

    run = models.OneToOneField(Import, models.CASCADE, primary_key=True, related_name="+")
    name = models.CharField(max_length=255)
    content = models.BinaryField()  # Emptied once it has been imported.
    is_large = models.BooleanField()
    options = models.JSONField(default=dict)
    review: "models.JSONField[ReviewSummary | None, ReviewSummary | None]" = models.JSONField(
        null=True
    )
    rows_to_correct = models.BinaryField(default=b"")  # A workbook.
    patients_to_correct = models.JSONField(default=list)  # The identifiers in it.
    # Of whoever checked it, since those two quote stored values: see `sync.reach_of`.
    reach = models.CharField(max_length=64, blank=True, default="")

    def __str__(self) -> str:
        return f"Upload {self.pk}"


class Made(models.IntegerChoices):
    """The largest record that an imported row created. It created the smaller ones too."""

    NOTHING = 0
    ASSESSMENT = 1
    VISIT = 2
    PATIENT = 3


class ImportedRow(models.Model):
    """What is needed to undo one row. It goes with its assessment when she is erased."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="+")
    made = models.PositiveSmallIntegerField(choices=Made.choices)
    before = models.JSONField(encoder=DjangoJSONEncoder)
    # As the import left them: a digest of the values, and how many other rows rested on them.
    fingerprint = models.CharField(max_length=32)
    uses = models.PositiveIntegerField()
    her_visits = models.JSONField()  # Their primary keys, on the first of her rows only.

    objects = OfAssessmentQuerySet["ImportedRow"].as_manager()

    def __str__(self) -> str:
        return f"Imported row {self.pk}"


class ImportedPatient(models.Model):
    """As an `ImportedRow`, for a patient of whom the file had no assessment."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="patients")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    is_new = models.BooleanField()
    before = models.JSONField(encoder=DjangoJSONEncoder)
    fingerprint = models.CharField(max_length=32)
    uses = models.PositiveIntegerField()
    her_visits = models.JSONField()

    objects = OfPatientQuerySet["ImportedPatient"].as_manager()

    def __str__(self) -> str:
        return f"Imported patient {self.pk}"


class SavedMapping(models.Model):
    """How an import read its file. Its headers and its own values are kept only as digests."""

    headers_digest = models.CharField(max_length=64, db_index=True)
    # These are as in `spreadsheets.Options`.
    columns = models.JSONField()
    answers = models.JSONField()
    overruled = models.JSONField(default=dict)
    values = models.JSONField(default=list)
    encoding = models.CharField(max_length=40, blank=True)

    class Meta:
        db_table = "exchange_habit"  # As release 1.0.0 named it.

    def __str__(self) -> str:
        return f"Saved mapping {self.pk}"


class CodeKey(models.Model):
    """The one secret behind a coded export. It is a row so that a backup keeps the codes."""

    secret = models.CharField(max_length=64, default=secrets.token_hex)

    def __str__(self) -> str:
        return "Key for coded exports"

    def code(self, prefix: str, value: object) -> str:
        """The same in every export from this installation, and meaningless outside it."""
        digest = salted_hmac(prefix, str(value), self.secret, algorithm="sha256").hexdigest()
        return f"{prefix}-{digest[:12].upper()}" if value else ""
