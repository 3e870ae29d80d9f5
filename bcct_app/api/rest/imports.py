"""Importing a file: upload it, answer its questions, and confirm what it would do."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest.inputs import Closed, File
from bcct_app.api.rest.jobs import JobSerializer
from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.reviews import Review
from bcct_app.api.rest.views import Paged, RestView, many
from bcct_app.exchange import reviews, uploads
from bcct_app.exchange.models import Import, State
from bcct_app.patients import fields
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import QUESTIONS, Options
from bcct_app.spreadsheets.options import TWINS, column_choice, value_choice
from bcct_app.tables import MOST_BYTES


class Answers(Closed):
    # The commands' options. Each is empty by default, or the docs page would fill in an answer.
    sheet = serializers.CharField(default="", allow_blank=True, help_text="Of a workbook.")
    column = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=[],
        help_text="What a column holds: `Their header=lbc`, `Their header=lbc@year 3` or "
        "`Their header=ignore`.",
    )
    value = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=[],
        help_text="What a word or a code means: `Bom=good`, `Esq=left` or `-99=missing`.",
    )
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Such as `cp1250`.")
    header_row = serializers.RegexField(
        r"^[0-9]{0,6}$", default="", allow_blank=True, help_text="Its number, or 0 for none."
    )
    id_prefix = serializers.CharField(
        default="", allow_blank=True, help_text="For the rows of BCCT.core's database."
    )
    twins = serializers.ChoiceField(
        ["", *TWINS], default="", help_text="Whether the review's `twins` are corrections."
    )

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: serializers.ChoiceField(["", *each.choices], default="", help_text=each.text)
            for name, each in QUESTIONS.items()
        }

    def validate_column(self, choices: list[str]) -> dict[str, str]:
        return dict(_pairs(column_choice, choices))

    def validate_header_row(self, number: str) -> int | None:
        return int(number) if number else None

    def validate_value(self, choices: list[str]) -> list[tuple[str, str]]:
        return _pairs(value_choice, choices)


class Upload(Answers):
    file = File(help_text="CSV, TSV, .xlsx, .xls, .ods, .sav or .dta")


class Confirmation(Closed):
    digest = serializers.CharField(help_text="That of the review which you agree to.")
    update = serializers.BooleanField(default=False, help_text="Let it change stored values.")  # type: ignore[assignment]
    skip_faults = serializers.BooleanField(default=False, help_text="Leave faulty rows out.")


class ImportSummary(serializers.Serializer):
    id = serializers.UUIDField(source="public_id")
    state = serializers.ChoiceField(State.values)
    created_at = serializers.DateTimeField()
    job = JobSerializer(allow_null=True, help_text="A large file's latest step.")
    new = serializers.IntegerField(help_text="These four count rows, once it is stored.")
    unchanged = serializers.IntegerField()
    changed = serializers.IntegerField()
    left_out = serializers.IntegerField()


class ImportSerializer(ImportSummary):
    review = Review(allow_null=True, help_text="While it is pending, checked and still kept.")


class Base(RestView):
    may_quote_anyone = True

    @property
    def rows(self) -> QuerySet[Import]:
        return Import.objects.filter(self.started_by_keys("created_by")).select_related("job")

    def find(self, public_id: UUID) -> Import:
        run = get_object_or_404(self.rows, public_id=public_id)
        uploads.keep_within_reach(actor=self.key, run=run)
        return run

    def reply(self, public_id: UUID, status: int = 200) -> Response:
        run = self.find(public_id)
        summary = uploads.summary(run)
        quoted = reviews.identifiers_in(summary or {})
        self.audit_patients(*Patient.objects.visible_to(self.key).filter(identifier__in=quoted))
        review = Review(summary).data if summary else None
        is_started = run.is_busy and self.request.method == "POST"
        return Response(
            {**ImportSummary(run).data, "review": review}, 202 if is_started else status
        )


class ImportsView(Base):
    filters = Paged
    parser_classes = [MultiPartParser]
    most_bytes = MOST_BYTES + RestView.most_bytes

    @operation("list_imports", {200: page_of(ImportSummary)})
    def get(self, request: Request) -> Response:
        """Those that were uploaded through the API."""
        return self.page(self.rows, many(ImportSummary))

    @operation("upload_a_file", dict.fromkeys((201, 202), ImportSerializer), body=Upload)
    def post(self, request: Request) -> Response:
        """Checks the file and stores none of its rows. It is kept for a day, to be confirmed."""
        given = Upload.validated(request.data)
        file = given.pop("file")
        run = uploads.upload(
            actor=self.key, name=file.name, content=file.read(), options=_options(**given)
        )
        response = self.reply(run.public_id, 201)
        response["Location"] = reverse("api_import", args=[run.public_id])
        return response


class ImportView(Base):
    @operation("read_an_import", {200: ImportSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        """Ask again while its job is `queued` or `running`."""
        return self.reply(id)


_STEP = dict.fromkeys((200, 202), ImportSerializer)


class CheckView(Base):
    @operation("answer_its_questions", _STEP, body=Answers, example={"date_order": "dmy"})
    def post(self, request: Request, id: UUID) -> Response:
        """Checks the file again. These answers replace all the earlier ones."""
        options = _options(**Answers.validated(request.data))
        uploads.check(actor=self.key, run=self.find(id), options=options)
        return self.reply(id)


class ConfirmView(Base):
    @operation("confirm_an_import", _STEP, body=Confirmation)
    def post(self, request: Request, id: UUID) -> Response:
        """Stores and grades the rows as they were reviewed: all of them, or none."""
        uploads.confirm(actor=self.key, run=self.find(id), **Confirmation.validated(request.data))
        return self.reply(id)


class UndoView(Base):
    @operation("undo_an_import", _STEP)
    def post(self, request: Request, id: UUID) -> Response:
        """Removes what it created and restores what it changed, unless that has been used since."""
        Closed.validated(request.data)
        uploads.undo(actor=self.key, run=self.find(id))
        return self.reply(id)


def _pairs(parse: Callable[[str], tuple[str, str]], texts: list[str]) -> list[tuple[str, str]]:
    try:
        return [parse(text) for text in texts if text]
    except ValueError as error:
        raise serializers.ValidationError(str(error)) from error


def _options(column: dict[str, str], value: list[tuple[str, str]], **given: Any) -> Options:
    answers = {name: given.pop(name) for name in QUESTIONS}
    return Options(fields.filled(answers), columns=column, values=value, **given)
