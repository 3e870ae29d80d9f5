from django import template
from django.conf import settings

from bcct_app.backups import schedule, status

register = template.Library()


@register.inclusion_tag("backups/admin_index.html")
def backup_status() -> dict[str, object]:
    if not settings.BACKUP_DIR:
        return {}
    return {"status": status.current(), "hour": schedule.HOUR}
