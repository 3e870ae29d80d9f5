from django.db import models

from bcct_app.core.access import Role
from bcct_app.core.models import Public, one_of

LONGEST_GROUP = 500  # A directory may send a group's whole distinguished name.


class GroupRule(Public):
    """What the members of one of the provider's groups are given."""

    group = models.CharField(
        max_length=LONGEST_GROUP,
        unique=True,
        error_messages={"unique": "That group is listed already. Change it in the list."},
    )
    role = models.CharField(max_length=20, choices=Role.choices, blank=True)
    # Unlike an account's, an empty list gives no centre: everyone has to be given on purpose.
    centres = models.JSONField(default=list, blank=True)
    every_centre = models.BooleanField(default=False)

    class Meta:
        verbose_name = "sign-on group"
        constraints = [one_of("role", ["", *Role.values], name="group_rule_role")]

    def __str__(self) -> str:
        return self.group
