"""What panels have found in their closed rounds. No rater is named."""

import math
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest.flat import GRADE_NAMES
from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.views import Paged, RestView, many
from bcct_app.clinical.change import CHANGES
from bcct_app.clinical.consensus import CANNOT_ASSESS, Majority
from bcct_app.panels import results
from bcct_app.panels.models import Case, Panel, State
from bcct_app.panels.report import Report

KINDS = ("harris", "change")
CHANGE_NAMES = [each.value for each in CHANGES]


class PanelFilters(Paged):
    # A program that knows of no change panels must never be handed one.
    kind = serializers.ChoiceField(KINDS, default="harris")


class PanelSummary(serializers.Serializer):
    id = serializers.UUIDField(source="public_id")
    name = serializers.CharField()
    kind = serializers.SerializerMethodField()
    state = serializers.ChoiceField(
        State.values, help_text="Only a finished panel's grades are reference grades."
    )
    majority = serializers.ChoiceField([each.value for each in Majority])
    fewest_ratings = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(serializers.ChoiceField(KINDS))
    def get_kind(self, panel: Panel) -> str:
        return "change" if panel.is_change else "harris"


class RoundSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    raters = serializers.IntegerField()
    asked = serializers.IntegerField(help_text="The cases that it was about.")
    agreed = serializers.IntegerField()


class Figure(serializers.FloatField):
    def to_representation(self, value: float) -> Any:
        return float(value) if math.isfinite(value) else None


class Estimate(serializers.Serializer):
    """With its 95% interval. A figure that is undefined is null."""

    value = Figure(allow_null=True)
    low = Figure(allow_null=True)
    high = Figure(allow_null=True)


class Agreement(serializers.Serializer):
    cases = serializers.IntegerField(help_text="Those with at least two ratings.")
    fleiss_kappa = Estimate()
    weighted_kappa = Estimate(help_text="Fleiss's, with linear weights.")
    alpha = Estimate(help_text="Krippendorff's, ordinal.")


class PanelSerializer(PanelSummary):
    rounds = RoundSerializer(many=True, help_text="The closed ones.")
    agreement = Agreement(allow_null=True, help_text="On the overall grade, in round 1.")
    change_agreement = Agreement(allow_null=True, help_text="A change panel's, in round 1.")


class Votes(serializers.Serializer):
    """On the overall grade."""

    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.IntegerField() for name in ("round", *GRADE_NAMES, CANNOT_ASSESS)}


class ChangeVotes(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        names = ("round", *CHANGE_NAMES, CANNOT_ASSESS)
        return {name: serializers.IntegerField() for name in names}


class PanelCase(serializers.Serializer):
    number = serializers.IntegerField(source="case.number")
    patient = serializers.UUIDField(source="case.visit.patient.public_id")
    patient_id = serializers.CharField(source="case.visit.patient.identifier")
    assessed_on = serializers.DateField(source="case.visit.date", allow_null=True)
    visit = serializers.SerializerMethodField()
    grade = serializers.ChoiceField(GRADE_NAMES, allow_null=True, help_text="The consensus.")
    agreed_in = serializers.IntegerField(allow_null=True, help_text="A round's number.")
    verdict = serializers.CharField()
    scar = serializers.FloatField(source="scar.mean", allow_null=True, help_text="The mean.")
    colour = serializers.FloatField(source="colour.mean", allow_null=True, help_text="The mean.")
    votes = serializers.SerializerMethodField()
    change = serializers.ChoiceField(
        CHANGE_NAMES, allow_null=True, help_text="A change panel's consensus. It is no grade."
    )
    change_votes = serializers.SerializerMethodField()

    def get_visit(self, result: results.CaseResult) -> str | None:
        return result.case.visit.label or None

    @extend_schema_field(Votes(many=True))
    def get_votes(self, result: results.CaseResult) -> list[dict[str, int]]:
        return _votes(result, "grade")

    @extend_schema_field(ChangeVotes(many=True))
    def get_change_votes(self, result: results.CaseResult) -> list[dict[str, int]]:
        return _votes(result, "change")


def _votes(result: results.CaseResult, question: str) -> list[dict[str, int]]:
    return [
        {"round": number, **dict(spread.by_grade), CANNOT_ASSESS: spread.cannot_assess}
        for number, spread in result.spreads(question).items()
    ]


class Base(RestView):
    @property
    def rows(self) -> QuerySet[Panel]:
        """A key that is limited to centres has the panels with a case of theirs."""
        if not self.key.limited_to:
            return Panel.objects.all()
        return Panel.objects.filter(pk__in=Case.objects.visible_to(self.key).values("panel"))


class PanelsView(Base):
    filters = PanelFilters

    @operation("list_panels", {200: page_of(PanelSummary)})
    def get(self, request: Request) -> Response:
        """Each with its rule of consensus."""
        of_kind = self.rows.exclude if self.query["kind"] == "change" else self.rows.filter
        return self.page(of_kind(baseline_label=""), many(PanelSummary))


class PanelView(Base):
    @operation("read_a_panel", {200: PanelSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        """How far its raters agreed. An open round counts for nothing until it closes."""
        report = Report(get_object_or_404(self.rows, public_id=id), self.key)
        agreement = Agreement(report.agreement()).data if report.rounds else None
        return Response(
            {
                **PanelSummary(report.panel).data,
                "rounds": RoundSerializer(report.rounds, many=True).data,
                "agreement": None if report.panel.is_change else agreement,
                "change_agreement": agreement if report.panel.is_change else None,
            }
        )


class CasesView(Base):
    filters = Paged

    @operation("list_its_cases", {200: page_of(PanelCase)})
    def get(self, request: Request, id: UUID) -> Response:
        """The result of each case, from the closed rounds."""
        panel = get_object_or_404(self.rows, public_id=id)
        return self.page(
            panel.cases.visible_to(self.key).live().select_related("visit__patient"), self._show
        )

    def _show(self, cases: Sequence[Case]) -> Any:
        self.audit_patients(*(case.visit.patient for case in cases))
        return PanelCase(results.of_cases(cases), many=True).data
