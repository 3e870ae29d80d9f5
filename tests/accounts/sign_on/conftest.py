import pytest

from bcct_app.accounts.sign_on import rules
from tests.accounts.people import person
from tests.factories import ACTOR
from tests.fixtures.sign_on import CLIENT_ID, CLIENT_SECRET, running_provider


@pytest.fixture(scope="package")
def shared_provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def provider(shared_provider, settings, groups):
    """Sign-on is on, and the provider knows a clinician whose `sub` is 1."""
    settings.OIDC_ISSUER = shared_provider.issuer
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
    shared_provider.reset()
    shared_provider.person("1", preferred_username="ana", groups=["clinicians", "porto"])
    return shared_provider


@pytest.fixture
def groups(db):
    """The rule for each of a hospital's groups. It has a local administrator."""
    person("root", "administrator")
    gives = {
        "clinicians": {"role": "clinician"},
        "porto": {"centres": ["Porto"]},
        "braga": {"centres": ["Braga"]},
        "everywhere": {"every_centre": True},
        "raters": {"role": "rater"},
        "managers": {"role": "data_manager"},
        "admins": {"role": "administrator"},
    }
    return {name: rules.save_rule(actor=ACTOR, group=name, **gives[name]) for name in gives}
