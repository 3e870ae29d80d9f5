"""Which of her visits can be set side by side, and which two are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django import forms

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.clinical.eligibility import Standing
from bcct_app.core.forms import Form
from bcct_app.patients.change import last_graded_before
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.photographs import measured
from bcct_app.photographs.models import Photograph, View

BEFORE_SURGERY = (Standing.BEFORE_SURGERY, Standing.LABELLED_BEFORE_SURGERY)
GONE = (
    "That visit is not among hers that have measures or a photograph. It may have been withdrawn "
    "or moved. Choose another."
)
BLINDED = (
    "You are an observer in a queue that holds one of these visits. "
    "They can be set side by side once you have finished reading it."
)


@dataclass(frozen=True)
class Candidate:
    """A visit that has measures, or a photograph from the front."""

    visit: Visit
    assessments: Sequence[Assessment]  # Its live ones.
    has_photograph: bool
    has_withdrawn: bool

    @property
    def marked(self) -> list[Assessment]:
        return [each for each in self.assessments if each.landmarks]

    @property
    def means(self) -> dict[str, float]:
        """Each measure, over the assessments that have it."""
        inputs = [each.inputs for each in self.assessments]
        names = {name for each in inputs for name in each}
        return {name: fmean(each[name] for each in inputs if name in each) for name in names}


Pair = tuple[Candidate, Candidate]


def candidates_of(actor: trail.Actor, patient: Patient) -> list[Candidate]:
    """Oldest first."""
    hers = Assessment.objects.visible_to(actor).filter(visit__patient=patient)
    assessments = list(hers.by_date().for_grading())
    frontal = Photograph.objects.visible_to(actor).filter(visit__patient=patient, view=View.FRONT)
    photographed = set(frontal.values_list("visit_id", flat=True))
    candidates = []
    for visit in patient.visits_by_date:
        own = [each for each in assessments if each.visit_id == visit.pk]
        live = [each for each in own if not each.withdrawn_at]
        if live or visit.pk in photographed:
            candidates.append(Candidate(visit, live, visit.pk in photographed, live != own))
    return sorted(candidates, key=lambda each: each.visit.standing not in BEFORE_SURGERY)


def latest_pair(candidates: Sequence[Candidate]) -> Pair | None:
    """The latest two that are marked; failing that, measured; failing that, photographed."""
    marked = [each for each in candidates if each.marked]
    measured = [each for each in candidates if each.assessments]
    for group in (marked, measured, candidates):
        if len(group) > 1:
            return group[-2], group[-1]
    return None


def with_visit_before(candidates: Sequence[Candidate], assessment: Assessment) -> Pair | None:
    """Its visit, and the last before it that was graded; or else measured, or photographed."""
    for place, later in enumerate(candidates):
        if place and assessment in later.assessments:
            before = candidates[:place]
            measured = [each for each in before if each.assessments]
            theirs = [one for each in before for one in each.assessments]
            last = last_graded_before(later.visit, theirs)
            graded = [each for each in measured if each.visit == last]
            return (graded or measured or before)[-1], later
    return None


def is_blinded(user: User, pair: Pair) -> bool:
    return any(measured.is_blind_to(user, each.visit) for each in pair)


def query_for(pair: Pair, assessment: Assessment | None = None) -> dict[str, str]:
    """What a `PairForm` reads from an address."""
    query = {"earlier": str(pair[0].visit.public_id), "later": str(pair[1].visit.public_id)}
    if assessment:
        query["assessment"] = str(assessment.public_id)
    return query


class PairForm(Form):
    earlier = forms.ChoiceField(label="Earlier visit", error_messages={"invalid_choice": GONE})
    later = forms.ChoiceField(label="Later visit", error_messages={"invalid_choice": GONE})
    # Whose outlines to draw, where several people marked a visit.
    assessment = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, query: Mapping[str, Any], candidates: Sequence[Candidate]) -> None:
        if "earlier" not in query and "later" not in query and (pair := latest_pair(candidates)):
            query = query_for(pair)
        super().__init__(query)
        self.candidates = {str(each.visit.public_id): each for each in candidates}
        choices = [(key, each.visit.title) for key, each in self.candidates.items()]
        for name in ("earlier", "later"):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["earlier"] == self.cleaned_data["later"]:
            self.add_error("later", "Choose two different visits.")

    @property
    def pair(self) -> Pair:
        """In order of time, whichever way round they were chosen."""
        chosen = (self.cleaned_data["earlier"], self.cleaned_data["later"])
        earlier, later = (each for key, each in self.candidates.items() if key in chosen)
        return earlier, later

    @property
    def preferred(self) -> Assessment | None:
        for candidate in self.pair:
            for each in candidate.marked:
                if str(each.public_id) == self.cleaned_data["assessment"]:
                    return each
        return None
