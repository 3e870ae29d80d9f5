"""The unit's own variables. `fields` has the rules for their values."""

from bcct_app.patients.models import Variable


def defined(level: Variable.Level | None = None) -> dict[str, Variable]:
    """By name, in the order in which they were defined."""
    return {each.name: each for each in Variable.objects.all() if level in (None, each.level)}
