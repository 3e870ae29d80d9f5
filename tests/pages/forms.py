"""Sending the patient's pages what a browser would."""

import html
import re

from tests.factories import fresh

NEW, PREVIEW = "/assessments/new/", "/assessments/new/preview/"
ENTRY = {
    "patient_id": "0012",
    "assessed_on": "2024-03-14",
    "lbc": "1,2",
    "scar_word": "1",
    "colour_mean": "1.0",
}


def value_of(name, response):
    return re.search(rf'name="{name}" value="([^"]*)"', response.text)[1]


def correction(assessment, **changes):
    return ENTRY | {"reason": "A slip", "revision": fresh(assessment).revision} | changes


def move(assessment, patient_id, **changes):
    """The address and the form that move it to another patient."""
    form = {
        "patient_id": patient_id,
        "assessed_on": assessment.visit.date,
        "visit": assessment.visit.label,
        "reason": "Wrong patient",
        "revision": fresh(assessment).revision,
    }
    return f"{assessment.get_absolute_url()}move/", form | changes


def confirmed(client, url, form):
    """Send it, and send it again with whatever it queried confirmed."""
    token = value_of("confirmed", client.post(url, form))
    return client.post(url, form | {"confirmed": token}, follow=True)


def words(response):
    """What the main part of the page says."""
    main = re.search(r"<main.*</main>", response.text, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", main)).split())
