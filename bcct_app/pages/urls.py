from django.urls import include, path

from bcct_app.pages import assessment, patient, patient_list
from bcct_app.pages.home import home
from bcct_app.pages.side_by_side import views as side_by_side

of_patient = [
    path("", patient.detail, name="patient"),
    path("assess/", assessment.record, name="assess"),
    path("assess/<uuid:visit>/", assessment.record, name="assess"),
    path("side-by-side/", side_by_side.page, name="side_by_side"),
    path("side-by-side.pdf", side_by_side.pdf, name="side_by_side_pdf"),
    path("edit/", patient.edit, name="edit_patient"),
    path("operation/", patient.add_operation, name="add_operation"),
    path("history/", patient.history, name="patient_history"),
    path("merge/", patient.merge, name="merge_patient"),
    path("erase/", patient.erase, name="erase_patient"),
]
of_assessment = [
    path("", assessment.detail, name="assessment"),
    path("correct/", assessment.correct, name="correct_assessment"),
    path("preview/", assessment.preview, name="preview"),
    path("report.pdf", assessment.pdf, name="assessment_pdf"),
    path("move/", assessment.move, name="move_assessment"),
    path("withdraw/", assessment.withdraw, name="withdraw_assessment"),
    path("reinstate/", assessment.reinstate, name="reinstate_assessment"),
]
urlpatterns = [
    path("", home, name="home"),
    path("patients/", patient_list.index, name="patients"),
    path("patients/new/", patient_list.register, name="new_patient"),
    path("patients/<uuid:public_id>/", include(of_patient)),
    path("operations/<uuid:public_id>/remove/", patient.remove_operation, name="remove_operation"),
    path("assessments/new/", assessment.record, name="assess"),
    path("assessments/new/preview/", assessment.preview, name="preview"),
    path("assessments/<uuid:public_id>/", include(of_assessment)),
]
