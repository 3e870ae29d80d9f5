"""A message that both a page and a command give names the command's option in an aside."""

import re

_ASIDE = re.compile(r" \(--[a-z].*? on the command line\)")


def without_options(message: str) -> str:
    """For a page, which has a field in place of "(--encoding on the command line)"."""
    return _ASIDE.sub("", message)
