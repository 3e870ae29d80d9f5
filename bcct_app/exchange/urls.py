from django.urls import include, path

from bcct_app.exchange.views import exports, imports, variables

one_import = [
    path("", imports.detail, name="import"),
    path("progress/", imports.progress, name="import_progress"),
    path("rows-to-correct/", imports.rows_to_correct, name="rows_to_correct"),
    path("columns/<int:number>/keep/", variables.keep_column, name="keep_column"),
    path("discard/", imports.discard, name="discard_upload"),
    path("undo/", imports.undo, name="undo_import"),
]
urlpatterns = [
    path("imports/", imports.index, name="imports"),
    path("imports/template/", imports.template, name="import_template"),
    path("imports/<uuid:public_id>/", include(one_import)),
    path("export/", exports.export, name="export"),
    path("patients/<uuid:public_id>/export/", exports.export_patient, name="export_patient"),
]
