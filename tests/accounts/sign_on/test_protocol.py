"""To a provider on loopback and back, with answers that are right and answers that are not."""

import base64
import hashlib
import socket
import time

import jwt
import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.sessions.models import Session
from django.test import Client

from bcct_app.accounts.models import User
from bcct_app.audit.models import Detail
from tests.accounts.people import is_signed_in, person, sign_in
from tests.accounts.sign_on.steps import access_of, browser_of, events, sign_on
from tests.fixtures.sign_on import CLIENT_SECRET, DISCOVERY, query_of


def without(claims, *names):
    return {name: value for name, value in claims.items() if name not in names}


def assert_refused(browser, status, words):
    assert (browser.page.status_code, words in browser.page.text) == (status, True)
    assert not is_signed_in(browser)
    assert not User.objects.filter(username="ana").exists()


def test_someone_in_listed_groups_gets_an_account_and_the_page_that_they_wanted(provider):
    browser = sign_on(provider, next="/patients/?page=2")
    assert browser.page.url == "/patients/?page=2"
    assert is_signed_in(browser)
    assert access_of() == (["clinician"], ["Porto"])
    assert events("user.created").get().detail.after["sub"] == "1"
    signed_in = events("user.signed_in").get()
    assert (signed_in.actor, signed_in.detail.after["through"]) == ("user:ana", "hospital sign-on")


def test_a_next_page_on_another_site_is_ignored(provider):
    assert sign_on(provider, next="https://elsewhere.invalid/").page.url == "/"


def test_the_provider_is_asked_for_a_fresh_sign_in_whatever_the_address_says(provider):
    sign_on(provider, auth_params="prompt=none", scope="offline_access", process="connect")
    asked = provider.asked["/oauth2/authorize"]
    assert (asked["prompt"], asked["max_age"]) == ("login", "0")
    assert sorted(asked["scope"].split()) == ["openid", "profile"]
    # The mock does not check PKCE, so this does, as RFC 7636 says.
    digest = hashlib.sha256(provider.asked["/oauth2/token"]["code_verifier"].encode()).digest()
    assert asked["code_challenge"] == base64.urlsafe_b64encode(digest).decode().rstrip("=")
    assert asked["code_challenge_method"] == "S256"


def test_groups_are_asked_for_where_the_provider_has_such_a_scope(provider, client):
    provider.alterations[DISCOVERY] = lambda said: said | {"scopes_supported": ["groups"]}
    assert "groups" in query_of(client.get("/accounts/sign-on/").url)["scope"].split()


def test_the_secret_goes_in_the_header_escaped_unless_the_provider_takes_it_in_the_form(provider):
    sign_on(provider)
    header = provider.asked["/oauth2/token"]["Authorization"].removeprefix("Basic ")
    assert base64.b64decode(header) == b"bcct:a%20secret%20of%20the%20client%27s"

    methods = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    provider.alterations[DISCOVERY] = lambda said: said | methods
    assert is_signed_in(sign_on(provider))
    assert provider.asked["/oauth2/token"]["client_secret"] == CLIENT_SECRET


def test_behind_a_proxy_the_redirect_address_is_the_public_one(provider, client, settings):
    settings.PUBLIC_URL = "https://bcct.hospital.example"
    asked = query_of(client.get("/accounts/sign-on/").url)
    assert asked["redirect_uri"] == "https://bcct.hospital.example/accounts/sign-on/return/"


def test_no_token_is_kept_nor_any_claim_that_is_not_needed(provider):
    claims = {"name": "Ana Sousa", "ward": "Ward 7", "groups": ["raters", "trade union"]}
    provider.person("1", preferred_username="ana", **claims)
    assert is_signed_in(sign_on(provider))
    sessions = [each.get_decoded() for each in Session.objects.all()]
    tables = [list(each.objects.values()) for each in (SocialAccount, SocialToken, User, Detail)]
    tokens = [provider.sent["/oauth2/token"][f"{kind}_token"] for kind in ("id", "access")]
    for secret in (*tokens, "Sousa", "Ward 7", "trade union"):
        assert secret not in str([sessions, tables])


@pytest.mark.parametrize("only_in", ["the ID token", "userinfo"])
def test_groups_are_found_in_either_place(provider, only_in):
    if only_in == "userinfo":
        provider.alter_id_token(lambda claims: without(claims, "groups"))
    else:
        provider.alterations["/userinfo"] = lambda claims: without(claims, "groups")
    assert is_signed_in(sign_on(provider))


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider):
    asker, other = Client(), Client()
    answer = provider.authorize(asker.get("/accounts/sign-on/").url, {"sub": "1"})
    other.get("/accounts/sign-on/")
    other.page = other.get(answer)
    assert_refused(other, 400, "began in another browser")

    asker.get(answer)
    assert is_signed_in(asker)
    assert asker.get(answer).url == "/"
    asker.post("/accounts/sign-out/")
    assert asker.get(answer).status_code == 400
    assert not is_signed_in(asker)


def test_someone_who_signed_in_meanwhile_makes_way(provider):
    browser = Client()
    answer = provider.authorize(browser.get("/accounts/sign-on/").url, {"sub": "1"})
    browser.force_login(person("bea"))
    browser.get(answer)
    assert browser.get("/accounts/").context["user"].username == "ana"
    assert events("user.signed_out").get().actor == "user:bea"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"iss": "https://elsewhere.invalid"}, "InvalidIssuerError"),
        ({"aud": "another client"}, "InvalidAudienceError"),
        ({"azp": "another client"}, "for another client"),
        ({"aud": ["bcct", "another client"]}, "for another client"),
        ({"exp": 1_000_000}, "ExpiredSignatureError"),
        ({"nonce": "another"}, "for another sign-in"),
        ({"sub": "2"}, "about someone else"),
    ],
)
def test_a_wrong_id_token_is_refused(provider, change, words):
    provider.alter_id_token(lambda claims: claims | change)
    assert_refused(sign_on(provider), 502, words)
    assert events("user.sign_in_failed").get().detail.after["cause"] == "sign-on answer refused"


def test_an_id_token_that_the_provider_did_not_sign_is_refused(provider):
    provider.alter_id_token(lambda claims: claims, publishes_key=False)
    assert_refused(sign_on(provider), 502, "InvalidSignatureError")


@pytest.mark.parametrize("algorithm", ["none", "HS256"])
def test_an_id_token_that_anyone_could_have_signed_is_refused(provider, algorithm):
    secret = "known to all who read the keys.."
    published = jwt.algorithms.HMACAlgorithm.to_jwk(secret, as_dict=True) | {"kid": "open"}

    def sign_again(tokens):
        claims = jwt.decode(tokens["id_token"], options={"verify_signature": False})
        key = secret if algorithm == "HS256" else None
        return tokens | {"id_token": jwt.encode(claims, key, algorithm, {"kid": "open"})}

    provider.alterations["/oauth2/token"] = sign_again
    provider.alterations["/jwks"] = lambda old: {"keys": [*old["keys"], published]}
    assert_refused(sign_on(provider), 502, "InvalidAlgorithmError")


def test_an_answer_with_no_id_token_is_refused(provider):
    provider.alterations["/oauth2/token"] = lambda tokens: without(tokens, "id_token")
    assert_refused(sign_on(provider), 502, "not OpenID Connect")


@pytest.mark.parametrize("ahead", [-120, 120])
def test_the_two_clocks_may_differ(provider, ahead):
    now = int(time.time()) + ahead
    provider.alter_id_token(lambda claims: claims | {"iat": now, "auth_time": now, "exp": now + 60})
    assert is_signed_in(sign_on(provider))


def test_a_session_that_the_provider_kept_from_before_lets_nobody_in(provider):
    provider.alter_id_token(lambda claims: claims | {"auth_time": claims["iat"] - 600})
    assert_refused(sign_on(provider), 403, "did not check again who is at this computer")


def test_a_cancelled_sign_in_can_be_tried_again_for_the_same_page(provider, client):
    address = client.get("/accounts/sign-on/", {"next": "/patients/"}).url
    state = query_of(address)["state"]
    client.page = client.get(
        "/accounts/sign-on/return/", {"error": "access_denied", "state": state}
    )
    assert_refused(client, 403, "was cancelled")
    assert "/accounts/sign-on/?next=%2Fpatients%2F" in client.page.text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"issuer": "https://elsewhere.invalid"}, "is not BCCT_OIDC_ISSUER"),
        ({"authorization_endpoint": "http://elsewhere.invalid/"}, "does not use https"),
        ({"issuer": None}, "not OpenID Connect"),
    ],
)
def test_a_provider_that_describes_itself_wrongly_is_not_used(provider, client, change, words):
    provider.alterations[DISCOVERY] = lambda said: said | change
    client.page = client.get("/accounts/sign-on/")
    assert_refused(client, 502, words)


def test_a_refused_secret_is_explained_in_the_log_without_anything_secret(provider, caplog):
    provider.failures["/oauth2/token"] = 401
    browser = sign_on(provider)
    assert_refused(browser, 502, "Check BCCT_OIDC_CLIENT_SECRET")
    ours = [each.getMessage() for each in caplog.records if each.name.startswith("bcct_app")]
    assert "Check BCCT_OIDC_CLIENT_SECRET" in ours[0]
    token, code = provider.sent["/oauth2/token"]["access_token"], query_of(browser.came_back_to)
    for secret in (CLIENT_SECRET, token, code["code"]):
        assert secret not in str(ours) + browser.page.text


def test_half_an_answer_takes_no_access_away(provider):
    earlier = sign_on(provider)
    provider.alter_id_token(lambda claims: without(claims, "groups"))
    provider.failures["/userinfo"] = 500
    assert sign_on(provider).page.status_code == 503
    assert is_signed_in(earlier)


@pytest.mark.parametrize("is_listening", [False, True], ids=["down", "silent"])
def test_the_local_administrator_signs_in_while_the_provider_is_away(
    provider, settings, is_listening
):
    settings.SOCIALACCOUNT_REQUESTS_TIMEOUT = 0.05
    with socket.socket() as away:
        away.bind(("127.0.0.1", 0))
        if is_listening:
            away.listen()
        settings.OIDC_ISSUER = f"http://127.0.0.1:{away.getsockname()[1]}"
        browser = sign_on(provider)
        assert_refused(browser, 503, "is not answering")
        assert "Use a local account" in browser.page.text
        assert is_signed_in(sign_in("root"))


def test_a_missing_file_of_certificates_is_named(provider, settings, monkeypatch, tmp_path):
    settings.OIDC_ISSUER = provider.issuer.replace("http:", "https:")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "missing.pem"))
    assert_refused(sign_on(provider), 503, "REQUESTS_CA_BUNDLE")


def test_someone_with_no_role_is_told_why_and_leaves_no_account(provider):
    provider.person("1", preferred_username="ana", groups=["<b>porters</b>", "porto"])
    browser = sign_on(provider)
    assert_refused(browser, 403, "None of your groups gives you a role")
    assert "&lt;b&gt;porters&lt;/b&gt;" in browser.page.text
    assert not SocialAccount.objects.exists()
    after = events("user.sign_in_failed").get().detail.after
    assert after == {"cause": "no role", "address": "127.0.0.1", "sub": "1"}


def test_a_rater_and_clinician_with_no_centre_is_told_why_they_can_only_rate(provider):
    provider.person("1", preferred_username="ana", groups=["clinicians", "raters"])
    browser = sign_on(provider)
    assert "says which centre" in browser.get("/").text
    assert browser.get("/patients/").status_code == 403


def test_an_administrator_can_tell_whose_account_it_is_and_that_it_has_no_role(provider):
    provider.person("u-4711", preferred_username="ana", groups=["raters"])
    sign_on(provider, "u-4711")
    root = browser_of(User.objects.get(username="root"))
    page = root.get(f"/accounts/users/{User.objects.get(username='ana').public_id}/").text
    assert "u-4711" in page
    assert "<dd>raters</dd>" in page

    provider.person("u-4711", groups=[])
    sign_on(provider, "u-4711")
    assert "Not without a role" in root.get("/admin/accounts/user/").text


def test_an_account_that_is_switched_off_stays_off(provider):
    sign_on(provider)
    User.objects.filter(username="ana").update(is_active=False)
    provider.person("1", groups=["admins"])
    browser = sign_on(provider)
    assert browser.page.url == "/accounts/inactive/"
    assert not is_signed_in(browser)
    assert events("user.sign_in_failed").get().detail.after["cause"] == "account switched off"


def test_with_sign_on_off_nothing_offers_it(client, db):
    assert "hospital account" not in client.get("/accounts/sign-in/").text
    assert client.get("/accounts/sign-on/").url == "/accounts/sign-in/"
