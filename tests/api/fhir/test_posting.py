from datetime import date

import pytest

from bcct_app.audit.models import Event
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment, Patient, Visit
from tests.api.fhir.examples import code_of, component, concept, measure, observation, site
from tests.api.fhir.validation import parts
from tests.factories import assess

MRN = "urn:oid:2.999.1"
LBC = measure("lbc", 1.2, "cm")
EXTENSION = [{"url": "urn:oid:2.999.2", "valueBoolean": True}]
FOCUS = "http://hl7.org/fhir/StructureDefinition/observation-focusCode"
HL7 = "http://terminology.hl7.org/CodeSystem/"
ABSENCES = f"{HL7}data-absent-reason"
ABSENT = concept("unknown", ABSENCES)
FULL = observation(
    measure("lbc", 12.3, "mm", unit="millimetres"),
    measure("bad", 110.1, "mm2"),
    component("bra", valueQuantity={"value": 7, "unit": "mm"}),
    component("scar", valueInteger=1),
    measure("colour", 0.5, "{score}"),
    component("unr", dataAbsentReason=ABSENT),
    component("reference-grade", valueCodeableConcept=concept("fair")),
    component("patient-opinion", valueCodeableConcept=concept("excellent")),
    component("visit", valueString="year 2"),
    component("surgery-date", valueDateTime="2022-02-01"),
    component("radiotherapy-end", valueDateTime="2022-04-01"),
    performer=[{"display": "ana"}],
    bodySite=site("73056007"),
    note=[{"text": "Seroma"}, {"text": "Drained", "authorString": "Rui"}],
    id="theirs",
)


def places(response):
    return [place for issue in response.json()["issue"] for place in issue["expression"]]


def during(**period):
    return observation(effectiveDateTime=None, effectivePeriod=period)


def known_by(**identifier):
    return observation(subject={"identifier": {"value": "P1", **identifier}})


def test_everything_posted_is_stored_with_millimetres_converted_exactly(fhir):
    response = fhir.post(FULL)
    assert response.status_code == 201
    assessment = Assessment.objects.get()
    stored = fields.assessment_values(assessment) | fields.patient_values(assessment.visit.patient)
    assert fields.filled(stored) == {
        "patient_id": "P1",
        "assessed_on": date(2024, 3, 14),
        "visit": "year 2",
        "operator": "ana",
        "treated_side": "right",
        "surgery_date": date(2022, 2, 1),
        "radiotherapy_end": date(2022, 4, 1),
        "grade": "fair",
        "patient_opinion": "excellent",
        "notes": "Seroma\n\nDrained (Rui)",
        **{"lbc": 1.23, "bad": 1.101, "bra": 0.7, "scar": 1, "colour": 0.5},
    }
    assert Event.objects.get(action="assessment.recorded").actor == "key:ehr-write"


def test_the_answer_is_the_graded_observation_at_its_location(fhir):
    response = fhir.post(observation())
    assert code_of(response.json()["valueCodeableConcept"]) == "good"
    assert response["Location"].endswith(f"/fhir/Observation/{response.json()['id']}/_history/1")
    again = fhir.get(response["Location"])
    assert again.json() == response.json()
    assert (response["ETag"], response["Last-Modified"]) == ('W/"1"', again["Last-Modified"])


def test_a_retry_stores_nothing_more_and_different_values_conflict(fhir):
    keyed = {"headers": {"Idempotency-Key": "one"}}
    first, replay = fhir.post(observation(), **keyed), fhir.post(observation(), **keyed)
    assert (replay.status_code, replay.json()) == (201, first.json())
    for header in ("Content-Type", "Location", "ETag", "Last-Modified"):
        assert replay[header] == first[header]
    assert fhir.post(FULL, **keyed).status_code == 422
    assert fhir.post(observation()).status_code == 200
    assert fhir.post(observation(measure("lbc", 2, "cm"))).status_code == 409
    assert Assessment.objects.get().lbc == 1.2


def test_a_prediction_sent_back_never_becomes_a_reference_grade(fhir):
    graded = fhir.post(observation()).json()
    response = fhir.post(graded | {"effectiveDateTime": "2024-03-15"})
    assert (response.status_code, places(response)) == (422, ["Observation.valueCodeableConcept"])
    assert [visit.grade for visit in Visit.objects.all()] == [""]


def test_what_cannot_be_kept_is_refused_by_its_place(fhir):
    first = "component[0]"
    grade = {"valueCodeableConcept": concept("good")}
    cases = [
        (observation(status="entered-in-error"), "status"),
        (observation(status="preliminary"), "status"),
        (observation(code=concept("reference-grade")), "code"),
        (observation(modifierExtension=EXTENSION), "modifierExtension"),
        (observation(extension=[{"url": FOCUS, "valueString": "Her implant"}]), "extension[0]"),
        (
            observation(contained=[{"modifierExtension": EXTENSION}]),
            "contained[0].modifierExtension",
        ),
        (observation(contained=[{"resourceType": "Bundle", "entry": [{}]}]), "contained[0]"),
        (observation(specimen={"display": "Excised tissue"}), "specimen"),
        (observation(hasMember=[{"reference": "Observation/scar"}]), "hasMember"),
        (observation(valueString="Good"), "valueString"),
        (observation(bodysite=site("73056007")), "bodysite"),
        (observation(dataAbsentReason=concept("error", ABSENCES)), "dataAbsentReason"),
        (observation(effectiveInstant="2024-03-15T09:30:00Z"), "effectiveInstant"),
        (during(start="2024-03-14", end="2024-03-15"), "effectivePeriod"),
        (during(start="2024-03-14T23:50:00Z", end="2024-03-15T00:10:00Z"), "effectivePeriod"),
        (during(start="2024-03", end="2024-03"), "effectivePeriod.start"),
        (during(), "effectivePeriod"),
        (observation(effectiveDateTime="9999-12-31T23:59:59-14:00"), "effectiveDateTime"),
        (observation(effectiveDateTime="0001-01-01T00:00:00Z"), "effectiveDateTime"),
        (observation(LBC | {"interpretation": [concept(">", MRN)]}), f"{first}.interpretation[0]"),
        (observation(implicitRules="urn:oid:2.999.3"), "implicitRules"),
        (observation(_status={"modifierExtension": EXTENSION}), "_status.modifierExtension"),
        (observation(text={"status": "additional", "div": "<div>Seroma</div>"}), "text"),
        (observation(focus=[{"display": "Her sister"}]), "focus"),
        (observation(effectiveDateTime="2024-03"), "effectiveDateTime"),
        (observation(effectiveDateTime="2024-03-14T09:30:00"), "effectiveDateTime"),
        (observation(effectiveDateTime="2999-03-14"), "effectiveDateTime"),
        (observation(subject=None), "subject"),
        (observation(subject={"reference": "Patient/P1"}), "subject.reference"),
        (observation(subject={"type": "Group", "identifier": {"value": "P1"}}), "subject.type"),
        (observation(performer=[{"display": "ana"}, {"display": "rui"}]), "performer[1]"),
        (observation(performer=[{"reference": "Practitioner/7"}]), "performer[0].display"),
        (observation(bodySite=site("76752008")), "bodySite"),
        (observation(bodySite={"text": "left"}), "bodySite"),
        (observation(measure("color", 1, "1")), f"{first}.code"),
        (observation(measure("panel-scar", 1, "1")), f"{first}.code"),
        (observation(component("predicted-grade", **grade)), f"{first}.code"),
        (observation(LBC | {"code": concept("lbc", MRN)}), f"{first}.code"),
        (observation(LBC, LBC), "component[1]"),
        (observation(component("lbc")), first),
        (observation(measure("lbc", 26, "cm")), first),
        (observation(measure("lbc", 10**400, "mm")), first),
        (observation(LBC | {"modifierExtension": EXTENSION}), f"{first}.modifierExtension"),
        (observation(LBC | {"dataAbsentReason": ABSENT}), f"{first}.valueQuantity"),
        (observation(component("lbc", valueInteger=1)), f"{first}.valueInteger"),
        (observation(component("lbc", valueQuantity={"value": 1})), f"{first}.valueQuantity"),
        (observation(measure("lbc", 1, "[in_i]")), f"{first}.valueQuantity"),
        (observation(measure("lbc", 1, "cm2")), f"{first}.valueQuantity"),
        (observation(measure("plbc", 1, "%")), f"{first}.valueQuantity"),
        (observation(measure("lbc", 1, "cm", unit="mm")), f"{first}.valueQuantity.unit"),
        (observation(measure("lbc", 1, "cm", system=MRN)), f"{first}.valueQuantity.system"),
        (observation(measure("lbc", "1", "cm")), f"{first}.valueQuantity.value"),
        (observation(measure("lbc", 1, "cm", comparator="<")), f"{first}.valueQuantity.comparator"),
    ]
    for resource, place in cases:
        response = fhir.post(resource)
        assert response.status_code == 422, place
        assert places(response) == [f"Observation.{place}"]
    assert not Patient.objects.exists()


def test_a_part_of_the_wrong_type_is_refused_wherever_it_is(fhir):
    def spoilt(value, target):
        if value is target:
            return [True] if isinstance(value, dict) else {"value": True}
        if isinstance(value, dict):
            return {name: spoilt(each, target) for name, each in value.items()}
        return [spoilt(each, target) for each in value] if isinstance(value, list) else value

    whole = {name: FULL[name] for name in FULL if name != "id"}
    whole["component"] = [each for each in FULL["component"] if "dataAbsentReason" not in each]
    for part in list(parts(whole))[1:]:
        assert fhir.post(spoilt(whole, part)).status_code == 422, part


def test_a_body_site_that_contradicts_the_stored_side_is_a_conflict(fhir):
    assess(treated_side="left", visit="year 1")
    response = fhir.post(observation(bodySite=site("73056007")))
    assert (response.status_code, places(response)) == (409, ["Observation.bodySite"])
    assert Assessment.objects.count() == 1


@pytest.mark.parametrize(
    ("zone", "time", "day"),
    [
        ("UTC", "2024-03-14T23:30:00-05:00", "2024-03-14"),
        ("UTC", "2024-03-14T00:30:00.123+11:00", "2024-03-14"),
        ("Australia/Sydney", "2024-03-13T22:00:00Z", "2024-03-14"),
        ("America/Los_Angeles", "2024-03-15T00:30:00+00:00", "2024-03-14"),
    ],
)
def test_a_time_gives_the_day_that_it_was_in_the_clinic(fhir, settings, zone, time, day):
    settings.TIME_ZONE = zone
    assert fhir.post(observation(effectiveDateTime=time)).json()["effectiveDateTime"] == day


def test_the_subject_may_be_a_reference_to_one_of_our_patients(fhir):
    hers = f"Patient/{assess('P7').visit.patient.public_id}"
    for reference in (hers, f"http://testserver/fhir/{hers}"):
        answer = fhir.post(observation(subject={"reference": reference})).json()
        assert answer["subject"] == {"reference": hers, "identifier": {"value": "P7"}}
    for subject in (
        {"reference": f"http://elsewhere.example/fhir/{hers}"},
        {"reference": hers, "identifier": {"value": "P8"}},
    ):
        assert fhir.post(observation(subject=subject)).status_code == 422


def test_an_identifier_counts_only_in_the_system_that_the_unit_has_named(fhir, settings):
    subject = {"identifier": {"system": MRN, "value": "P1"}}
    assert "BCCT_FHIR_IDENTIFIER_SYSTEM" in fhir.post(observation(subject=subject)).text
    settings.FHIR_IDENTIFIER_SYSTEM = "urn:oid:2.999.9"
    assert places(fhir.post(observation(subject=subject))) == [
        "Observation.subject.identifier.system"
    ]
    settings.FHIR_IDENTIFIER_SYSTEM = MRN
    answer = fhir.post(observation(subject=subject)).json()
    assert answer["subject"]["identifier"] == subject["identifier"]


def test_a_conditional_create_is_refused_and_not_done_unconditionally(fhir):
    assert fhir.post(observation(), headers={"If-None-Exist": "identifier=7"}).status_code == 400
    assert fhir.post(observation(), "Observation?identifier=7").status_code == 400
    assert not Patient.objects.exists()


def test_what_leaves_the_meaning_alone_is_accepted_and_changes_nothing(fhir):
    plain = fhir.post(observation()).json()
    extended = {"id": "a", "extension": EXTENSION}
    commentary = {"interpretation": [concept("N", MRN)], "referenceRange": [{"text": "Under 2"}]}
    lbc = measure("lbc", 1.2, "cm", _value=extended, **extended) | extended | commentary
    elsewhere = {"reference": "Media/1"}
    harmless = [
        observation(_status=extended, _effectiveDateTime=extended, **extended, **commentary),
        observation(lbc, *observation()["component"][1:]),
        observation(method={"text": "Tape"}, device=elsewhere, dataAbsentReason=ABSENT),
        observation(derivedFrom=[elsewhere], basedOn=[elsewhere], partOf=[elsewhere]),
        observation(contained=[{"resourceType": "Device", "id": "camera"}]),
        observation(text={"status": "extensions", "div": "<div>Measured</div>"}),
        observation(meta={"profile": [MRN, MRN], "_profile": [None, extended]}),
        observation(meta={"tag": [{"system": MRN, "code": "T"}]}),
        observation(meta={"security": [{"system": f"{HL7}v3-Confidentiality", "code": "N"}]}),
        observation(effectiveDateTime=None, effectiveInstant="2024-03-14T09:30:00.000Z"),
        during(start="2024-03-14T09:30:00+01:00", end="2024-03-14T09:45:00+01:00"),
        during(start="2024-03-14", end="2024-03-14"),
        known_by(use="official", type=concept("MR", f"{HL7}v2-0203"), **extended),
        during(start="2024-03-14T09:30:00+01:00"),
        during(end="2024-03-14"),
        observation(meta={"tag": [{"system": f"{HL7}v3-ObservationValue", "code": "SUBSETTED"}]}),
        known_by(use="usual", type={"text": "Hospital number"}),
        known_by(use="secondary", type=concept("MRN", MRN), assigner={"display": "A hospital"}),
        known_by(period={"start": "2001", "end": "9999-12-31"}),
    ]
    for resource in harmless:
        response = fhir.post(resource)
        assert (response.status_code, response.json()) == (200, plain), resource


@pytest.mark.parametrize("system", [{}, {"system": MRN}])
def test_a_number_that_may_be_someone_elses_is_never_filed_under_her(fhir, settings, system):
    settings.FHIR_IDENTIFIER_SYSTEM = MRN
    hers = {"reference": f"Patient/{assess('P1', visit='year 1').visit.patient.public_id}"}
    translated = [{"system": f"{HL7}v2-0203", "code": "VN"}, {"system": MRN, "code": "MR"}]
    for name, value in [
        ("use", "old"),
        ("type", concept("SS", f"{HL7}v2-0203")),
        ("type", concept("BR", "http://hl7.org/fhir/v2/0203")),
        ("type", {"coding": translated}),
        ("type", {"text": "Passport"}),
        ("type", {"coding": [{"code": "SS"}]}),
        ("type", {"coding": [{"system": MRN, "code": "7", "display": "Visit number"}]}),
        ("period", {"end": "2024-06-30"}),
        ("period", {"start": "2999"}),
        ("period", {"end": "last year"}),
    ]:
        for reference in ({}, hers):
            subject = {"identifier": {"value": "P1", name: value, **system}, **reference}
            response = fhir.post(observation(subject=subject))
            assert places(response) == [f"Observation.subject.identifier.{name}"], value
    assert Assessment.objects.count() == 1


@pytest.mark.parametrize("text", ["Número do processo", "Laboratory number", "Patient lab number"])
def test_a_type_that_is_not_understood_needs_our_system(fhir, settings, text):
    settings.FHIR_IDENTIFIER_SYSTEM = MRN
    kind = {"text": text}
    assert places(fhir.post(known_by(type=kind))) == ["Observation.subject.identifier.type"]
    assert fhir.post(known_by(type=kind, system=MRN)).status_code == 201


def test_the_unit_can_say_which_numbers_are_its_own(fhir, settings):
    settings.FHIR_IDENTIFIER_SYSTEM = MRN
    national = concept("NH", f"{HL7}v2-0203")
    assert places(fhir.post(known_by(type=national))) == ["Observation.subject.identifier.type"]
    assert fhir.post(known_by(type=national, system=MRN)).status_code == 201
    settings.FHIR_IDENTIFIER_TYPES = ["NH"]
    kinds = [national, concept("MR", f"{HL7}v2-0203"), {"text": "Hospital number"}]
    assert [fhir.post(known_by(type=kind)).status_code for kind in kinds] == [200, 422, 422]


def test_a_temporary_number_is_taken_with_a_warning(fhir):
    response = fhir.post(known_by(use="temp"))
    assert response.status_code == 201
    assert "sent as temporary" in response.json()["note"][-1]["text"]


def test_only_the_demonstration_takes_test_data_and_nothing_takes_a_restricted_copy(fhir, settings):
    htest = {"system": f"{HL7}v3-ActReason", "code": "HTEST"}
    restricted = {"system": f"{HL7}v3-Confidentiality", "code": "R"}
    labels = [
        htest,
        {"code": "HTEST"},
        {"system": f"{HL7}v3-ActReason", "code": "TRAIN"},
        {"system": f"{HL7}v2-0103", "code": "D"},
    ]
    for kind, refused in (("tag", labels), ("security", [*labels, restricted])):
        for label in refused:
            meta = {kind: [label]}
            assert places(fhir.post(observation(meta=meta))) == [f"Observation.meta.{kind}[0]"]
            inside = fhir.post(observation(contained=[{"resourceType": "Media", "meta": meta}]))
            assert places(inside) == [f"Observation.contained[0].meta.{kind}[0]"]
    entry = [{"resource": observation(), "request": {"method": "POST", "url": "Observation"}}]
    bundle = {"resourceType": "Bundle", "type": "batch", "meta": {"tag": [htest]}, "entry": entry}
    assert fhir.post(bundle).status_code == 422
    assert "no batch" in fhir.post(bundle, "").text
    assert not Patient.objects.exists()

    settings.DEMO = True
    assert fhir.post(observation(meta={"tag": [htest], "security": [htest]})).status_code == 201
    assert fhir.post(observation(meta={"security": [restricted]})).status_code == 422
