"""Every route of tests/routes/, as a clinician and as keys that are limited to one centre."""

import difflib
import re

import pytest

from bcct_app.accounts.keys import create_key
from tests.accounts.people import person
from tests.factories import ACTOR
from tests.routes import ANYONE, _centres
from tests.routes._centres import OUR_CENTRE, OUR_PICTURE, OURS, TYPED, UUID
from tests.routes._trail import Witness
from tests.routes._walking import Walker

# Enough for most forms to save. Whatever a form has no field for, it ignores.
FORM = {
    **{"reason": "A slip", "revision": 1, "lbc": 2, "operator": "Walker", "care": "on"},
    **{"procedure": "mastectomy", "date": "2024-06-01", "assessed_on": "2024-03-14"},
}
NAMING_HER = {"patient_id": TYPED, "into": TYPED, "q": TYPED}
# A call refuses any field that it does not know, so each kind of call has its own body.
CALLS = [
    ("post", {"reason": "A slip"}),
    ("post", {"procedure": "mastectomy", "date": "2024-06-01"}),
    ("patch", {"reason": "A slip", "notes": "Changed"}),
    ("patch", {"reason": "A slip", "surgeon": "Changed"}),
]
CALLS_NAMING_HER = [
    ("post", {"patient_id": TYPED, "treated_side": "left"}),
    ("patch", {"patient_id": TYPED, "reason": "A slip"}),
]
QUERIES = {
    "/assessments/*/report.pdf": ["photographs=yes"],
    "/outcomes/": ["grades=predicted&early=on"],
    "/outcomes/patients/": ["figure=all"],
    "/outcomes/compare/patients/": ["figure=first"],
    "/api/v1/patients/": ["patient_id=ours+1", "updated_since=2000-01-01T00:00:00Z"],
    "/api/v1/assessments/": ["updated_since=2000-01-01T00:00:00Z", "limit=1"],
    "/fhir/Patient": ["identifier=ours+1", "_count=0"],
    "/fhir/Observation": ["_include=Observation:subject", "patient.identifier=ours+1", "_count=0"],
}
# A model is the whole installation's, and so are the figures in its report.
COUNTS_EVERYONE = re.compile(r"/reports/[^/]+/(report\.pdf|charts/.*)?$")
VARYING = re.compile(
    rf"{UUID.pattern}|\b[A-Za-z0-9]{{64}}\b|\d\d:\d\d(:\d\d(\.\d+)?)?|(?<=cursor=)[^\"&]+"
    r"|(?<=secondsLeft\": )\d+|(?<=seconds-left=\")\d+"
)


@pytest.fixture
def centres(db, monkeypatch):
    monkeypatch.setattr("bcct_app.training.report.geometry.scores", lambda *_: ())  # Slow to draw.
    return _centres.build()


def walkers(centres, limit):
    user = person("walker")
    user.centres = limit
    user.save()
    scopes = ("read", "write", "photographs")  # A key that trains cannot be limited.
    keys = {each: create_key(actor=ACTOR, name=each, scope=each, centres=limit) for each in scopes}
    watching = {"watched": centres.theirs, "witness": Witness()}
    found = {"clinician": Walker(user=user, **watching)}
    for scope, key in keys.items():
        found[scope] = Walker(key=key, **watching)
    return found


def requests(walker, address, *, naming_her):
    yield "get", address, None
    for query in QUERIES.get(UUID.sub("*", address), ()):
        yield "get", f"{address}?{query}", None
    if address.endswith((".pdf", ".png")):
        return  # A POST would only draw it again.
    if walker.is_key:
        calls = CALLS + CALLS_NAMING_HER if naming_her else CALLS
    else:
        calls = [("post", FORM), ("post", FORM | NAMING_HER)] if naming_her else [("post", FORM)]
    for method, body in calls:
        yield method, address, body


def try_address(walker, address, *, naming_her):
    shut = set()  # The methods for which another body would make no difference.
    for method, target, body in requests(walker, address, naming_her=naming_her):
        if method not in shut:
            reply = walker.send(method, target, body)
            yield (method, target, str(body)), reply
            if reply.status in (403, 405, 415):
                shut.add(method)


def walk(table, walkers, *, naming_her=True):
    """Each reply, by who asked and how. test_access.py shows that other doors stay shut."""
    replies = {}
    for address, who in table.items():
        for name, walker in walkers.items():
            if who != ANYONE and ("key" if walker.is_key else name) in who:
                for request, reply in try_address(walker, address, naming_her=naming_her):
                    replies[name, *request] = reply
    return replies


def leaks(centres, replies):
    for (name, method, address, _), reply in replies.items():
        if secrets := centres.secrets_in(reply, address):
            yield f"{method} {address} as {name} shows {sorted(secrets)[:3]}"
        if reply.has_changed_theirs:
            yield f"{method} {address} as {name} changes their rows"
        if reply.unrecorded:
            yield f"{method} {address} as {name} leaves off the trail {sorted(reply.unrecorded)}"


def differences(with_theirs, without):
    for request, reply in without.items():
        first, second = (
            f"{each.status}\n{VARYING.sub('', each.text)}" for each in (with_theirs[request], reply)
        )
        if first != second and not COUNTS_EVERYONE.match(request[2]):
            lines = difflib.unified_diff(first.splitlines(), second.splitlines(), n=0)
            yield f"{request[:3]} differs: {[line[:300] for line in lines][2:8]}"


def places(replies, name, is_wanted):
    found = [key for key, reply in replies.items() if key[0] == name and is_wanted(reply)]
    return {f"{method} {UUID.sub('*', address)}" for _, method, address, _ in found}


def test_a_limited_actor_sees_counts_and_changes_its_own_centres_patients_and_no_others(centres):
    limited = walkers(centres, [OUR_CENTRE])
    replies = walk(centres.table, limited)
    faults = list(leaks(centres, replies))

    centres.remove_theirs()
    again = {name: limited[name] for name in ("clinician", "write")}
    for each in again.values():
        each.witness = None
    faults += differences(replies, walk(centres.table, again, naming_her=False))
    assert not faults, "\n".join(dict.fromkeys(faults))

    def names_ours(reply):
        return f"{OURS}-1" in reply.text

    def shows_ours(reply):
        return reply.shows_picture(OUR_PICTURE)

    assert places(replies, "clinician", names_ours) >= {
        *("get /", "get /patients/", "get /patients/*/history/", "get /assessments/*/report.pdf"),
        *("get /panels/cases/*/", "get /comparisons/*/", "get /photographs/*/mark/"),
    }
    assert places(replies, "clinician", shows_ours) >= {
        *("get /photographs/*/", "get /assessments/*/report.pdf?photographs=yes")
    }
    for scope in ("read", "write", "photographs"):
        assert places(replies, scope, names_ours) >= {
            *("get /api/v1/assessments/", "get /api/v1/panels/*/cases/", "get /fhir/Patient/*")
        }
    assert "patch /api/v1/assessments/*/" in places(replies, "write", names_ours)
    assert "get /api/v1/photographs/*/picture/" in places(replies, "photographs", shows_ours)


@pytest.mark.one_database
def test_the_walk_finds_each_kind_of_fault_with_no_limit_and_no_trail(centres, monkeypatch):
    monkeypatch.setattr("bcct_app.audit.trail.record_read", lambda **_: None)
    wanted = re.compile(
        r"/(patients|assessments/\*/report.pdf|patients/\*/operation|api/v1/removals"
        r"|api/v1/assessments/\*|api/v1/photographs/\*/picture|outcomes/tables.csv)/?$"
    )
    table = {a: who for a, who in centres.table.items() if wanted.match(UUID.sub("*", a))}
    unlimited = walkers(centres, [])
    replies = walk(table, unlimited)
    found = UUID.sub("*", "\n".join(leaks(centres, replies)))

    for fault in (
        "get /patients/ as clinician shows",
        "get /assessments/*/report.pdf as clinician shows ['SECRET",
        "get /api/v1/removals/ as read shows ['*'",
        "get /api/v1/photographs/*/picture/ as photographs shows ['her picture']",
        "get /patients/ as clinician leaves off the trail ['",
        "get /assessments/*/report.pdf as clinician leaves off the trail ['",
        "get /api/v1/assessments/*/ as read leaves off the trail ['",
        "get /api/v1/photographs/*/picture/ as photographs leaves off the trail ['a picture']",
        "post /patients/*/operation/ as clinician changes their rows",
        "patch /api/v1/assessments/*/ as write changes their rows",
    ):
        assert fault in found
    centres.remove_theirs()
    without = walk(table, unlimited, naming_her=False)
    assert "'/outcomes/tables.csv') differs" in "\n".join(differences(replies, without))
