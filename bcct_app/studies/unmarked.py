"""The stored photographs that nobody has marked."""

from django.db.models import Exists, OuterRef, QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.patients.models import Assessment
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose, View
from bcct_app.studies.models import Case, Reading


def for_clinicians(actor: Actor) -> QuerySet[Photograph]:
    """Newest first, and without those that observers will mark blind."""
    waiting = _unmarked(actor).exclude(_is_queued(actor))
    return waiting.select_related("visit__patient").order_by("-pk")


def in_queues(actor: Actor) -> QuerySet[Photograph]:
    return _unmarked(actor).filter(_is_queued(actor))


def _unmarked(actor: Actor) -> QuerySet[Photograph]:
    """The latest take of each visit that has no marking, unless it cannot be measured."""
    fronts = consent.viewable(Purpose.CARE).visible_to(actor).filter(view=View.FRONT)
    markings = Assessment.objects.visible_to(actor).live().filter(landmarks__isnull=False)
    retakes = Photograph.objects.visible_to(actor).filter(view=View.FRONT, pk__gt=OuterRef("pk"))
    unmeasurable = Reading.objects.visible_to(actor).done().filter(landmarks__isnull=True)
    return fronts.filter(
        ~Exists(markings.filter(visit=OuterRef("visit"))),
        ~Exists(retakes.filter(visit=OuterRef("visit"))),
        ~Exists(unmeasurable.filter(case__photograph=OuterRef("pk"))),
    )


def _is_queued(actor: Actor) -> Exists:
    """In an open queue, whose observers may see it."""
    shown = consent.viewable(Purpose.REVIEW).filter(pk=OuterRef("photograph"))
    cases = Case.objects.visible_to(actor).filter(Exists(shown), queue__closed_at=None)
    return Exists(cases.filter(photograph=OuterRef("pk")))
