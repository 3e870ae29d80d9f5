import pandas as pd
import pytest


@pytest.fixture(scope="session")
def porto(reference_dir):
    """113 real patients, each measured by 8 operators."""
    table = pd.read_csv(reference_dir / "data/porto/assessments.csv")
    grades = pd.CategoricalDtype(["excellent", "good", "fair", "poor"], ordered=True)
    return table.astype({"grade": grades})
