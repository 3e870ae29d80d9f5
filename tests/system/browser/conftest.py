"""These tests are about pages, so they share what is slow to start and holds no state.

Django refuses to query while Playwright runs, so a test that uses `db` belongs one folder up.
"""

import pytest

from tests.fixtures.browser import running_chromium


@pytest.fixture
def installation(installation):
    installation.forks_servers = True
    return installation


@pytest.fixture(scope="package")
def shared_chromium():
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def chromium(shared_chromium, request):
    """Cookies, storage and the cache belong to a context, and go with it."""
    assert "db" not in request.fixturenames, "Move this test to tests/system/."
    yield shared_chromium
    for context in shared_chromium.contexts:
        context.close()
