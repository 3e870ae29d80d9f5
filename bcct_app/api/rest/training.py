"""Models, their reports, and training a new one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.accounts.keys.models import Scope
from bcct_app.api.rest.flat import GRADE_NAMES
from bcct_app.api.rest.inputs import Closed
from bcct_app.api.rest.jobs import JobSerializer
from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.views import Paged, RestView, many
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.selection import Selection
from bcct_app.grading import evidence, versions
from bcct_app.grading.models import KINDS, ModelVersion, Origin
from bcct_app.patients.models import Source
from bcct_app.training import runs
from bcct_app.training.models import Kind, Run
from bcct_app.training.plan import LARGEST_SETTING, SMALLEST_SETTING, Costs, Method, Plan
from bcct_app.training.report import Report
from bcct_app.training.shapes import ReportJson


def _numbers(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(allow_null=True), **options)


class Ruled(serializers.Serializer):
    features = serializers.ListField(child=serializers.ChoiceField(list(MEASURES)))
    weights = serializers.DictField(
        child=serializers.FloatField(), allow_null=True, help_text="Null if it has no one rule."
    )
    thresholds = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class ModelSerializer(Ruled):
    name = serializers.CharField()
    title = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    origin = serializers.ChoiceField(Origin.values)
    created_at = serializers.DateTimeField()
    position = serializers.IntegerField(
        allow_null=True, help_text="Among the active models, from 1. Null if it grades no one."
    )
    grades = serializers.ListField(
        child=serializers.ChoiceField(GRADE_NAMES),
        allow_null=True,
        help_text="Those that the thresholds separate, from the lowest score.",
    )
    caveat = serializers.CharField(allow_null=True, help_text="To show with each of its grades.")
    track_record = serializers.CharField(allow_null=True)

    def to_representation(self, model: ModelVersion) -> dict[str, Any]:
        rule = model.rule if model.has_rule else None
        return {
            **{name: getattr(model, name) for name in ("name", "title", "origin", "created_at")},
            "kind": model.definition["kind"],
            "position": model.activation.position if hasattr(model, "activation") else None,
            "features": model.features,
            **{name: rule and getattr(rule, name) for name in ("weights", "thresholds", "grades")},
            "caveat": model.caveat or None,
            "track_record": evidence.track_record(model) or None,
        }


class Accuracy(serializers.Serializer):
    accuracy = serializers.FloatField()
    two_way_accuracy = serializers.FloatField(help_text="Excellent or Good against Fair or Poor.")
    mae = serializers.FloatField(help_text="The mean number of grades off.")
    weighted_kappa = serializers.FloatField(allow_null=True, help_text="With linear weights.")
    intervals = serializers.DictField(child=_numbers(), help_text="95%, for those four.")
    recall = serializers.DictField(child=serializers.FloatField(allow_null=True))
    confusion = serializers.ListField(child=_numbers())
    folds = serializers.IntegerField(required=False)


class AdviceSerializer(serializers.Serializer):
    switch = serializers.BooleanField(help_text="Whether the evidence is for activating it.")
    reason = serializers.CharField()


class ReportSerializer(Ruled):
    created_at = serializers.DateTimeField()
    model = serializers.CharField()
    patients = serializers.IntegerField()
    assessments = serializers.IntegerField()
    leave_one_out = Accuracy(required=False, help_text="In the report of its training.")
    evaluation = Accuracy(required=False, help_text="In a report on this unit's patients.")
    verdict = serializers.CharField()
    advice = AdviceSerializer(
        allow_null=True, help_text="Null if it is in use, or if a later report or list outdates it."
    )
    warnings = serializers.ListField(child=serializers.CharField())


class Training(Closed):
    features = serializers.ListField(
        child=serializers.ChoiceField(list(MEASURES)),
        min_length=1,
        required=False,
        help_text="Required, unless the method is `adapt`.",
    )
    method = serializers.ChoiceField(Method.values, default=Plan.method)
    base = serializers.SlugField(required=False, help_text="For `adapt`: the model's name.")
    C = serializers.FloatField(
        min_value=SMALLEST_SETTING, max_value=LARGEST_SETTING, required=False
    )
    costs = serializers.ChoiceField(Costs.values, required=False)
    sources = serializers.ListField(
        child=serializers.ChoiceField(Source.values),
        default=list(Selection.sources),
        help_text="Whose reference grades count.",
    )
    include_early = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        needed, unused = "features", ["base"]
        if attrs["method"] == Method.ADAPT:
            needed, unused = "base", ["features", "C", "costs"]
        if needed not in attrs:
            raise serializers.ValidationError({needed: "This field is required."}, "required")
        if given := [name for name in unused if name in attrs]:
            fault = f"The method {attrs['method']} does not use this. Leave it out."
            raise serializers.ValidationError(dict.fromkeys(given, fault))
        return attrs


class Filters(Paged):
    active = serializers.BooleanField(required=False)


def _models() -> QuerySet[ModelVersion]:
    return ModelVersion.objects.select_related("activation", "local_record")


class ModelsView(RestView):
    filters = Filters
    write_scope = Scope.TRAIN

    @operation("list_models", {200: page_of(ModelSerializer)})
    def get(self, request: Request) -> Response:
        """A case is graded by the active model of the lowest `position` whose features it has."""
        rows = _models()
        if "active" in self.query:
            rows = rows.filter(activation__isnull=not self.query["active"])
        return self.page(rows, many(ModelSerializer))

    @operation(
        "train_a_model",
        {202: JobSerializer},
        body=Training,
        example={"features": ["lbc", "scar", "colour"], "method": "osvm"},
    )
    def post(self, request: Request) -> Response:
        """Trains on the assessments that have a reference grade and these features. `Location`
        leads to the job. The model grades no one until a data manager activates it."""
        settings = Training.validated(request.data)
        selection = Selection(settings.pop("sources"), include_early=settings.pop("include_early"))
        if "base" in settings:
            plan = Plan.to_adapt(versions.named(settings["base"]), selection)
        else:
            plan = Plan(selection=selection, **settings)
        job = runs.start_training(actor=self.key, plan=plan).job
        assert job
        address = reverse("api_job", args=[job.public_id])
        return Response(JobSerializer(job).data, 202, headers={"Location": address})


class ModelView(RestView):
    @operation("read_a_model", {200: ModelSerializer})
    def get(self, request: Request, name: str) -> Response:
        """Its weights and thresholds, on the scale where the largest weight is 1."""
        return Response(ModelSerializer(get_object_or_404(_models(), name=name)).data)


class ReportsView(RestView):
    filters = Paged

    @operation("read_its_reports", {200: page_of(ReportSerializer)})
    def get(self, request: Request, name: str) -> Response:
        """That of its training here, if any, then each evaluation. They name no patient."""
        model = get_object_or_404(ModelVersion, name=name)
        finished = model.runs.filter(figures__isnull=False).exclude(kind=Kind.COMPARISON)
        return self.page(finished, _reports)


class DatedReport(ReportJson):
    created_at: datetime


def _reports(finished: Sequence[Run]) -> list[DatedReport]:
    return [{"created_at": run.created_at, **Report(run).as_json()} for run in finished]
