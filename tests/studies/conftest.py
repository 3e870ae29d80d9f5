from tests.photographs.conftest import stored_files  # noqa: F401
