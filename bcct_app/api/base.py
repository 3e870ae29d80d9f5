"""What every route of the REST and FHIR APIs shares."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from rest_framework.exceptions import MethodNotAllowed, NotAuthenticated
from rest_framework.parsers import BaseParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bcct_app.accounts.keys.models import ACTOR_PREFIX, ApiKey, Scope
from bcct_app.api import idempotency, rate_limit
from bcct_app.api.authentication import call_name
from bcct_app.api.parsing import StrictJSONParser
from bcct_app.api.problems import Problem, problem_from
from bcct_app.audit import trail
from bcct_app.core.access import public
from bcct_app.patients import fields, lookalikes
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Patient, Visit


class KeyedView(APIView):
    """Demands a key of the right scope, limits and audits its calls, and does a write once."""

    http_method_names = ["get", "head", "post", "patch"]
    parser_classes: Sequence[type[BaseParser]] = [StrictJSONParser]
    read_scope = Scope.READ
    write_scope = Scope.WRITE  # What a POST or a PATCH needs. READ says that it stores nothing.
    most_bytes = 2**20
    may_quote_anyone = False  # Whether a reply can hold more than `audit_patients` names.

    key: ApiKey  # The actor of whatever the call writes.

    @classmethod
    def as_view(cls, **attributes: Any) -> Any:
        return public(super().as_view(**attributes))  # To the sign-in check only.

    @property
    def post_stores(self) -> bool:
        """A POST that stores nothing is answered afresh, and its reply is not kept."""
        return self.write_scope != Scope.READ

    def started_by_keys(self, column: str) -> Q:
        """Keys share their imports and jobs, but a limited key has only its own."""
        if self.key.limited_to:
            return Q(**{column: self.key.actor_name})
        return Q(**{f"{column}__startswith": ACTOR_PREFIX})

    def audit_patients(self, *patients: Patient) -> None:
        """Name each patient whose data the reply holds, for her trail and for her erasure."""
        self._patients.update(patient.public_id for patient in patients)

    def audit_assessments(self, *assessments: Assessment) -> None:
        """Name these too, so that the call follows one that is later moved to another patient."""
        self.audit_patients(*(each.visit.patient for each in assessments))
        self.audit_ids(each.public_id for each in assessments)

    def audit_ids(self, ids: Iterable[UUID]) -> None:
        """Further records that the reply holds, for the trail alone."""
        self._records.update(ids)

    def doubts_about(
        self, values: Values, *, renaming: Patient | None = None, moving: Visit | None = None
    ) -> list[str]:
        """What a form would query about this patient and visit. Ask before the write."""
        try:
            named = fields.clean(fields.pick(values, fields.OCCASION))
        except ValidationError:
            return []  # The write will refuse them, with every other fault.
        doubts = list(lookalikes.visit_queries(self.key, named, moving))
        if namesake := lookalikes.namesake(self.key, named.get("patient_id", ""), renaming):
            self.audit_patients(namesake.patient)
            doubts.append(namesake.warning)
        return doubts

    def render_problem(self, problem: Problem) -> Response:
        """The body of an error. Its status and headers are set afterwards."""
        return Response(problem.as_json(), content_type="application/problem+json")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self._patients: set[UUID] = set()
        self._records: set[UUID] = set()
        self._is_audited = False
        response = super().dispatch(request, *args, **kwargs)
        if self._is_audited:
            try:
                self._audit(response.status_code)
            except Exception as error:  # Nothing leaves that is not on record.
                return self.finalize_response(self.request, self.handle_exception(error))
        return response

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if not isinstance(request.auth, ApiKey):
            raise NotAuthenticated("Send an API key in the header Authorization: Bearer KEY.")
        self.key, self._is_audited = request.auth, True
        rate_limit.count_call(self.key)
        super().initial(request, *args, **kwargs)
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > self.most_bytes:
            raise Problem(413, f"The body may be at most {self.most_bytes // 2**20} MB.")
        stores = request.method not in SAFE_METHODS and self.post_stores
        if stores and idempotency.HEADER in request.headers:
            method = str(request.method).lower()
            vars(self)[method] = partial(self._once, getattr(self, method))

    def check_permissions(self, request: Request) -> None:
        if request.method not in self.allowed_methods:
            raise MethodNotAllowed(str(request.method))
        scope = self.read_scope if request.method in SAFE_METHODS else self.write_scope
        if not self.key.allows(scope):
            raise Problem(403, f"This needs a key whose scope is {scope}.")

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, rate_limit.TooManyCalls):
            self._is_audited = exc.is_first  # Or a runaway client could fill the trail.
        self._patients.clear()
        self._records.clear()
        problem = problem_from(exc)
        response = self.render_problem(problem)
        response.status_code = problem.status
        for name, value in problem.headers.items():
            response[name] = value
        return response

    def _once(self, write: Callable[..., Response], request: Request, **kwargs: Any) -> Response:
        def answer() -> Response:
            try:
                return write(request, **kwargs)
            except Exception as error:
                return self.handle_exception(error)

        return idempotency.once(
            self.key, request, answer, self._patients, self._records, self.may_quote_anyone
        )

    def _audit(self, status: int) -> None:
        trail.record_read(
            actor=self.key,
            action=call_name(self.request),
            after={"status": status} if status >= 400 else None,
            read=self._patients | self._records,
        )
