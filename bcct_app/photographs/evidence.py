"""Running the proposer on the unit's marked photographs, and totalling its errors."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypedDict

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404
from django.urls import reverse

from bcct_app.audit import trail
from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import Marking, Origin
from bcct_app.clinical.marking_errors import Spread, point_errors, spread
from bcct_app.grading.grader import Grader
from bcct_app.jobs import queue
from bcct_app.jobs.attempts import Attempt
from bcct_app.jobs.models import UNFINISHED, Job
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, ProposalReport, Purpose, View

TASK = "bcct_app.photographs.evidence.make_report"
MOST_PHOTOGRAPHS = 500  # The latest. More would hold the worker up, and tell little more.
GROSS_ERROR_CM = 1
OPERATORS = "operators"  # Beside the origins: two people's markings, by hand, of one photograph.

_CHOSEN_BY_A_PERSON = ("scale_mark", "ruler", "scale_cm", "tilt_degrees")


class GroupFigures(TypedDict):
    counts: dict[str, int]
    errors: dict[str, Spread]


@dataclass
class _Group:
    counts: Counter[str] = field(default_factory=Counter)
    errors: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add_points(self, marking: Marking, reference: Marking) -> None:
        for kind, error in point_errors(marking, reference):
            self.errors[kind].append(error)

    @property
    def figures(self) -> GroupFigures:
        spreads = {kind: spread(errors) for kind, errors in self.errors.items()}
        return GroupFigures(counts=dict(self.counts), errors=spreads)


def markings(actor: trail.Actor) -> QuerySet[Assessment]:
    """Those with a scale, on a stored photograph of her own that may be shown."""
    return (
        Assessment.objects.visible_to(actor)
        .live()
        .filter(
            lbc__isnull=False,
            marked_on__photograph__in=consent.viewable(Purpose.CARE).filter(view=View.FRONT),
            marked_on__photograph__visit__patient=F("visit__patient"),
        )
    )


@transaction.atomic
def start(actor: trail.Actor) -> Job:
    if running := Job.objects.filter(task=TASK, state__in=UNFINISHED).first():
        return running
    job = queue.enqueue(actor=actor, title="Test the proposals", task=TASK, arguments={})
    trail.record(actor=actor, action="proposals.tested", subject=job)
    return job


def make_report(attempt: Attempt) -> None:
    """The job."""
    marked = markings(attempt.actor).select_related("visit")
    photographs = Photograph.objects.visible_to(attempt.actor).filter(
        pk__in=marked.values("marked_on__photograph")
    )
    latest = list(photographs.order_by("-pk")[:MOST_PHOTOGRAPHS])
    groups: dict[str, _Group] = defaultdict(_Group)
    grader = Grader.active()
    for done, photograph in enumerate(latest):
        attempt.report(done / len(latest), f"Photograph {done + 1} of {len(latest)}")
        assessments = list(marked.filter(marked_on__photograph=photograph))
        _compare_proposals(groups, photograph, assessments, grader)
        _compare_operators(groups[OPERATORS], assessments)
    with attempt.finishing(reverse("proposal_report")):
        ProposalReport.objects.create(figures={n: group.figures for n, group in groups.items()})


def _compare_proposals(
    groups: dict[str, _Group], photograph: Photograph, assessments: list[Assessment], grader: Grader
) -> None:
    from bcct_app.imaging.proposing import propose
    from bcct_app.photographs.analysis import pixels_of

    try:
        pixels = pixels_of(photograph)
    except (PermissionDenied, Http404):
        return  # It has been deleted, or her consent withdrawn, since the job began.
    unaided = propose(pixels)
    for assessment in assessments:
        reference = assessment.landmarks or {}
        if not landmarks.is_of_size(reference, pixels.size):
            continue
        group, lbc = groups[_origin(assessment)], assessment.measures["lbc"]
        group.counts["markings"] += 1
        group.add_points(unaided.landmarks, reference)
        traced = propose(pixels, fields.pick(reference, landmarks.ANCHORS))
        if measures := _measures(traced.landmarks, reference):
            group.errors["lbc_traced"].append(abs(measures["lbc"] - lbc))
        if measures := _measures(unaided.landmarks, reference):
            error = abs(measures["lbc"] - lbc)
            group.errors["lbc"].append(error)
            group.counts["found"] += 1
            group.counts["doubted"] += bool(unaided.doubts)
            group.counts["silently_wrong"] += error > GROSS_ERROR_CM and not unaided.doubts
            _compare_grades(group, assessment, measures, grader)


def _compare_grades(
    group: _Group, assessment: Assessment, measures: dict[str, float], grader: Grader
) -> None:
    """From the measures that the person's marking gives too, so that one model grades both."""
    inputs = assessment.inputs
    marked, proposed = grader.grade(inputs), grader.grade(inputs | fields.pick(measures, inputs))
    if marked and proposed:
        group.counts["graded"] += 1
        group.counts["same_grade"] += marked.grade == proposed.grade


def _compare_operators(group: _Group, assessments: list[Assessment]) -> None:
    by_hand = [each for each in assessments if _origin(each) == Origin.HAND]
    for one, other in combinations(by_hand, 2):
        marking, reference = one.landmarks or {}, other.landmarks or {}
        if marking.get("image_size") == reference.get("image_size"):
            group.add_points(marking, reference)
            group.errors["lbc"].append(abs(one.measures["lbc"] - other.measures["lbc"]))


def _measures(proposed: Marking, reference: Marking) -> dict[str, float] | None:
    """With the person's scale and levelling, which are never taken from a proposal unasked."""
    points = fields.pick(proposed, (*landmarks.ANCHORS, *landmarks.CONTOURS))
    try:
        marking = landmarks.clean_marking(points | fields.pick(reference, _CHOSEN_BY_A_PERSON))
        return landmarks.measures(marking)
    except landmarks.BadMarking:
        return None


def _origin(assessment: Assessment) -> str:
    return (assessment.landmarks or {}).get("origin", Origin.HAND.value)
