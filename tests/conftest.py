import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

pytest_plugins = ["tests.fixtures.accounts", "tests.fixtures.browser", "tests.fixtures.processes"]


@pytest.fixture(scope="session")
def reference_dir():
    """The folder of real reference data, which may not be redistributed with the project."""
    folder = ROOT / os.environ.get("BCCT_REFERENCE_DIR", "../shared")
    if not (folder / "data").is_dir():
        pytest.skip("No reference data: set BCCT_REFERENCE_DIR")
    return folder.resolve()


@pytest.fixture(scope="session")
def django_db_modify_db_settings_xdist_suffix():
    """Each process has its own database already, and pytest-django knows SQLite only by name."""


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"installation", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if "db" in item.fixturenames or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report
