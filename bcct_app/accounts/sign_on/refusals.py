"""Why a sign-on did not let someone in."""

from collections.abc import Collection

from django.db.models import TextChoices


class Cause(TextChoices):
    """As the trail holds it, and as the person is told."""

    UNREACHABLE = (
        "sign-on unreachable",
        "The hospital's sign-on is not answering. Try again in a few minutes. "
        "If it still fails, tell the hospital's IT.",
    )
    BAD_ANSWER = (
        "sign-on answer refused",
        "The answer from the hospital's sign-on could not be used. "
        "Try again. If it still fails, tell the hospital's IT.",
    )
    DENIED = (
        "sign-on denied",
        "The sign-in was cancelled, or the hospital's sign-on did not allow it.",
    )
    OLD_SESSION = (
        "sign-on not fresh",
        "The hospital's sign-on did not check again who is at this computer. "
        "Sign out of it, and try again.",
    )
    SPENT = (
        "sign-on spent",
        "This sign-in took too long, has been used already, or began in another browser.",
    )
    NO_ROLE = (
        "no role",
        "None of your groups gives you a role in BCCT. Ask the hospital's IT to add you to one.",
    )
    NO_CENTRE = (
        "no centre",
        "None of your groups says which centre's patients you may see. "
        "Ask the hospital's IT to add you to your centre's group.",
    )


class Refusal(Exception):
    """`detail` is for the hospital's IT, and `groups` are those that the provider sent."""

    def __init__(self, cause: Cause, detail: str = "", groups: Collection[str] = ()) -> None:
        super().__init__(cause.value)
        self.cause, self.detail, self.groups = cause, detail, groups

    @property
    def is_for_groups(self) -> bool:
        return self.cause in (Cause.NO_ROLE, Cause.NO_CENTRE)
