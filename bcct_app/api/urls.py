from django.urls import path, re_path

from bcct_app.api.rest import (
    assessments,
    docs,
    imports,
    index,
    jobs,
    panels,
    patients,
    photographs,
    records,
    score,
    training,
    variables,
)

# A route's name is also what the audit trail calls it.
_VIEWS = {
    "score": ("score/", score.ScoreView),
    "score_batch": ("score/batch/", score.BatchView),
    "assessments": ("assessments/", assessments.AssessmentsView),
    "assessment": ("assessments/<uuid:id>/", assessments.AssessmentView),
    "withdraw": ("assessments/<uuid:id>/withdraw/", assessments.WithdrawView),
    "reinstate": ("assessments/<uuid:id>/reinstate/", assessments.ReinstateView),
    "patients": ("patients/", patients.PatientsView),
    "patient": ("patients/<uuid:id>/", patients.PatientView),
    "operations": ("patients/<uuid:id>/operations/", patients.OperationsView),
    "photographs": ("photographs/", photographs.PhotographsView),
    "photograph": ("photographs/<uuid:id>/", photographs.PhotographView),
    "picture": ("photographs/<uuid:id>/picture/", photographs.PictureView),
    "proposal": ("photographs/<uuid:id>/proposal/", photographs.ProposalView),
    "marking": ("photographs/<uuid:id>/marking/", photographs.MarkingView),
    "variables": ("variables/", variables.VariablesView),
    "removals": ("removals/", records.RemovalsView),
    "imports": ("imports/", imports.ImportsView),
    "import": ("imports/<uuid:id>/", imports.ImportView),
    "import_check": ("imports/<uuid:id>/check/", imports.CheckView),
    "import_confirm": ("imports/<uuid:id>/confirm/", imports.ConfirmView),
    "import_undo": ("imports/<uuid:id>/undo/", imports.UndoView),
    "models": ("models/", training.ModelsView),
    "model": ("models/<slug:name>/", training.ModelView),
    "reports": ("models/<slug:name>/reports/", training.ReportsView),
    "jobs": ("jobs/", jobs.JobsView),
    "job": ("jobs/<uuid:id>/", jobs.JobView),
    "panels": ("panels/", panels.PanelsView),
    "panel": ("panels/<uuid:id>/", panels.PanelView),
    "panel_cases": ("panels/<uuid:id>/cases/", panels.CasesView),
}

urlpatterns = [
    *(path(route, view.as_view(), name=f"api_{name}") for name, (route, view) in _VIEWS.items()),
    path("schema/", docs.schema, name="api_schema"),
    path("docs/", docs.page, name="api_docs"),
    re_path(r"^(?P<unknown>[\s\S]*)", index.IndexView.as_view(), name="api_index"),
]
