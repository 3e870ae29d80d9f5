"""Addresses just outside each API, which Django would answer with a page or a redirect."""

from django.urls import path

from bcct_app.api.fhir.views import Unknown
from bcct_app.api.rest.index import IndexView

urlpatterns = [
    path("fhir", Unknown.as_view(), {"rest": ""}, name="fhir_unknown"),
    path("api/v1", IndexView.as_view(), {"unknown": ""}, name="api_index"),
    path("api", IndexView.as_view(), {"unknown": "api"}, name="api_index"),
    path("api/", IndexView.as_view(), {"unknown": "api/"}, name="api_index"),
    path("api/<path:unknown>", IndexView.as_view(), name="api_index"),
]
