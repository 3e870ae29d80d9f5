from django.urls import URLPattern, include, path

from bcct_app.outcomes import views
from bcct_app.outcomes.forms import BaselineForm, ComparisonForm, OverviewForm, QuestionForm
from bcct_app.outcomes.own_view.forms import OwnViewForm


def _report(form_class: type[QuestionForm]) -> list[URLPattern]:
    name, form = form_class.report_class.name, {"form_class": form_class}
    return [
        path("", views.page, form, name=name),
        path("report.pdf", views.download, {**form, "kind": "pdf"}, name=f"{name}_pdf"),
        path("tables.csv", views.download, {**form, "kind": "csv"}, name=f"{name}_csv"),
        path("patients/", views.patients, form, name=f"{name}_patients"),
        path("patients.csv", views.rows, form, name=f"{name}_rows"),
    ]


_BCCT_CORE = [
    path("", views.bcct_core_page, name="bcct_core_comparison"),
    path("report.pdf", views.bcct_core_download, {"kind": "pdf"}, name="bcct_core_comparison_pdf"),
    path("tables.csv", views.bcct_core_download, {"kind": "csv"}, name="bcct_core_comparison_csv"),
]

urlpatterns = [
    path("outcomes/", include(_report(OverviewForm))),
    path("outcomes/compare/", include(_report(ComparisonForm))),
    path("outcomes/compare/report.zip", views.bundle, name="compare_groups_zip"),
    path("outcomes/compare/baseline/", include(_report(BaselineForm))),
    path("outcomes/bcct-core/", include(_BCCT_CORE)),
    path("outcomes/own-view/", include(_report(OwnViewForm))),
    path("outcomes/", include("bcct_app.outcomes.own_view.urls")),
]
