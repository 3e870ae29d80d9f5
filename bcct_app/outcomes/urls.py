from django.urls import URLPattern, include, path

from bcct_app.outcomes import views
from bcct_app.outcomes.forms import ComparisonForm, OverviewForm, QuestionForm


def _report(form_class: type[QuestionForm]) -> list[URLPattern]:
    name, form = form_class.report_class.name, {"form_class": form_class}
    return [
        path("", views.page, form, name=name),
        path("report.pdf", views.download, {**form, "kind": "pdf"}, name=f"{name}_pdf"),
        path("tables.csv", views.download, {**form, "kind": "csv"}, name=f"{name}_csv"),
        path("patients/", views.patients, form, name=f"{name}_patients"),
        path("patients.csv", views.rows, form, name=f"{name}_rows"),
    ]


urlpatterns = [
    path("outcomes/", include(_report(OverviewForm))),
    path("outcomes/compare/", include(_report(ComparisonForm))),
    path("outcomes/compare/report.zip", views.bundle, name="compare_groups_zip"),
]
