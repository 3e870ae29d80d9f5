from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("bcct_app.operations.urls")),
    path("", include("bcct_app.operations.trail.urls")),
    path("", include("bcct_app.patients.urls")),
    path("", include("bcct_app.photographs.urls")),
    path("", include("bcct_app.exchange.urls")),
    path("", include("bcct_app.panels.urls")),
    path("", include("bcct_app.training.urls")),
    path("", include("bcct_app.outcomes.urls")),
    path("accounts/", include("bcct_app.accounts.urls")),
    path("jobs/", include("bcct_app.jobs.urls")),
    path("api/v1/", include("bcct_app.api.urls")),
    path("fhir/", include("bcct_app.api.fhir.urls")),
    path("admin/", admin.site.urls),
]
