"""Problems too large for a method are refused before anything is allocated."""

MAX_KERNEL_ROWS = 2_000
MAX_ENTRIES = 40_000_000


class ProblemTooLargeError(ValueError):
    """The training set is beyond what this method can solve in reasonable memory."""


def check_size(method: str, count: int, what: str, limit: int) -> None:
    if count > limit:
        raise ProblemTooLargeError(
            f"{method} would need {count:,} {what} for these data, and its limit is {limit:,}."
        )


def check_constraints(method: str, count: int, unknowns: int, what: str = "constraints") -> None:
    """The solver holds about three copies of the rows and thirty vectors, and a square matrix."""
    check_size(method, unknowns, "unknowns", 5_000)
    check_size(method, count, what, MAX_ENTRIES // (unknowns + 10))
