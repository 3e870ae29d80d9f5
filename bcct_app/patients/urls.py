from django.urls import include, path

from bcct_app.patients.views import assessments, patients

patient = [
    path("", patients.detail, name="patient"),
    path("assess/", assessments.record, name="assess"),
    path("assess/<uuid:visit>/", assessments.record, name="assess"),
    path("edit/", patients.edit, name="edit_patient"),
    path("operation/", patients.add_operation, name="add_operation"),
    path("history/", patients.history, name="patient_history"),
    path("merge/", patients.merge, name="merge_patient"),
    path("erase/", patients.erase, name="erase_patient"),
]
assessment = [
    path("", assessments.detail, name="assessment"),
    path("correct/", assessments.correct, name="correct_assessment"),
    path("preview/", assessments.preview, name="preview"),
    path("withdraw/", assessments.withdraw, name="withdraw_assessment"),
    path("reinstate/", assessments.withdraw, {"reinstate": True}, name="reinstate_assessment"),
]
urlpatterns = [
    path("patients/", patients.index, name="patients"),
    path("patients/<uuid:public_id>/", include(patient)),
    path("operations/<uuid:public_id>/remove/", patients.remove_operation, name="remove_operation"),
    path("assessments/new/", assessments.record, name="assess"),
    path("assessments/new/preview/", assessments.preview, name="preview"),
    path("assessments/<uuid:public_id>/", include(assessment)),
]
