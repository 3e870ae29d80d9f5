import pytest

from tests.api.clients import Api


@pytest.fixture
def api(db):
    return Api()
