"""The product's web server on a database of synthetic assessments, with a bare view added."""

import io
from datetime import timedelta
from multiprocessing.connection import Connection

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.urls import path
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bcct_app import urls
from bcct_app.accounts.keys import create_key
from bcct_app.api.rest.views import cursor_after
from bcct_app.audit.trail import Named
from bcct_app.core.access import public
from bcct_app.grading import versions
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.grading.rule import Rule
from bcct_app.patients.models import Assessment, Patient
from benchmarks._installation import fill_to

ACTOR = Named("benchmark")


class BareView(APIView):
    """It checks the key and reads the body. It has no rate limit and leaves no audit event."""

    permission_classes = ()

    def post(self, request: Request) -> Response:
        return Response(request.data, 200 if request.auth else 401)


urlpatterns = [path("bare/", public(BareView.as_view())), *urls.urlpatterns]


def serve(size: int, port: int, parent: Connection) -> None:
    """Send the parent a key and the addresses of the list pages, then serve until stopped."""
    settings.ROOT_URLCONF = __name__
    call_command("migrate", verbosity=0)
    usual, moments = Grader.active().models, []
    versions.activate(actor=ACTOR, version=_model_that_never_gives_poor())
    for count in (size // 2, size - 100, size):
        moments.append(timezone.now())
        fill_to(count)
    versions.set_active(actor=ACTOR, versions=usual)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    start, half, recently, now = (
        moment.isoformat().replace("+00:00", "Z")
        for moment in (*moments, timezone.now() + timedelta(seconds=1))
    )
    last, hers = (
        cursor_after(model.objects.order_by("-pk")[100], now) for model in (Assessment, Patient)
    )
    # Each holds as many rows at either size.
    pages = {
        "Assessments, first page": "assessments/",
        "Assessments, last page": f"assessments/?cursor={last}",
        "Updated since: everything": f"assessments/?updated_since={start}",
        "Updated since: the newer half": f"assessments/?updated_since={half}",
        "Updated since: the newest 100": f"assessments/?updated_since={recently}",
        "Updated since: nothing": f"assessments/?updated_since={now}",
        "One patient's": "assessments/?patient_id=SYNTHETIC-000250",
        "One month's, 5 rows": "assessments/?assessed_from=2018-03-01&assessed_until=2018-03-31"
        "&limit=5",
        "Predicted Fair, 20 rows": "assessments/?predicted_grade=fair&limit=20",
        "Predicted Poor: none": "assessments/?predicted_grade=poor",
        "Withdrawn: none": "assessments/?withdrawn=true",
        "Patients, first page": "patients/",
        "Patients, last page": f"patients/?cursor={hers}",
        "Patients, the newer half": f"patients/?updated_since={half}",
        "FHIR, first page": "/fhir/Observation",
        "FHIR, from a date": "/fhir/Observation?date=ge2018-03-01",
        "FHIR, one month's, 5 rows": "/fhir/Observation?date=2018-03&_count=5",
        "FHIR, latest first": "/fhir/Observation?_sort=-date",
        "FHIR, earliest first": "/fhir/Observation?_sort=date",
    }
    parent.send((create_key(actor=ACTOR, name="benchmark", scope="read"), pages))
    call_command("web", port=port, stdout=io.StringIO(), stderr=io.StringIO())


def _model_that_never_gives_poor() -> ModelVersion:
    """A filter that matches nothing is the one that could read the whole table."""
    rule = Rule({"lbc": 1.0}, (1, 2, 100))
    definition = versions.definition(
        kind="osvm", features=["lbc"], parameters={}, rule=rule, summary={}
    )
    return versions.create_version(
        actor=ACTOR, title="Benchmark", origin=Origin.TRAINED, definition=definition
    )
