"""Which visits are still part of a patient's record."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from bcct_app.patients.models import Assessment, Source, Visit


def live_visits(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """All but those wholly withdrawn. A panel's grade does not rest on anyone's measures."""
    assessments = Assessment.objects.unscoped()
    # Withdrawals are few, so asking this first spares most visits a search of their own.
    has_withdrawal = Q(pk__in=assessments.filter(withdrawn_at__isnull=False).values("visit"))
    has_live = Exists(assessments.live().filter(visit=OuterRef("pk")))
    return visits.filter(~has_withdrawal | has_live | Q(grade_source=Source.PANEL))
