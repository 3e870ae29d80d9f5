from django.conf import settings
from django.http import HttpRequest

from bcct_app.core.access import ADMINISTRATORS, CLINICIANS, DATA_MANAGERS, holds


def installation(request: HttpRequest) -> dict[str, object]:
    """What every page needs for its banner, its menu and the buttons that it offers."""
    return {
        "demo": settings.DEMO,
        "csrf_cookie_name": settings.CSRF_COOKIE_NAME,
        "is_clinician": holds(request, CLINICIANS),
        "is_data_manager": holds(request, DATA_MANAGERS),
        "is_administrator": holds(request, ADMINISTRATORS),
    }
