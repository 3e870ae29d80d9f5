"""Which stored photograph an assessment was measured on."""

from bcct_app.accounts.models import User
from bcct_app.clinical import landmarks
from bcct_app.core import hooks
from bcct_app.patients.models import Assessment, Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import MarkedPhotograph, Photograph, Purpose, View


def link(assessment: Assessment) -> None:
    """Make its key to a photograph agree with its landmarks, which have just been saved."""
    MarkedPhotograph.objects.unscoped().filter(assessment=assessment).delete()
    named = (assessment.landmarks or {}).get("photograph")
    # Whoever sends landmarks can name any photograph, even one beyond their limit.
    centre = assessment.visit.patient.centre_id
    same_centre = Photograph.objects.unscoped().filter(visit__patient__centre=centre)
    if named and (photograph := same_centre.filter(public_id=named).first()):
        MarkedPhotograph.objects.create(assessment=assessment, photograph=photograph)


def marked_photograph(assessment: Assessment) -> Photograph | None:
    """If it is stored, is her own, and may be shown."""
    if not assessment.landmarks:
        return None
    hers = consent.viewable(Purpose.CARE).filter(visit__patient=assessment.visit.patient)
    return hers.filter(view=View.FRONT, markings__assessment=assessment).first()


def photograph_under(assessment: Assessment) -> Photograph | None:
    """The marked one, unless the points are from a copy of another size and would miss."""
    photograph, marking = marked_photograph(assessment), assessment.landmarks or {}
    if photograph and landmarks.is_of_size(marking, (photograph.width, photograph.height)):
        return photograph
    return None


def latest_frontal(visit: Visit) -> Photograph | None:
    """If it may be shown."""
    return consent.viewable(Purpose.CARE).filter(view=View.FRONT, visit=visit).order_by("pk").last()


def is_blind_to(user: User, visit: Visit) -> bool:
    """Whether they are an observer of it, who must not yet see how anyone else marked it."""
    return bool(hooks.collect("blind_to", user, visit))


def assessments_marked_on(photograph: Photograph) -> list[Assessment]:
    """Her live ones. One may since have moved to another of her visits."""
    hers = Assessment.objects.unscoped().live().filter(visit__patient=photograph.visit.patient)
    marked = hers.filter(marked_on__photograph=photograph)
    return list(marked.select_related("visit").order_by("pk"))


def photographs_of(assessment: Assessment) -> list[Photograph]:
    """One of each view, while she consents: the one that was measured, or else the latest."""
    by_view = {}
    for photograph in consent.viewable(Purpose.CARE).filter(visit=assessment.visit):
        by_view[photograph.view] = photograph
    if marked := marked_photograph(assessment):
        by_view[marked.view] = marked
    return [by_view[view] for view in View.values if view in by_view]
