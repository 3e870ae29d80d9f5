from django.urls import include, path

from bcct_app.training.views import comparisons, models, reports, training

report = [
    path("", reports.report, name="report"),
    path("patients/", reports.each_patient, name="report_patients"),
    path("charts/<slug:name>.png", reports.chart, name="report_chart"),
    path("summary/", reports.summary, name="report_summary"),
    path("summary.pdf", reports.summary_as_pdf, name="report_summary_pdf"),
    path("report.pdf", reports.as_pdf, name="report_pdf"),
    path("patients.csv", reports.as_csv, name="report_csv"),
]
in_admin_panel = [
    path("train/", training.train, name="train"),
    path("train/census/", training.inclusion, name="training_census"),
    path("train/<uuid:public_id>/", training.train, name="train"),
    path(
        "train/<uuid:public_id>/without-contradictions/",
        training.train_without_contradictions,
        name="train_without_contradictions",
    ),
    path("compare/", comparisons.start, name="compare"),
    path("compare/<uuid:public_id>/", comparisons.start, name="compare"),
    path("comparisons/<uuid:public_id>/stop/", comparisons.stop, name="stop_comparison"),
    path("comparisons/<uuid:public_id>/resume/", comparisons.resume, name="resume_comparison"),
    path("active/", models.change_active, name="change_active"),
    path("import/", models.import_, name="import_model"),
    path("adapt/", training.adapt_the_model_in_use, name="adapt"),
    path("<slug:name>/adapt/", training.adapt, name="adapt_model"),
    path("<slug:name>/adapt/<uuid:public_id>/", training.adapt, name="adapt_model"),
    path("<slug:name>/activate/", models.activate, name="activate_model"),
    path("<slug:name>/evaluate/", training.evaluate, name="evaluate_model"),
    path("<slug:name>/export/", models.export, name="export_model"),
]
urlpatterns = [
    path("models/", models.index, name="models"),
    path("models/<slug:name>/", models.detail, name="model"),
    path("reports/<uuid:public_id>/", include(report)),
    path("comparisons/<uuid:public_id>/", comparisons.detail, name="comparison"),
    path("admin/models/", include(in_admin_panel)),
]
