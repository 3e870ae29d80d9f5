import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from bcct_app.settings import hosting, sign_on


@pytest.fixture
def read(monkeypatch):
    def issuer_from(issuer, client_id="bcct", secret="hush"):
        for name, value in {
            "ISSUER": issuer,
            "CLIENT_ID": client_id,
            "CLIENT_SECRET": secret,
        }.items():
            monkeypatch.setenv(f"BCCT_OIDC_{name}", value)
        return runpy.run_path(sign_on.__file__)["OIDC_ISSUER"]

    return issuer_from


def test_the_issuer_is_the_same_with_a_final_slash(read):
    assert read("https://login.hospital.example/Staff/") == "https://login.hospital.example/Staff"


def test_empty_variables_leave_sign_on_off(read):
    assert read("", "", " ") == ""


def test_the_demonstration_ignores_the_provider(read, monkeypatch):
    monkeypatch.setattr(hosting, "DEMO", True)
    assert read("https://login.hospital.example") == ""


def test_a_missing_variable_is_named(read):
    with pytest.raises(
        ImproperlyConfigured, match="needs BCCT_OIDC_ISSUER and BCCT_OIDC_CLIENT_ID"
    ):
        read("", "")


@pytest.mark.parametrize(
    "issuer",
    [
        "http://login.hospital.example",
        "http://localhost.hospital.example",
        "login.hospital.example",
        "https://[",
        "https://login.hospital.example:port",
        "https://login.hospital.example/.well-known/openid-configuration",
        "https://name:password@login.hospital.example",
    ],
)
def test_an_issuer_that_is_not_an_https_address_stops_the_start(read, issuer):
    with pytest.raises(ImproperlyConfigured, match="BCCT_OIDC_ISSUER must look like"):
        read(issuer)
