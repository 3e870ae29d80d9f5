from django.urls import path

from bcct_app.studies.agreement.views import cases, figures

urlpatterns = [
    path("", figures.report, name="queue_agreement"),
    path("charts/<slug:chart>.png", figures.chart),
    path("export/<name>", figures.export, name="export_agreement"),
    path("of/<slug:name>/", figures.comparison, name="queue_comparison"),
    path("of/<slug:name>/charts/<slug:chart>.png", figures.chart),
    path("of/<slug:name>/report.pdf", figures.comparison_pdf, name="queue_comparison_pdf"),
    path("worst/", cases.worst, name="queue_disagreements"),
    path("unmeasured/", cases.unmeasured, name="queue_unmeasured"),
    path("cases/<uuid:case_id>/", cases.adjudicate, name="adjudicate"),
    path("cases/<uuid:case_id>/mark/", cases.mark, name="mark_to_adjudicate"),
]
