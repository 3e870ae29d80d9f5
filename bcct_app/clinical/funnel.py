"""A funnel plot's limits for a share (Spiegelhalter, Statistics in Medicine 24, 2005)."""

from bisect import bisect_right

INNER, OUTER = 0.95, 0.998


def limits(overall: float, size: int, level: float) -> tuple[float, float]:
    """The shares between which a group of this size falls with a chance of at least `level`.

    The upper limit is the lower limit of the other results, mirrored. Interpolated directly, it
    would lie up to one patient lower, and put a faultless group outside far too often.
    """
    tail = (1 - level) / 2
    return _lower(overall, size, tail), 1 - _lower(1 - overall, size, tail)


def _lower(overall: float, size: int, tail: float) -> float:
    """The exact binomial quantile, interpolated between two whole counts to draw a smooth line."""
    from scipy import special

    def at_most(count: int) -> float:
        return float(special.bdtr(count, size, overall))

    count = bisect_right(range(size + 1), tail, key=at_most)
    if count == 0:
        return 0
    excess = (at_most(count) - tail) / (at_most(count) - at_most(count - 1))
    return (count - excess) / size
