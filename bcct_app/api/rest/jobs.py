from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.views import Paged, RestView, many
from bcct_app.jobs import recovery
from bcct_app.jobs.models import Job, State
from bcct_app.training.models import Run


class JobSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="public_id")
    title = serializers.CharField()
    state = serializers.ChoiceField(State.values)
    percent = serializers.SerializerMethodField()
    message = serializers.SerializerMethodField(help_text="The step reached, or why it failed.")
    model = serializers.SerializerMethodField(help_text="The model that a training has made.")
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_percent(self, job: Job) -> int:
        return job.progress.percent

    def get_message(self, job: Job) -> str:
        if job.state == State.QUEUED and not recovery.worker_is_running():
            return "No worker is running, so this job cannot start. Tell an administrator."
        return job.progress.message

    def get_model(self, job: Job) -> str | None:
        return Run.objects.filter(job=job).values_list("model__name", flat=True).first()


class Base(RestView):
    @property
    def rows(self) -> QuerySet[Job]:
        return Job.objects.filter(self.started_by_keys("requested_by"))


class JobsView(Base):
    filters = Paged

    @operation("list_jobs", {200: page_of(JobSerializer)})
    def get(self, request: Request) -> Response:
        """Those that were started through the API."""
        return self.page(self.rows, many(JobSerializer))


class JobView(Base):
    @operation("follow_a_job", {200: JobSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        """Ask again while its state is `queued` or `running`."""
        return Response(JobSerializer(get_object_or_404(self.rows, public_id=id)).data)
