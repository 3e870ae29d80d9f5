import pytest

from bcct_app.tables import datasets
from bcct_app.tables.dataset_reader import Dataset


@pytest.fixture(autouse=True)
def datasets_read_in_this_process(monkeypatch):
    """For speed. Those that would crash it are tested in tests/system."""
    monkeypatch.setattr(datasets, "read", lambda *arguments: Dataset(*arguments).table())
    monkeypatch.setattr(datasets, "unpacked_size", lambda content: Dataset(content).unpacked_size)
