"""What can be said about an error without its text, which may quote a patient."""

import errno
from collections.abc import Iterator


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and then those behind it."""
    seen = set()
    while error is not None and id(error) not in seen:
        yield error
        seen.add(id(error))
        error = error.__cause__ or error.__context__


def kind_of(error: BaseException) -> str:
    """Its class, with the system's or SQLite's code. PostgreSQL has a class for each code."""
    name = f"{type(error).__module__}.{type(error).__qualname__}"
    code = getattr(error, "sqlite_errorname", None)
    if isinstance(error, OSError) and error.errno:
        code = errno.errorcode.get(error.errno)
    return f"{name} ({code})" if code else name
