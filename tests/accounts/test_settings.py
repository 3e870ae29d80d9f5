import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from bcct_app.settings import accounts


def test_the_variables_are_read(monkeypatch):
    monkeypatch.setenv("BCCT_REQUIRE_TWO_FACTOR", "True")
    monkeypatch.setenv("BCCT_IDLE_MINUTES", "30")
    read = runpy.run_path(accounts.__file__)
    assert (read["REQUIRE_TWO_FACTOR"], read["IDLE_MINUTES"]) == (True, 30)


@pytest.mark.parametrize(
    ("name", "value"),
    [("BCCT_REQUIRE_TWO_FACTOR", "ture"), ("BCCT_IDLE_MINUTES", "0"), ("BCCT_IDLE_MINUTES", "1h")],
)
def test_a_mistyped_variable_stops_the_start(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name):
        runpy.run_path(accounts.__file__)
