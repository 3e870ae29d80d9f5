import pytest

from tests.training import cohorts


@pytest.fixture
def porto(db, reference_dir):
    rows = cohorts.porto_rows(reference_dir)
    cohorts.store(rows)
    return rows


@pytest.fixture
def cohort(db):
    """Forty synthetic patients, ten in each grade."""
    rows = cohorts.synthetic_rows()
    cohorts.store(rows)
    return rows
