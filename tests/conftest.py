import gc
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SYSTEM = ROOT / "tests/system"
RELEASES = ROOT / "tests/releases"
NO_REFERENCE_DATA = "No reference data: set BCCT_REFERENCE_DIR"
# Every other fixture that starts a process or a browser is built on one of these.
PROCESS_FIXTURES = {
    "chromium",
    "firefox",
    "live_server",
    "migrated_database",
    "postgresql_template",
    "redis_server",
}

pytest_plugins = [
    "tests.fixtures.accounts",
    "tests.fixtures.browser",
    "tests.fixtures.disks",
    "tests.fixtures.firefox",
    "tests.fixtures.ordering",
    "tests.fixtures.processes",
    "tests.fixtures.database",  # After `processes`, which it imports.
    "tests.fixtures.variables",
    "tests.fixtures.writes",
]


@pytest.fixture(scope="session")
def reference_dir():
    """The folder of real reference data, which may not be redistributed with the project."""
    folder = ROOT / os.environ.get("BCCT_REFERENCE_DIR", "../shared")
    if not (folder / "data").is_dir():
        pytest.skip(NO_REFERENCE_DATA)
    return folder.resolve()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption(
        "--may-lack-reference-data",
        action="store_true",
        help="with --no-skips, still let a test skip for want of the reference data",
    )


def pytest_generate_tests(metafunc):
    """Fail the collection of a slow test that stands among the quick ones."""
    test = metafunc.definition
    if test.path.is_relative_to(SYSTEM) or test.path.is_relative_to(RELEASES):
        return
    if PROCESS_FIXTURES.intersection(metafunc.fixturenames):
        message = f"{test.name} starts a process or a browser. Move it to tests/system/."
        pytest.fail(message, pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(SYSTEM) or PROCESS_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if "db" in item.fixturenames or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)


def pytest_collection_finish():
    """Or the garbage collector would spend a tenth of the run searching the imported modules."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not _may_skip(report, item.config):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


def _may_skip(report, config):
    if not config.getoption("--no-skips"):
        return True
    lacks_data = NO_REFERENCE_DATA in str(report.longrepr)
    return lacks_data and config.getoption("--may-lack-reference-data")
