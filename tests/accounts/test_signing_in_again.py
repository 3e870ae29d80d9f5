"""The tab that a hidden page opens."""

from bcct_app.audit.models import Event
from tests.accounts.people import is_signed_in, person, sign_in
from tests.fixtures.browser import PASSWORD


def test_a_colleague_can_be_signed_out_on_the_way_back_to_one_s_work(db):
    address = f"/accounts/signed-in/?account={person('ana').public_id}"
    person("bea")
    browser = sign_in("bea")
    page = browser.get(address)
    assert "Sign bea out" in page.text
    assert "data-closes-tab" not in page.text
    assert is_signed_in(browser)

    sign_in_page = browser.post(address).url
    assert not is_signed_in(browser)
    assert Event.objects.get(action="user.signed_out").actor == "user:bea"
    page = browser.post(sign_in_page, {"login": "ana", "password": PASSWORD}, follow=True)
    assert "data-closes-tab" in page.text
