from django.db import models
from django.utils import timezone

from bcct_app.accounts.names import NamedManager, UniquelyNamed
from bcct_app.core.models import one_of

ACTOR_PREFIX = "key:"


class Scope(models.TextChoices):
    READ = "read", "Read"
    WRITE = "write", "Read and write"
    TRAIN = "train", "Read and train"
    PHOTOGRAPHS = "photographs", "Read, and add, see and mark photographs"


class ApiKey(UniquelyNamed):
    name = models.CharField(
        max_length=100,
        unique=True,
        error_messages={"unique": "A key of that name exists. Choose another name."},
    )
    token_hash = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=20, choices=Scope.choices)
    centres = models.JSONField(default=list, blank=True)  # By name, as an account's are.
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = NamedManager["ApiKey"]()

    class Meta:
        verbose_name = "API key"
        constraints = [
            *UniquelyNamed.Meta.constraints,
            one_of("scope", Scope.values, name="api_key_scope"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def actor_name(self) -> str:
        return f"{ACTOR_PREFIX}{self.name}"

    @property
    def limited_to(self) -> list[str]:
        return self.centres

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    def allows(self, scope: str) -> bool:
        return scope in (Scope.READ, self.scope)
