import pytest

from tests.folders.folders import Folder
from tests.photographs.conftest import stored_files  # noqa: F401


@pytest.fixture
def folder(tmp_path, db):
    return Folder(tmp_path / "folder")
