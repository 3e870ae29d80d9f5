from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from bcct_app.accounts.keys import create_key
from tests.factories import ACTOR

CASE = {"lbc": 1.2, "scar": 1, "colour": 1}
ASSESSMENT = {"patient_id": "P1", "assessed_on": "2024-03-14", **CASE}


class Api:
    """A hospital system with a key of its own. Headers are keywords: `if_match='"1"'`."""

    def __init__(self, scope="write", name=None, centres=()):
        self.name = name or str(uuid4())
        key = create_key(actor=ACTOR, name=self.name, scope=scope, centres=centres)
        self.headers = {"Authorization": f"Bearer {key}", "Host": "localhost"}

    def get(self, route, **query):
        return Client().get(_address(route), query or None, headers=self.headers)

    def post(self, route, body=None, **headers):
        return self._send("post", route, body or {}, headers, content_type="application/json")

    def patch(self, route, body, **headers):
        return self._send("patch", route, body, headers, content_type="application/json")

    def upload(self, text, headers=None, **options):
        file = SimpleUploadedFile("synthetic.csv", text.encode())
        return self._send("post", "imports/", {"file": file, **options}, headers or {})

    def add_photograph(self, content, headers=None, **values):
        body = {"file": SimpleUploadedFile("synthetic.jpg", content), **values}
        return self._send("post", "photographs/", body, headers or {})

    def everything(self, route, **query):
        """The rows of every page, and the `as_of` of the last."""
        page = self.get(route, **query).json()
        rows = page["results"]
        while page["next"]:
            page = self.get(page["next"]).json()
            rows += page["results"]
        return rows, page["as_of"]

    def _send(self, method, route, body, headers, **options):
        headers = self.headers | {name.replace("_", "-"): each for name, each in headers.items()}
        return getattr(Client(), method)(_address(route), body, headers=headers, **options)


def refusal(response):
    """The status of a problem, then each field that it names."""
    problem = response.json()
    assert response["Content-Type"] == "application/problem+json"
    assert problem["status"] == response.status_code
    return problem["status"], *(error["field"] for error in problem["errors"])


def _address(route):
    return route if route.startswith(("/", "http")) else f"/api/v1/{route}"
