import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ordinal._distinct import distinct_rows


@pytest.mark.parametrize("shape", [(1, 3), (50, 1), (500, 3), (20, 16)])
def test_the_distinct_rows_are_numpys_in_numpys_order(shape):
    table = np.random.default_rng(0).normal(size=shape).round()
    rows, positions = distinct_rows(table)
    assert_array_equal(rows, np.unique(table, axis=0))
    assert_array_equal(rows[positions], table)
