from django.contrib import admin

from bcct_app.audit.wording import actor_in_words
from bcct_app.core.admin_site import ReadOnlyAdmin, link
from bcct_app.jobs.models import Job


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["job", "state", "asked_by", "created_at", "finished_at"]
    list_display_links = None
    list_filter = ["state"]

    def job(self, job: Job) -> str:
        return link(job, "job", job)

    def asked_by(self, job: Job) -> str:
        return actor_in_words(job.requested_by)
