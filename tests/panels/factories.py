"""Synthetic panels, made through the product's own write functions."""

from datetime import date

from django.contrib.auth.models import Group
from django.test import Client
from django.urls import reverse

from bcct_app.accounts.models import User
from bcct_app.panels import finishing, raters, rating, rounds, setup
from bcct_app.panels.models import Panel
from bcct_app.patients.models import Visit
from bcct_app.photographs.models import Purpose
from tests.factories import ACTOR, assess
from tests.photographs.factories import photograph

LETTERS = {"E": "excellent", "G": "good", "F": "fair", "P": "poor", "?": "cannot_assess", " ": ""}
DIGITS = {"0": "none", "1": "mild", "2": "marked", "?": "cannot_assess"}


def visit(patient_id="P1", **values):
    """Measured, photographed, and with consent to outside review."""
    made = assess(patient_id, **values).visit
    photograph(patient_id, consents=list(Purpose), assessed_on=made.date, visit=made.label)
    return stored(made)


def stored(visit):
    return Visit.objects.get(pk=visit.pk)


def panel(*visits, seats=4, opened=True, **settings):
    settings.setdefault("name", f"Panel {Panel.objects.count() + 1}")
    made = setup.create_panel(actor=ACTOR, visits=visits, **settings)
    for number in range(1, seats + 1):
        raters.add_rater(actor=ACTOR, panel=made, name=f"simulated-{number}")
    if opened:
        open_next(made)
    return Panel.objects.get(pk=made.pk)


def open_next(panel):
    return rounds.open_round(actor=ACTOR, panel=panel, number=panel.rounds.count() + 1)


def close(panel):
    rounds.close_round(actor=ACTOR, round=panel.open_round)


def rate(panel, visit, grades, scar="", colour=""):
    """A letter for each rater in turn: "GG?F" is Good, Good, cannot assess and Fair."""
    case, current = panel.cases.get(visit=visit), panel.open_round
    for place, rater in enumerate(panel.raters.all()):
        letters = {"grade": grades, "scar": scar, "colour": colour}
        answers = {name: LETTERS[text[place : place + 1] or " "] for name, text in letters.items()}
        if any(answers.values()):
            rating.save_rating(actor=ACTOR, rater=rater, round=current, case=case, answers=answers)


def pair(patient_id="P1", **treatment):
    """Her baseline and her visit at two years, as `visit` makes them."""
    baseline = visit(patient_id, visit="baseline", assessed_on=date(2022, 3, 14), **treatment)
    return baseline, visit(patient_id, visit="year 2")


def change_panel(*later, seats=3, **settings):
    return panel(*later, seats=seats, baseline_label="baseline", **settings)


def compare(panel, later, digits):
    """A digit for each rater in turn: "012?" is none, mild, marked and cannot assess."""
    case, current = panel.cases.get(visit=later), panel.open_round
    for rater, digit in zip(panel.raters.all(), digits, strict=False):
        answers = {"change": DIGITS[digit]}
        rating.save_rating(actor=ACTOR, rater=rater, round=current, case=case, answers=answers)


def finish(panel, **options):
    if panel.open_round:
        close(panel)
    previewed = finishing.fingerprint(finishing.changes(panel))
    finishing.finish_panel(actor=ACTOR, panel=panel, previewed=previewed, **options)


def rated_and_finished(visit, *letters):
    made = panel(visit)
    rate(made, visit, *letters)
    finish(made)
    return made


def seated(panel, username="ana", role="rater"):
    """A signed-in client whose account has a seat. It has its `user` and `rater`."""
    client = Client()
    client.user, _ = User.objects.get_or_create(username=username)
    client.user.groups.add(Group.objects.get(name=role))
    client.rater = raters.add_rater(actor=ACTOR, panel=panel, name=username, user=client.user)
    client.force_login(client.user)
    return client


def url(name, row, *more):
    return reverse(name, args=[row.public_id, *more])
