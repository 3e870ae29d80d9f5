from django.contrib import admin
from django.urls import include, path

from bcct_app.server.health import health

handler500 = "bcct_app.server.errors.server_error"

urlpatterns = [
    path("health/", health, name="health"),
    path("api/v1/", include("bcct_app.api.urls")),
    path("fhir/", include("bcct_app.api.fhir.urls")),
    path("", include("bcct_app.api.strays")),
    path("", include("bcct_app.pages.trail.urls")),
    path("", include("bcct_app.pages.urls")),
    path("", include("bcct_app.rights.urls")),
    path("", include("bcct_app.photographs.urls")),
    path("", include("bcct_app.exchange.urls")),
    path("", include("bcct_app.folders.urls")),
    path("", include("bcct_app.panels.urls")),
    path("", include("bcct_app.studies.urls")),
    path("", include("bcct_app.training.urls")),
    path("", include("bcct_app.follow_up.urls")),
    path("", include("bcct_app.outcomes.urls")),
    path("", include("bcct_app.accounts.sign_on.urls")),
    path("accounts/", include("bcct_app.accounts.urls")),
    path("downloads/", include("bcct_app.downloads.urls")),
    path("jobs/", include("bcct_app.jobs.urls")),
    path("admin/", admin.site.urls),
]
