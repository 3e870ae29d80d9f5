"""A slip in an address is answered in the API's own format."""

from tests.api.clients import refusal
from tests.api.fhir.conftest import MEDIA_TYPE


def test_no_address_near_an_api_gives_a_page_or_a_redirect(api, client):
    for method in (client.get, client.post):
        for address in ("/fhir", "/fhir/", "/fhir/metadata/", "/fhir/Observation/_search/"):
            response = method(address, headers=api.headers)
            assert (response.status_code, response["Content-Type"]) == (404, MEDIA_TYPE)
        for address in ("/api", "/api/", "/api/v2/score/", "/api/v1/score", "/api/v1/schema"):
            assert refusal(method(address, headers=api.headers)) == (404,)
    assert refusal(api.post("/api/v1")) == (405,)
    assert client.get("/apiary/")["Content-Type"].startswith("text/html")


def test_the_index_leads_to_the_docs_with_a_key_or_without(api, client):
    for address in ("/api/v1", "/api/v1/"):
        assert api.get(address).json()["docs"] == "http://localhost/api/v1/docs/"
        response = client.get(address)
        assert refusal(response) == (401,)
        assert "http://testserver/api/v1/docs/" in response.json()["detail"]
