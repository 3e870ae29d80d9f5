from functools import cached_property
from typing import Self

from allauth.mfa.models import Authenticator
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import Group
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

from bcct_app.accounts.keys.models import ApiKey  # noqa: F401 (Django finds models here.)
from bcct_app.accounts.names import NamedManager, UniquelyNamed
from bcct_app.audit.wording import actor_in_words
from bcct_app.core import hooks
from bcct_app.core.access import DATA_MANAGERS, Role
from bcct_app.core.models import Public

ACTOR_PREFIX = "user:"


class User(UniquelyNamed, AbstractBaseUser):
    """Never renamed or deleted, so that a name in the audit trail means one person for ever."""

    username = models.CharField(
        max_length=100,
        unique=True,
        validators=[UnicodeUsernameValidator()],
        error_messages={"unique": "That username is taken. Choose another."},
    )
    is_active = models.BooleanField("active", default=True)
    groups = models.ManyToManyField(Group, related_name="users")
    # Names, not keys, so that a centre's removal from its list can never lift the limit.
    centres = models.JSONField(default=list, blank=True)
    # Raising it ends every session, for good: see `get_session_auth_hash`.
    session_epoch = models.PositiveIntegerField(default=0, editable=False)

    objects = NamedManager["User"]()

    USERNAME_FIELD = "username"

    @property
    def actor_name(self) -> str:
        return f"{ACTOR_PREFIX}{self.username}"

    @property
    def limited_to(self) -> list[str]:
        """A data manager sees everyone."""
        if self.centres and self.roles.isdisjoint(DATA_MANAGERS):
            return self.centres
        return []

    @cached_property
    def roles(self) -> frozenset[Role]:
        return frozenset(Role(group.name) for group in self.groups.all())

    @property
    def role_names(self) -> str:
        return ", ".join(sorted(str(role.label) for role in self.roles))

    @cached_property
    def uses_sign_on(self) -> bool:
        """The hospital's provider then vouches for them, and their groups give their access."""
        return bool(self.pk and self.socialaccount_set.all())  # type: ignore[attr-defined]

    @property
    def authenticators(self) -> models.QuerySet[Authenticator]:
        return Authenticator.objects.filter(user=self)

    @property
    def has_two_factor(self) -> bool:
        return self.authenticators.filter(type=Authenticator.Type.TOTP).exists()

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.session_epoch}"


class LinkQuerySet(models.QuerySet["Invitation"]):
    def working(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())


class Invitation(Public):
    """A one-time link that creates an account in a role, or sets an account's password."""

    token_hash = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=20, choices=Role.choices, blank=True)
    centres = models.JSONField(default=list, blank=True)  # Of the account that it creates.
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True)
    created_by = models.CharField(max_length=200)
    expires_at = models.DateTimeField()
    label = models.CharField(max_length=100, blank=True)  # Whom it is for, in its maker's words.

    objects = LinkQuerySet.as_manager()

    class Meta:
        verbose_name = "unused link"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(role="", user__isnull=False)
                | models.Q(role__in=Role.values, user__isnull=True),
                name="invitation_for_a_role_or_a_user",
            )
        ]

    def __str__(self) -> str:
        if self.user:
            return f"A new password for {self.user}"
        account = f"A new {self.role_name} account"
        if self.centres:
            return f"{account}, limited to {', '.join(self.centres)}"
        return account

    @property
    def role_name(self) -> str:
        return self.get_role_display().lower()

    @property
    def recipient(self) -> str:
        return self.user.username if self.user else self.label

    @property
    def maker(self) -> str:
        return actor_in_words(self.created_by)

    @property
    def seat(self) -> str:
        """A sentence about the seat that it is for. Empty if it is only for an account."""
        return " ".join(hooks.collect("seat_offered", self))


class Failure(models.Model):
    """A recent wrong guess, kept in the database so that every process counts the same ones."""

    class Secret(models.TextChoices):
        PASSWORD = "password"
        CODE = "code"

    account = models.CharField(max_length=36, db_index=True)
    secret = models.CharField(max_length=10, choices=Secret.choices)
    address = models.CharField(max_length=100)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Wrong {self.secret} at {self.at}"
