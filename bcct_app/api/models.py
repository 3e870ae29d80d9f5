from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from bcct_app.accounts.keys.models import ApiKey


class Reply(models.Model):
    """What a call with an Idempotency-Key was told. It commits with what the call wrote."""

    key = models.ForeignKey(ApiKey, models.CASCADE, related_name="+")
    # Digests, since a sender may well build its Idempotency-Key from a patient's identifier.
    idempotency_key = models.CharField(max_length=64)
    request = models.CharField(max_length=64, blank=True)  # Empty once erased.
    status = models.PositiveSmallIntegerField(default=0)
    headers = models.JSONField(default=dict)
    body = models.TextField(blank=True)
    patient = models.UUIDField(null=True)  # Set if it is about her alone.
    # The ids of the patients and other records in whose trails a replay belongs.
    told_of = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "idempotency_key"], name="one_reply")]

    def __str__(self) -> str:
        return f"Reply {self.pk}"
