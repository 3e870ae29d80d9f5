from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone


class Event(models.Model):
    """That something happened. It holds only opaque ids, so it can outlive an erased patient."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=60)
    subject = models.UUIDField(null=True, db_index=True)
    patient = models.UUIDField(null=True, db_index=True)
    # A merge or a move concerns two patients, and erasing either has to reach its detail.
    other_patient = models.UUIDField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["other_patient"],
                condition=models.Q(other_patient__isnull=False),
                name="event_other_patient",
            ),
            # The trail is read newest first: whole, by actor, by action or by both.
            models.Index(fields=["at", "id"], name="event_at"),
            models.Index(fields=["actor", "at", "id"], name="event_actor"),
            models.Index(fields=["action", "at", "id"], name="event_action"),
            models.Index(fields=["actor", "action", "at", "id"], name="event_actor_action"),
        ]

    def __str__(self) -> str:
        return f"{self.action} by {self.actor}"


class Detail(models.Model):
    """An event's old and new values and its reason. Erasing a patient deletes hers."""

    event = models.OneToOneField(Event, models.PROTECT, primary_key=True, related_name="detail")
    before = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    after = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Detail of event {self.pk}"


class Number(models.Model):
    """Gives a public id its place among the bits of `Inclusion`. No place is ever used again."""

    public_id = models.UUIDField(unique=True)

    def __str__(self) -> str:
        return f"Number {self.pk}"


class Inclusion(models.Model):
    """Which of a block of numbers a list or a file held, with a bit for each."""

    event = models.ForeignKey(Event, models.PROTECT, related_name="inclusions")
    block = models.PositiveIntegerField()
    bits = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["block", "event", "bits"], name="inclusion_block")]

    def __str__(self) -> str:
        return f"Block {self.block} of event {self.event_id}"
