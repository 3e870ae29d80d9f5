"""Synthetic resources, written as a sender would write them."""

# Spelt out, because other systems have stored it: it must never change.
BCCT = "urn:uuid:75d6b0f3-05f5-45ce-8f23-53489b81e202"
UCUM = "http://unitsofmeasure.org"


def concept(code, system=BCCT):
    return {"coding": [{"system": system, "code": code}]}


def site(code):
    return concept(code, "http://snomed.info/sct")


def component(code, **value):
    return {"code": concept(code), **value}


def measure(name, value, code, **more):
    return component(name, valueQuantity={"value": value, "system": UCUM, "code": code, **more})


def observation(*components, **elements):
    """One that the published rule grades Good, unless it is given components of its own."""
    usual = [measure("lbc", 1.2, "cm"), measure("scar", 1, "1"), measure("colour", 1, "1")]
    return {
        "resourceType": "Observation",
        "status": "final",
        "code": concept("predicted-grade"),
        "subject": {"identifier": {"value": "P1"}},
        "effectiveDateTime": "2024-03-14",
        "component": list(components) or usual,
    } | elements


def code_of(concept):
    (coding,) = concept["coding"]
    return coding["code"]


def components_of(observation):
    """Each component's value, by its code."""
    return {code_of(each["code"]): [*each.values()][1] for each in observation["component"]}
