import pytest
from django.test import Client

from bcct_app.accounts.keys import create_key
from tests.api.fhir.validation import validate
from tests.factories import ACTOR

MEDIA_TYPE = "application/fhir+json"


class Caller:
    """A hospital system. Every answer that it gets has to be a valid resource."""

    def __init__(self, scope=None, centres=()):
        name = "-".join([f"ehr-{scope}", *centres])
        key = scope and create_key(actor=ACTOR, name=name, scope=scope, centres=centres)
        self.client = Client(headers={"Authorization": f"Bearer {key}"} if key else {})

    def send(self, method, address, *arguments, **options):
        address = address if address.startswith("http") else f"/fhir/{address}"
        response = getattr(self.client, method)(address, *arguments, **options)
        resource = validate(response.json())
        assert (resource["resourceType"] == "OperationOutcome") == (response.status_code >= 400)
        return response

    def get(self, address, **options):
        return self.send("get", address, **options)

    def post(self, resource, address="Observation", content_type=MEDIA_TYPE, **options):
        return self.send("post", address, resource, content_type, **options)

    def read(self, address):
        response = self.get(address)
        assert response.status_code == 200, response.json()
        return response.json()

    def pages(self, address):
        while address:
            bundle = self.read(address)
            yield [entry["resource"]["id"] for entry in bundle.get("entry", [])]
            address = {link["relation"]: link["url"] for link in bundle["link"]}.get("next")

    def ids(self, address):
        return [id for page in self.pages(address) for id in page]


@pytest.fixture
def fhir(db):
    return Caller("write")
