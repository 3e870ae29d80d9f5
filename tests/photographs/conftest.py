import pytest


@pytest.fixture(autouse=True)
def stored_files(settings, tmp_path):
    """Lists the files that this test has stored."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
