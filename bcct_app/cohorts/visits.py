"""Which visits are still part of a patient's record."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from bcct_app.patients.models import Assessment, Source, Visit


def live_visits(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """All but those wholly withdrawn. A panel's grade does not rest on anyone's measures."""
    own = Assessment.objects.unscoped().filter(visit=OuterRef("pk"))
    return visits.filter(Exists(own.live()) | ~Exists(own) | Q(grade_source=Source.PANEL))
