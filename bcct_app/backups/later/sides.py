"""Which side has the later word on who may get in: the present data, or the backup.

It is nearly always the present. But a standby machine is given backups that are newer than itself.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from uuid import UUID

from bcct_app.audit.models import Event


class Part(Enum):
    """Each with a pattern for the actions that change it."""

    ACCESS = r"^user\.changed"
    PASSWORD = r"^user\.password_"
    SECOND_FACTOR = r"^(two_factor\.|recovery_code)"
    GROUP_RULES = (
        r"^group_rule\.(added|changed|removed)$"  # All together, since they give access together.
    )


Changes = dict[tuple[Part, UUID | None], set[datetime]]


def changes_in_trail() -> Changes:
    changes: Changes = defaultdict(set)
    for part in Part:
        events = Event.objects.filter(action__regex=part.value)
        for subject, at in events.values_list("subject", "at"):
            changes[part, None if part is Part.GROUP_RULES else subject].add(at)
    return changes


@dataclass(frozen=True)
class Sides:
    present: Changes
    backup: Changes

    def is_present_newer(self, part: Part, account: UUID | None = None) -> bool:
        ours, theirs = self.present[part, account], self.backup[part, account]
        return not theirs or (bool(ours) and max(ours) >= max(theirs))

    def have_parted(self, part: Part, account: UUID | None = None) -> bool:
        """Whether each has a change of which the other never heard."""
        ours, theirs = self.present[part, account], self.backup[part, account]
        return bool(ours - theirs and theirs - ours)
