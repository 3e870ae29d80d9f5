import pytest
import requests
from fhirpy import SyncFHIRClient
from fhirpy.base.exceptions import OperationOutcome, ResourceNotFound

from tests.api.fhir.examples import code_of, measure, observation
from tests.api.fhir.validation import validate
from tests.system.manual import run_examples


def test_fhirpy_creates_searches_and_pages_and_the_manuals_examples_run(installation):
    key = installation.run("create_api_key", "fhirpy").stdout.strip()
    server = installation.serve(command="web")
    client = SyncFHIRClient(f"{server.url}/fhir", authorization=f"Bearer {key}")

    def create(*components, **elements):
        return client.resource("Observation", **observation(*components, **elements)).save()

    first = create(effectiveDateTime="2020-03-14")
    assert code_of(first.valueCodeableConcept) == "good"
    assert first.device.to_resource().deviceName[0].name == "published-rule"
    patient = client.resources("Patient").search(identifier="P1").get()
    assert first.subject.to_resource().id == patient.id
    later = [create(subject=patient, effectiveDateTime=f"202{n}-03-14") for n in range(1, 5)]
    create(subject={"identifier": {"value": "P2"}})

    observations = client.resources("Observation")
    hers = observations.search(patient=patient).limit(2)
    assert (len(hers.fetch()), hers.count()) == (2, 5)
    assert [validate(each.serialize())["id"] for each in hers] == [
        each.id for each in (first, *later)
    ]
    recent = observations.search(patient__identifier="P1", date__ge="2022").sort("-date").limit(2)
    assert [each.effectiveDateTime[:4] for each in recent] == ["2024", "2023", "2022"]

    # fhirpy cannot post a search, but it follows the links of one.
    form = {"patient.identifier": "P1", "_count": 2}
    headers = {"Authorization": client.authorization}
    bundle = requests.post(f"{client.url}/Observation/_search", form, headers=headers).json()
    entries = bundle["entry"]
    while onward := [link["url"] for link in bundle["link"] if link["relation"] == "next"]:
        bundle = client.execute(*onward, method="get")
        entries += bundle["entry"]
    assert [entry["resource"]["id"] for entry in entries] == [each.id for each in hers]

    with pytest.raises(OperationOutcome, match="cm or mm"):
        create(measure("lbc", 1, "[in_i]"))
    with pytest.raises(ResourceNotFound):
        client.resources("Encounter").fetch()

    assert run_examples("fhir.md", installation, server) == 4
