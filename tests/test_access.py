"""Every route, as each role and as nobody, against the tables in tests/routes/."""

from urllib.parse import urlsplit

import pytest
from allauth.mfa.models import Authenticator
from django.db import transaction
from django.http import HttpResponse
from django.test import Client
from django.urls import URLResolver, get_resolver, path, resolve

from bcct_app.audit.models import Event
from tests.accounts.people import person
from tests.exchange.files import command
from tests.locks import waiting_for_locks
from tests.routes import ANYONE, KEY, NOWHERE, SIGNED_IN, _world
from tests.routes._trail import Witness
from tests.routes._walking import Reply

BEFORE_ENROLMENT = {"/accounts/", "/accounts/password/confirm/", "/accounts/two-factor/set-up/"}
STARTS_A_TIMED_READING = "/read/"
HOLDS_NO_DATA = {"/imports/template/"}


def patterns(among=None, prefix=""):
    for each in get_resolver().url_patterns if among is None else among:
        if isinstance(each, URLResolver):
            yield from patterns(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern).removeprefix("^")


class Visitor:
    """Whatever one request does, even signing out or erasing, is undone before the next."""

    def __init__(self, name, user=None, key=None, witness=None):
        self.name, self.client = (
            name,
            Client(headers={"Authorization": f"Bearer {key}"} if key else {}),
        )
        if user:
            self.client.force_login(user)
        self.cookies = self.client.cookies.output(header="", attrs=[], sep=";")
        self.events, self.witness = Event.objects.count(), witness

    def send(self, method, address):
        self.client.cookies.clear()
        self.client.cookies.load(self.cookies)
        # With no format, an export would show its form again and never give its file.
        body = {"format": "csv"} if method == "post" and address.endswith("/export/") else None
        with transaction.atomic():
            with waiting_for_locks() as waits:
                response = getattr(self.client, method)(address, body)
            response.would_wait_for_an_import = any(waits)
            is_file = "Content-Disposition" in response
            response.is_unaudited_file = is_file and Event.objects.count() == self.events
            response.unrecorded = set()
            if self.witness:
                response.unrecorded = self.witness.unrecorded(Reply.of(response), address)
            transaction.set_rollback(True)
        return response


@pytest.fixture
def site(db, settings, monkeypatch):
    """Each real address with who may open it, the people, and the keys."""
    for drawing in ("pdf.render", "pdf.render_sheet", "charts.scores_by_grade"):
        # Slow, tested elsewhere, and reached only after the door.
        monkeypatch.setattr(f"bcct_app.reports.{drawing}", lambda *_, **__: b"drawn")
    settings.REQUIRE_TWO_FACTOR = True
    people = [person(role, role) for role in sorted(SIGNED_IN)]
    for each in people:
        Authenticator.objects.create(user=each, type="totp", data={})
        Authenticator.objects.create(
            user=each, type="recovery_codes", data={"seed": "1", "used_mask": 0}
        )
    scopes = ("write", "train", "photographs")
    keys = [command("create_api_key", each, "--scope", each).out.strip() for each in scopes]
    return _world.addresses(people), people, keys


def outcome(response, address):
    leads_to = response.get("Location", "")
    if leads_to.startswith("/accounts/sign-in/?next="):
        return "sent to sign in"
    if leads_to == "/accounts/" and address not in BEFORE_ENROLMENT:
        return "sent to enrol"
    # A missing object answers 404, and so can pass neither for a refusal nor for admission.
    status = response.status_code
    return "let in" if status < 400 or status in (400, 405, 409, 410, 415, 422, 428) else status


def expected(name, who):
    if "key" in who:
        return 401
    if name in who or who == ANYONE:
        return "let in"
    return "sent to sign in" if name == "nobody" else 403


def check_that_the_tables_name_every_route(table):
    named = {resolve(urlsplit(address).path).route for address in table}
    assert set(patterns()) - named == set(), "Add these to a table in tests/routes/"


def faults_of_people(table, visitors):
    for address, who in table.items():
        for visitor in visitors:
            for method in ("get", "post"):
                response = visitor.send(method, address)
                if (got := outcome(response, address)) != expected(visitor.name, who):
                    yield f"{method} {address} as {visitor.name}: {got}"
                if "no-store" not in response["Cache-Control"]:
                    yield f"{address} may be cached"
                if "default-src 'self'" not in response["Content-Security-Policy"]:
                    yield f"{address} has no content security policy"
                if response.is_unaudited_file and who != ANYONE and address not in HOLDS_NO_DATA:
                    yield f"{address} gives out a file with no audit event"
                if response.unrecorded:
                    yield f"{method} {address} leaves off the trail {sorted(response.unrecorded)}"
                is_reading = method == "get" and not address.startswith(STARTS_A_TIMED_READING)
                if is_reading and response.would_wait_for_an_import:
                    yield f"{address} cannot be read while an import is being stored"


def faults_of_keys(table, holders):
    for address, who in table.items():
        if "key" in who:
            replies = [each.send(m, address) for each in holders for m in ("get", "post")]
            if any(each.unrecorded for each in replies):
                yield f"{address} leaves a patient off the trail"
            got = {outcome(each, address) for each in replies}
            # A key of the wrong scope is refused.
            if got - {403} != ({404} if who == NOWHERE else {"let in"}):
                yield f"{address} with a key: {got}"
        elif (
            who != ANYONE and outcome(holders[0].send("get", address), address) != "sent to sign in"
        ):
            yield f"{address} opens to an API key"


def faults_before_enrolment(table, newcomer):
    for address, who in table.items():
        if who not in (ANYONE, KEY, NOWHERE) and address not in BEFORE_ENROLMENT:
            for method in ("get", "post"):
                if outcome(newcomer.send(method, address), address) != "sent to enrol":
                    yield f"{method} {address} opens without a second factor"


@pytest.mark.one_database
def test_every_route_lets_in_exactly_those_whom_its_table_names(site):
    table, people, keys = site
    check_that_the_tables_name_every_route(table)
    witness = Witness()
    visitors = [Visitor("nobody", witness=witness)]
    visitors += [Visitor(each.username, each, witness=witness) for each in people]
    faults = [
        *faults_of_people(table, visitors),
        *faults_of_keys(table, [Visitor("key", key=key, witness=witness) for key in keys]),
        *faults_before_enrolment(table, Visitor("new", person("new", "administrator"))),
    ]
    assert not faults, "\n".join(dict.fromkeys(faults))


def test_the_admin_panel_has_no_editors_and_no_sign_in_of_its_own(administrator):
    user = f"accounts/user/{administrator.user.pk}"
    for url in ("accounts/user/add", f"{user}/change", f"{user}/delete", "auth/group", "login"):
        assert administrator.post(f"/admin/{url}/").status_code == 404


urlpatterns = [
    path("forgotten/", lambda request: HttpResponse("secret")),
    *get_resolver().url_patterns,
]


@pytest.mark.urls(__name__)
def test_a_view_that_names_no_role_is_closed_even_to_an_administrator(administrator):
    assert administrator.get("/forgotten/").status_code == 403
