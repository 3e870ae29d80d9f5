import html
import re

from django.contrib.sessions.models import Session

from bcct_app.panels.setup import create_panel
from tests.factories import ACTOR, assess


def search(client, text):
    return client.post("/patients/", {"q": text}).url


def found(response):
    return [patient.identifier for patient, _ in response.context["rows"]]


def test_no_address_holds_the_identifier_and_paging_and_export_keep_the_search(data_manager):
    assess("other")
    for number in range(26):
        assess(f"SECRET-{number:02}")
    first = data_manager.get(address := search(data_manager, "secret-"))
    links = [html.unescape(link) for link in re.findall(r'(?:href|action)="([^"]+)"', first.text)]
    assert "secret" not in " ".join([address, *links]).lower()
    assert "secret" not in str([each.get_decoded() for each in Session.objects.all()])

    following = next(link for link in links if "page=2" in link)
    assert found(data_manager.get(f"/patients/{following}")) == ["SECRET-00"]
    export = next(link for link in links if link.startswith("/export/"))
    content = data_manager.post(export, {"format": "csv"}).getvalue()
    assert (content.count(b"SECRET-"), content.count(b"\nother")) == (26, 0)


def test_a_search_ignores_case_and_takes_no_wildcard(clinician):
    for name in ("P07", "100%", "患者"):
        assess(name)
    for text, name in (("p0", "P07"), ("%", "100%"), ("患", "患者")):
        assert found(clinician.get(search(clinician, text))) == [name]
    assert "at most 100 characters" in clinician.post("/patients/", {"q": "x" * 101}).text


def test_an_address_from_another_session_reveals_nothing_and_exports_nobody(client_as):
    assess("SECRET")
    address, later = search(client_as("data_manager"), "SECRE"), client_as("data_manager")
    for stale in (address, "/patients/?search=é"):
        page = later.get(stale).text
        assert "earlier session" in page
        assert "SECRET" not in page
    export = later.post(address.replace("/patients/", "/export/"), {"format": "csv"})
    assert export.url.startswith("/patients/")


def test_choosing_a_panels_visits_searches_in_the_same_way(data_manager):
    visit = assess("SECRET").visit
    assess("other")
    page = f"{create_panel(actor=ACTOR, name='Panel').get_absolute_url()}visits/"
    address = data_manager.post(page, {"q": "secret", "photographs": "any"}).url
    assert "secret" not in address.lower()
    assert list(data_manager.get(address).context["page"]) == [visit]
